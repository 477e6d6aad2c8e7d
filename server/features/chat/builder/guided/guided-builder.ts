import { z } from "zod";
import type { AppDefinition } from "../../../../../shared/app/definition.ts";
import { type Field, type FieldType, fieldName } from "../../../../../shared/app/field.ts";
import { frameOf } from "../../../../../shared/app/frames.ts";
import { type ArtifactDef, STAGE_DEFAULTS, type Stage, stageName } from "../../../../../shared/app/stage.ts";
import { isError, validate } from "../../../../../shared/app/validate.ts";
import { diffDefinitions } from "../../../../../shared/change/diff.ts";
import { settingInWords } from "../../../../../shared/change/setting-words.ts";
import { describeChange } from "../../../../../shared/change/summarize.ts";
import { isRecord, stringifyJson } from "../../../../../shared/json.ts";
import { kindOf, routesOf, waitOf } from "../../../../../shared/kinds/registry.ts";
import { ok, type Result, refused } from "../../../../../shared/result.ts";
import { StageFailure } from "../../../../../shared/run/run-error.ts";
import {
  type AgentTool,
  abilityOf,
  contextFor,
  estimateTokens,
  type Message,
  type Model,
  markAsData,
  runAgent,
  traceCall,
  withRetries,
} from "../../../../agent/index.ts";
import type { RunRow } from "../../../../kernel/index.ts";
import { QuestionsAsked, type Turn } from "../../turn/turn.ts";
import { APP_EDITS } from "../app-edits.ts";
import { type OpenedApp, openApp } from "../builder-briefs.ts";
import { buildInstructions, DATA_RULE } from "../instructions.ts";
import { flowShifts, routesTo } from "../stage-edits.ts";
import { WorkingCopy } from "../working-copy.ts";
import { cannot, changesIn, type EditCall, goalsOf } from "./changes.ts";
import { designApp } from "./design-app.ts";
import { PLANNERS } from "./plan-change.ts";
import { askerFor } from "./question.ts";
import { clausesMissingFrom, isOneClause } from "./request-wording.ts";

/** Beside the instructions: the tools' definitions, the App that the model reads, and the one that it writes. */
const WORKING_ROOM_TOKENS = 3000;
const WAYS_TO_BUILD = ["start_builder", "save_app"];

/** Takes over from the builder's instructions and tools, for a model that cannot work with those. */
export class Guide {
  readonly #turn: Turn;
  readonly #model: () => Promise<Model>;
  readonly #history: { earlier: Message[]; request: string };
  #tookOver: Promise<boolean> | undefined;

  constructor(turn: Turn, model: () => Promise<Model>, history: { earlier: Message[]; request: string }) {
    this.#turn = turn;
    this.#model = model;
    this.#history = history;
  }

  /** Whether the chat is a builder's, and its message has been answered here. */
  async answers(): Promise<boolean> {
    const { kind, artifact_id } = this.#turn.chat;
    return kind !== "plain" && !artifact_id && this.#takeOver();
  }

