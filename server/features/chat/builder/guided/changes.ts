import { z } from "zod";
import type { Capabilities } from "../../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../../shared/app/definition.ts";
import { fieldName } from "../../../../../shared/app/field.ts";
import { idAsWords } from "../../../../../shared/app/ids.ts";
import { outputsOf } from "../../../../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../../../../shared/app/stage.ts";
import type { ModelStage } from "../../../../../shared/kinds/kind.ts";
import { modelCallOf } from "../../../../../shared/kinds/registry.ts";
import { distinct } from "./fields.ts";
import { asksForRoute, asksToSendBack, waitIn } from "./flow-wording.ts";
import { type Ask, type Question, words } from "./question.ts";
import { commandsIn, isRetyping, spelledIn } from "./request-wording.ts";

/** A small model picks the phrase that is nearest to the user's own, so most kinds of change have several. */
const KINDS = {
  "add field": "add_field",
  "add stage": "add_step",
  "add human review": "add_step",
  "add option": "change_field",
  "make required": "change_field",
  "make optional": "change_field",
  "change default": "change_field",
  "change field type": "change_field",
  "change name": "rename",
  rename: "rename",
  remove: "remove",
  "split stage": "split_step",
  "change writing": "instructions",
  "change result format": "result_format",
  "change timeout": "setting",
  "change setting": "setting",
  question: "question",
  other: "other",
} as const;

export interface Change {
  text: string;
  kind: (typeof KINDS)[keyof typeof KINDS] | "send_back" | "wait" | "route";
}

const changeSchema = z.strictObject({ text: words(300), do: z.keyof(z.object(KINDS)) });

const one = (text: string, phrase: keyof typeof KINDS): [string, object] => [text, { changes: [{ text, do: phrase }] }];

const CHANGES: Question<{ changes: z.output<typeof changeSchema>[] }> = {
  progress: "Reading your message",
  instruction: `An App has a form of fields, and stages. Copy each change that the user asks for, and say what to do: ${Object.keys(KINDS).join(", ")}.`,
  examples: [
    one("Add a checkbox for gift wrap.", "add field"),
    one("The phone can be left empty.", "make optional"),
    one("Have my boss approve the ad.", "add human review"),
    [
      "Drop the fax and call the App Ad Maker.",
      {
        changes: [
          { text: "Drop the fax.", do: "remove" },
          { text: "Call the App Ad Maker.", do: "rename" },
        ],
      },
    ],
    one("Why is it slow?", "question"),
    one("Make the ad shorter.", "change writing"),
    one("Retry twice.", "change setting"),
    one("Break the step into plan and draft.", "split stage"),
    one("Give me a table of name and price.", "change result format"),
    one("Then translate it to Dutch.", "add stage"),
    one("Share it with my team.", "other"),
  ],
  answer: z.strictObject({ changes: z.array(changeSchema).min(1).max(5) }),
};

/** A small model often takes two changes for one, so it is asked about each command apart. */
export async function changesIn(ask: Ask, request: string): Promise<Change[]> {
  // Its two ways would be cut apart as two commands.
  if (asksForRoute(request)) return [{ kind: "route", text: request }];
  const found: Change[] = [];
  for (const command of commandsIn(request)) {
    const kind = kindByWording(command);
    if (kind) {
      found.push({ kind, text: command });
      continue;
    }
    const changes = distinct((await ask(CHANGES, command)).changes, ({ text }) => text);
    // For one change, the user's own words are better than a copy.
    for (const change of changes)
      found.push({ kind: KINDS[change.do], text: changes.length === 1 ? command : change.text });
  }
  return found;
}

function kindByWording(command: string): Change["kind"] | undefined {
  if (isRetyping(command)) return "change_field";
  if (asksToSendBack(command)) return "send_back";
  return waitIn(command) === undefined ? undefined : "wait";
}

/** One change, and the App as the changes before it have left it. */
export interface Editing {
  ask: Ask;
  text: string;
  app: AppDefinition;
  capabilities: Capabilities;
  /** The id of the field that the change before this one added or changed, which "it" then means. */
  lastField?: string;
}

/** A call of one of the builder's small tools. */
export type EditCall = [tool: string, args: object];

export interface Plan {
  calls: EditCall[];
  /** The id of the field that it adds or changes. */
  field?: string;
  /** What the user must be told that it lacks. */
  lacks?: string;
}

export function cannot({ text }: Editing, reason: string): Plan {
  return { calls: [], lacks: `“${text}” ${reason}` };
}

export function idsIn(app: AppDefinition): string[] {
  const ofStages = app.stages.flatMap((stage) => [stage, ...stage.artifact_inputs, ...outputsOf(app, stage)]);
  return [...app.input_schema, ...ofStages].map(({ id }) => id);
}

/** Something in the App that a change can be about. */
export interface Part {
  kind: "field" | "stage";
  id: string;
  name: string;
}

export function fieldsOf(app: AppDefinition): Part[] {
  return app.input_schema.map((field) => ({ kind: "field", id: field.id, name: fieldName(field) }));
}

export function partsFor(stages: Stage[]): Part[] {
  return stages.map((stage) => ({ kind: "stage", id: stage.id, name: stageName(stage) }));
}

const NONE = "none of these";

/** The one part that the change names, or else the model's choice. Undefined when it is about none of them. */
export async function pickPart({ ask, text, lastField }: Editing, parts: Part[]): Promise<Part | undefined> {
  const mentions = parts.flatMap((part) => {
    const said = spelledIn(text, part.id) ?? spelledIn(text, part.name);
    return said ? [{ part, said }] : [];
  });
  // "Due day" does not also name a field called Day.
  const named = mentions.filter(
    ({ said }) => !mentions.some((other) => other.said !== said && other.said.includes(said)),
  );
  if (named.length === 1 || parts.length === 0) return named[0]?.part;
  const last = parts.find(({ kind, id }) => kind === "field" && id === lastField);
  if (last && named.length === 0 && /^\w+ it\b/i.test(text)) return last;
  const choices = parts.map(
    ({ kind, id, name }) => `${name}${idAsWords(id).toLowerCase() === name.toLowerCase() ? "" : ` (${id})`} ${kind}`,
  );
  const { about } = await ask(
    {
      progress: "Finding what to change",
      instruction: "Choose the part that the request is about.",
      examples: [
        [
          "Parts: Name field, Phone (tel) field, Draft stage\nRequest: Drop the mobile number.",
          { about: "Phone (tel) field" },
        ],
        ["Parts: Plan stage, Draft stage\nRequest: Remove the first step.", { about: "Plan stage" }],
        ["Parts: Name field, Size field\nRequest: The fax is optional.", { about: NONE }],
        ["Parts: Name field, Plan stage, Draft stage\nRequest: Retry the drafting.", { about: "Draft stage" }],
      ],
      answer: z.strictObject({ about: z.enum([...choices, NONE]) }),
    },
    `Parts: ${choices.join(", ")}\nRequest: ${text}`,
  );
  return parts[choices.indexOf(about)];
}

/** Asks only where there is a choice. */
export async function pickStage<S extends Stage>(editing: Editing, stages: S[]): Promise<S | undefined> {
  if (stages.length <= 1) return stages[0];
  const part = await pickPart(editing, partsFor(stages));
  return stages.find(({ id }) => id === part?.id);
}

/** Not a route that a model chooses: the agent that does so is made up from it, and must never be written back. */
export function agentsOf(app: AppDefinition): ModelStage[] {
  return app.stages.flatMap((stage) => {
    const call = modelCallOf(stage);
    return call === stage ? call : [];
  });
}

/** The agents and the routes that a model chooses, each with its goal as it is written. */
export function goalsOf(app: AppDefinition): (Stage & { goal: string })[] {
  return app.stages.filter((stage): stage is Stage & { goal: string } => "goal" in stage && stage.goal !== undefined);
}