  /** The same tools, but one that turns plain chat to building leads here when it has to. */
  watching(tools: AgentTool[]): AgentTool[] {
    return tools.map((tool): AgentTool => {
      if (!WAYS_TO_BUILD.includes(tool.name)) return tool;
      const run: AgentTool["run"] = async (...call) => {
        if (await this.#takeOver()) throw new QuestionsAsked();
        return tool.run(...call);
      };
      return { ...tool, run };
    });
  }

  #takeOver(): Promise<boolean> {
    const { journal, chat } = this.#turn;
    const { earlier, request } = this.#history;
    this.#tookOver ??= journal
      .step("guided", z.boolean(), async () => ({ value: await withRetries(journal, [], () => this.#isNeeded()) }))
      .then(async (isNeeded) => {
        if (!isNeeded) return false;
        const isPlain = chat.kind === "plain";
        if (isPlain) await journal.write(async (change) => Object.assign(change.chat, { kind: "build" }));
        const conversation = isPlain ? earlier.flatMap(({ role, text }) => (role === "user" ? text : [])) : [];
        await buildInSteps({ turn: this.#turn, model: this.#model, request, conversation });
        return true;
      });
    return this.#tookOver;
  }

  async #isNeeded(): Promise<boolean> {
    const { journal, capabilities } = this.#turn;
    const model = await this.#model();
    if ((await abilityOf(model, journal, "tools")) !== "native" && (await abilityOf(model, journal, "schema")))
      return true;
    const needed = estimateTokens(buildInstructions(capabilities).length) + WORKING_ROOM_TOKENS;
    return ((await contextFor(model, journal, needed))?.tokens ?? Infinity) < needed;
  }
}

/** With a question's examples and its answer, this fits a context of 2,048 tokens. */
const LONGEST_REQUEST = 2000;

const TOO_LONG = `With this model I can read ${LONGEST_REQUEST.toLocaleString("en")} characters at a time, so I did nothing. Ask for the main thing first, and for the rest in later messages.`;
const WHAT_FOR = "What should the App do? Say in one message what you would fill in, and what you want back.";

interface Guided {
  turn: Turn;
  model(): Promise<Model>;
  request: string;
  /** What the user wrote before, in a plain chat that has now turned to building. */
  conversation: string[];
}

/** Answers a message to the builder by asking the model small questions. Code makes the App or the edits, and the reply. */
async function buildInSteps(guided: Guided): Promise<void> {
  const { turn, request } = guided;
  const { chat } = turn;
  if (request.length > LONGEST_REQUEST) return close(turn, [TOO_LONG]);
  try {
    await (chat.app_id ? edit(guided, await openApp(turn, chat.app_id)) : build(guided));
  } catch (error) {
    // Or the line of progress would be kept as a reply.
    if (error instanceof StageFailure) clearProgress(turn);
    throw error;
  }
}

function clearProgress({ journal }: Turn): void {
  journal.trace({ kind: "delta", text: "", reasoning: "", restart: true });
}

async function build({ turn, model, request, conversation }: Guided): Promise<void> {
  const ask = askerFor(turn.journal, model);
  let design = await designApp(ask, request, turn.capabilities);
  // A message that holds no task, as "Save this as an App" does not, points at the conversation.
  if (!design.document && design.lacks.length === 0 && conversation.length > 0) {
    design = await designApp(ask, conversation.join("\n").slice(0, LONGEST_REQUEST), turn.capabilities);
  }
  const { document, lacks } = design;
  if (!document) return close(turn, lacks.length > 0 ? ["I made no App.", ...notDone(lacks)] : [WHAT_FOR]);
  const copy = new WorkingCopy(turn, { base: null, definition: null, is_edited: false });
  const { text } = await copy.save("guided-save", ok(document));
  const app = copy.definition;
  if (!app) {
    const advice = "Say it another way, ask for less at a time, or use a larger model.";
    throw new StageFailure("agent_gave_up", `The model’s answers made no valid App. ${advice}\n${text}`);
  }
  const unused = validate(app, turn.capabilities).filter(({ code }) => code === "unused_field");
  await close(turn, [
    ...describeApp(app),
    ...notDone([...lacks, ...unused.map(({ message }) => message)]),
    "That is all that it does. Tell me what to add or change.",
  ]);
}

async function edit(guided: Guided, opened: OpenedApp): Promise<void> {
  const { turn, model, request } = guided;
  const { journal, capabilities } = turn;
  if (!opened.canEdit) return answer(guided, opened);
  const ask = askerFor(journal, model);
  const copy = new WorkingCopy(turn, opened.state);
  const lacks: string[] = [];
  const questions: string[] = [];
  const outcomes: string[] = [];
  let app = opened.definition;
  let lastField: string | undefined;

  for (const [index, { kind, text }] of (await changesIn(ask, request)).entries()) {
    if (kind === "question") {
      questions.push(text);
      continue;
    }
    const editing = { ask, text, app, capabilities, lastField };
    const planned = await PLANNERS[kind](editing);
    const obstacle = planned.calls.length > 0 && obstacleTo(turn, app, planned.calls);
    const plan = obstacle ? cannot(editing, obstacle) : planned;
    if (plan.lacks) lacks.push(plan.lacks);
    lastField = plan.field;
    outcomes.push(isOneClause(text) ? text : newIn(plan.calls, app));
    for (const [at, call] of plan.calls.entries()) {
      const step = `change-${index + 1}-${at + 1}`;
      const edited = await copy.edit(step, (definition) => applied(definition, call));
      await traceCall(journal, step, { tool: call[0], arguments: JSON.parse(stringifyJson(call[1])) }, edited);
    }
    app = copy.definition ?? app;
  }
  const overlooked = clausesMissingFrom([...outcomes, ...questions, ...lacks].join("\n"), request);
  lacks.push(...overlooked.map((clause) => `“${clause}” I saw no change in this. If it is one, send it by itself.`));

  const handedIn = copy.isEdited ? await copy.handInEdits("guided-proposal") : undefined;
  if (handedIn?.ok === false) throw new StageFailure("agent_gave_up", handedIn.text);
  if (questions.length > 0) await answer({ ...guided, request: questions.join(" ") }, opened);
  await close(turn, [...describeEdits(opened, app), ...notDone(lacks)]);
}

/** The calls as text, without the lines that the App's goals had already. */
function newIn(calls: EditCall[], app: AppDefinition): string {
  const lines = goalsOf(app).flatMap(({ goal }) => goal.split("\n"));
  return lines.reduce((text, line) => text.replace(JSON.stringify(line).slice(1, -1), ""), JSON.stringify(calls));
}

function describeEdits({ base, definition: before }: OpenedApp, after: AppDefinition): string[] {
  const made = [...new Set(diffDefinitions(before, after).map(describeChange))];
  if (made.length === 0) return ["I changed nothing."];
  if (diffDefinitions(base, after).length === 0)
    return ["That undoes my last proposal, so there is nothing to approve."];
  const isFollowUp = diffDefinitions(base, before).length > 0;
  return [isFollowUp ? "I added this to my last proposal:" : "I propose this, and nothing else:", bullets(made)];
}

function applied(app: AppDefinition, [tool, args]: EditCall): Result<AppDefinition> {
  const apply = APP_EDITS.find(({ name }) => name === tool)?.arguments.safeParse(args).data;
  return apply ? apply(app) : refused({ path: "", message: "That is not a change that an App can take." });
}

/** A change is tried on a copy first, so that one which fails neither half happens nor takes the others with it. */
function obstacleTo({ capabilities }: Turn, app: AppDefinition, calls: EditCall[]): string | undefined {
  const edited = calls.reduce(
    (sofar: Result<AppDefinition>, call) => (sofar.ok ? applied(sofar.value, call) : sofar),
    ok(app),
  );
  if (!edited.ok) return edited.issues.map(({ message }) => message).join(" ");
  const errorsOf = (definition: AppDefinition): string[] =>
    validate(definition, capabilities)
      .filter(isError)
      .map(({ message }) => message);
  const known = errorsOf(app);
  const error = errorsOf(edited.value).find((message) => !known.includes(message));
  if (error) return `It would leave an error: ${error}`;
  const [shift] = flowShifts(app, edited.value);
  if (shift) return `It would change how the App flows, so make it on the canvas: ${shift}`;
  return diffDefinitions(app, edited.value).length === 0 ? "I found nothing to change." : undefined;
}

async function answer({ turn, model, request }: Guided, { definition, run }: OpenedApp): Promise<void> {
  const about = [markAsData('id="app"', describeForModel(definition))];
  if (run) about.push(markAsData('id="run"', describeRun(run)));
  clearProgress(turn);
  await runAgent(
    {
      model,
      system: `Answer the user's question about this App in a few sentences, from the data alone. You cannot change the App. ${DATA_RULE}`,
      messages: [{ role: "user", text: [...about, request].join("\n\n") }],
      inputs: [{ name: "your message", length: request.length }],
      tools: [],
      needsTools: false,
      temperature: 0,
      maxOutputTokens: 600,
      maxReplies: 1,
      answerIn: (text) => text,
      conclude: async () => ({ done: true, value: null }),
    },
    turn.journal,
  );
}

function notDone(lacks: string[]): string[] {
  return lacks.length > 0 ? ["**Not done:**", bullets(lacks)] : [];
}

async function close(turn: Turn, paragraphs: string[]): Promise<void> {
  // Outside the step, since a pass that resumes after it shows the progress again.
  clearProgress(turn);
  await turn.journal.commit("guided-closing", z.number(), async ({ messages }) =>
    messages.push({ role: "assistant", text: paragraphs.join("\n\n"), reasoning: "" }),
  );
}

const TYPE_WORDS: Record<FieldType, string> = {
  text: "text",
  textarea: "long text",
  number: "number",
  slider: "number",
  select: "one of",
  radio: "one of",
  multiselect: "any of",
  boolean: "yes or no",
  date: "date",
  daterange: "date range",
  json: "JSON",
  file: "file",
};

const LONGEST = { part: 400, app: 3000 };

/** Names and goals are the user's and the model's words, and must not be read as Markdown. */
function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line.replace(/\s+/g, " ").replace(/[\\`*_[\]<>~#]/g, "\\$&")}`).join("\n");
}

/** For the user. It is read from the App itself, so it claims nothing that the App does not do. */
function describeApp(app: AppDefinition): string[] {
  const { input_schema, stages } = app;
  return [
    ...(input_schema.length > 0 ? ["The form asks for:", bullets(input_schema.map(describeField))] : []),
    stages.length > 1 ? "The stages are:" : "The one stage is:",
    bullets(stages.map((stage) => describeStage(app, stage, (goal) => goal.split("\n\n")[0] ?? ""))),
  ];
}

function describeForModel(app: AppDefinition): string {
  const { name, input_schema, stages } = app;
  const fields = input_schema.map((field) => `- ${describeField(field)}, ${field.required ? "required" : "optional"}`);
  const lines = stages.map((stage) => {
    const seconds = (stage.timeout_ms ?? STAGE_DEFAULTS.timeout_ms) / 1000;
    const limits =
      kindOf(stage).waitsForPerson || waitOf(stage) ? "" : ` Timeout: ${seconds} s. Retries: ${stage.retries ?? 0}.`;
    return `- ${describeStage(app, stage, (goal) => cut(goal, LONGEST.part))}${limits}`;
  });
  return cut([`App: ${name}`, "Fields:", ...fields, "Stages:", ...lines].join("\n"), LONGEST.app);
}

function describeRun({ status, error, input }: RunRow): string {
  const failure = error ? [`Error, in ${error.stage_id ?? "the run"}: ${cut(error.message, 2 * LONGEST.part)}`] : [];
  return [`Status: ${status}`, `Input: ${cut(stringifyJson(input), LONGEST.part)}`, ...failure].join("\n");
}

function describeField(field: Field): string {
  const options = "options" in field ? ` ${field.options.map(({ label }) => label).join(", ")}` : "";
  const table = field.type === "file" && field.format === "csv" ? "CSV " : "";
  return `${fieldName(field)} (${table}${TYPE_WORDS[field.type]}${options})`;
}

function describeStage(app: AppDefinition, stage: Stage, shown: (text: string) => string): string {
  const skills = stage.skills?.length ? ` Skills: ${stage.skills.join(", ")}.` : "";
  const results = stage.artifact_defs.map(describeResult).join("");
  const { wait_ms, callback } = waitOf(stage) ?? {};
  const pause = wait_ms !== undefined && !callback && `it waits ${settingInWords("wait_ms", wait_ms, app)}.`;
  return `${stageName(stage)}: ${pause || kindOf(stage).describe(stage, shown)}${skills}${results}${describeFlow(app, stage)}`;
}

function describeFlow(app: AppDefinition, stage: Stage): string {
  const routes = [...routesTo(app, stage).values()];
  const group = frameOf(app, stage, "group");
  const conditions = routesOf(stage).flatMap(({ id, when }) => (when ? ` It takes ${id} if ${when}.` : []));
  return [
    ...conditions,
    routes.length > 0 ? ` It runs only on the route ${routes.join(" or ")}.` : "",
    group ? ` It runs for each item of ${group.owner.for_each?.over}.` : "",
    stage.repeat ? ` It goes ${settingInWords("repeat", stage.repeat, app)}.` : "",
  ].join("");
}

function describeResult({ format, columns, schema }: ArtifactDef): string {
  const names =
    columns?.map(({ name }) => name) ?? (isRecord(schema?.properties) ? Object.keys(schema.properties) : []);
  return names.length > 0 ? ` It gives ${format === "csv" ? "a table" : "JSON"} with ${names.join(", ")}.` : "";
}

function cut(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}… [the rest is left out]` : text;
}
