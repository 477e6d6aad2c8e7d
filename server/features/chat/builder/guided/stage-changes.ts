import { z } from "zod";
import type { AppDefinition } from "../../../../../shared/app/definition.ts";
import { frameOf } from "../../../../../shared/app/frames.ts";
import { graphOf } from "../../../../../shared/app/graph.ts";
import { deriveId } from "../../../../../shared/app/ids.ts";
import { outputsOf, portType } from "../../../../../shared/app/port-types.ts";
import { asFrom, parseFrom, type Stage, sourcesOf, stageName } from "../../../../../shared/app/stage.ts";
import { kindOf, routesOf, waitOf } from "../../../../../shared/kinds/registry.ts";
import { ok, type Result, refused } from "../../../../../shared/result.ts";
import { routesTo } from "../stage-edits.ts";
import { agentsOf, cannot, type EditCall, type Editing, goalsOf, idsIn, type Plan, pickStage } from "./changes.ts";
import { addField } from "./field-changes.ts";
import { asText, goalWith } from "./fields.ts";
import { type Question, words } from "./question.ts";
import { withoutBuilding } from "./request-wording.ts";
import { doerOf, NEW_STEP, resultFor, stageFor, TEXT } from "./stages.ts";

export const WHICH_STAGE = "I could not tell which stage you mean.";

export async function addStage(editing: Editing): Promise<Plan> {
  const { ask, text, app, capabilities } = editing;
  const asked = await ask(NEW_STEP, text);
  const step = { ...asked, task: withoutBuilding(asked.task) };
  if (!step.task) return cannot(editing, "I could not tell what the stage should do.");
  if (doerOf(step) === "form") return addField(editing);
  const place = await placeFor(editing);
  if (!place.ok) return cannot(editing, place.issues.join(" "));
  const { source, follows } = place.value;
  const setting = { ask, request: text, capabilities, fields: app.input_schema, takenIds: idsIn(app) };
  const { stage, lacks } = await stageFor(step, { ...setting, columns: columnsAfter(app, source), result: TEXT });
  return { calls: stage ? [["add_stage", { stage, follows, between: true }]] : [], lacks };
}

/** Those of the table that a stage after `source` would take. */
export function columnsAfter(app: AppDefinition, source: Stage | undefined): string[] | undefined {
  const outputs = source ? outputsOf(app, source) : [];
  const given = outputs.length > 0 ? outputs : (source?.artifact_inputs ?? []).map((port) => portType(app, port));
  const table = given.find((type) => type?.format === "csv");
  return table && (table.columns ?? []).map(({ name }) => name);
}

/** What a new stage follows: `source`, or one of its routes. Nothing in an App with no stages. Issues are for the user. */
type Placed = Result<{ source?: Stage; follows?: string }, string>;

export function endOf(app: AppDefinition): Placed {
  const last = app.stages.findLast((stage) => graphOf(app).dependentsOf(stage).length === 0);
  if (!last) return ok({});
  return routesTo(app, last).size > 0
    ? refused("The App ends in several routes. Say which stage it follows.")
    : after(last);
}

function after(source: Stage): Placed {
  if (routesOf(source).length > 0) return refused("Say which stage of a route it goes before.");
  return ok({ source, follows: source.id });
}

/** By the edges, since the stage before it in the list may be on another route. */
function before(app: AppDefinition, stage: Stage): Placed {
  const { dependenciesOf, upstreamOf } = graphOf(app);
  const sources = dependenciesOf(stage);
  const nearest = sources.filter((source) => !sources.some((other) => upstreamOf(other).has(source)));
  const source = nearest.at(-1);
  if (!source) return refused("Add a first stage on the canvas.");
  const routes = (stage.after ?? []).filter((entry) => parseFrom(entry).owner === source.id);
  const branches = new Set(nearest.map((each) => [...routesTo(app, each).keys()].join()));
  if (routes.length > 1 || branches.size > 1) return refused("Routes meet there. Say which stage it follows.");
  return ok({ source, follows: routes[0] ?? source.id });
}

export async function placeFor({ ask, text, app }: Editing): Promise<Placed> {
  const names = app.stages.map(stageName);
  if (names.length === 0) return endOf(app);
  const places = new Map([
    ["at the end", endOf(app)],
    ...app.stages.flatMap((stage): [string, Placed][] => [
      [`after ${stageName(stage)}`, after(stage)],
      [`before ${stageName(stage)}`, before(app, stage)],
    ]),
  ]);
  const { place } = await ask(
    {
      progress: "Placing the stage",
      instruction: "Say where the new step goes. It goes at the end, unless the request says otherwise.",
      examples: [
        ["Steps: Plan, Draft\nRequest: Have my boss approve it.", { place: "at the end" }],
        ["Steps: Plan, Draft\nRequest: Check the plan before drafting.", { place: "after Plan" }],
        ["Steps: Draft\nRequest: Start by finding sources.", { place: "before Draft" }],
        ["Steps: Draft\nRequest: Translate the draft too.", { place: "at the end" }],
      ],
      answer: z.strictObject({ place: z.enum([...places.keys()]) }),
    },
    `Steps: ${names.join(", ")}\nRequest: ${text}`,
  );
  return places.get(place) ?? endOf(app);
}

/** Ports keep their ids, so the texts that name them still hold. */
function repointed(app: AppDefinition, sources: Map<string, string>): EditCall[] {
  return app.stages
    .filter(({ artifact_inputs }) => artifact_inputs.flatMap(sourcesOf).some((from) => sources.has(from)))
    .map(({ id, artifact_inputs }) => {
      const ports = artifact_inputs.map((port) => ({
        ...port,
        from: asFrom(sourcesOf(port).map((from) => sources.get(from) ?? from)),
      }));
      return ["update_stage", { id, changes: { artifact_inputs: ports } }];
    });
}

const halvesSchema = z.strictObject({
  first: z.strictObject({ name: words(30), task: words(300) }),
  second: words(30),
});
const HALVES: Question<z.output<typeof halvesSchema>> = {
  progress: "Splitting the stage",
  instruction: "Split a step in two, as the request says.",
  examples: [
    [
      "Step: Write a job ad of 120 words.\nRequest: Break it into plan and draft.",
      {
        first: { name: "Plan", task: "Plan the points that the job ad must make." },
        second: "Draft",
      },
    ],
  ],
  answer: halvesSchema,
};

const LONGEST_SHOWN_GOAL = 400;

/** The second half keeps the results and the whole old goal, so that no detail of it is lost. */
export async function splitStage(editing: Editing): Promise<Plan> {
  const { ask, text, app } = editing;
  const stage = await pickStage(editing, goalsOf(app));
  if (!stage) return cannot(editing, WHICH_STAGE);
  if (routesOf(stage).length > 0) return cannot(editing, "A route cannot be split.");
  if (stage.for_each || frameOf(app, stage)) return cannot(editing, "Split a stage that repeats on the canvas.");
  const { first, second } = await ask(HALVES, `Step: ${stage.goal.slice(0, LONGEST_SHOWN_GOAL)}\nRequest: ${text}`);
  const { uid, position, artifact_defs, artifact_inputs, ...settings } = stage;
  const id = deriveId(second, idsIn(app), "stage");
  const notes = { id: deriveId(`${first.name} result`, [id, ...idsIn(app)]), title: first.name, ...TEXT };
  const untagged = withoutBuilding(first.task).replace(/\{\{(.*?)\}\}/g, "$1");
  const firstHalf = { name: first.name, goal: goalWith(untagged, app.input_schema), artifact_defs: [notes] };
  const secondHalf = {
    ...settings,
    id,
    name: second,
    goal: `${stage.goal}\n\n“${asText(first.name)}” is done, and you are given its result. Do only the rest.`,
    artifact_inputs: [{ from: `${stage.id}.${notes.id}` }, ...artifact_inputs.map(withoutUid)],
    artifact_defs: artifact_defs.map(withoutUid),
  };
  const sources = new Map(artifact_defs.map((def) => [`${stage.id}.${def.id}`, `${id}.${def.id}`]));
  return {
    calls: [
      ["update_stage", { id: stage.id, changes: firstHalf }],
      ["add_stage", { stage: secondHalf, follows: stage.id }],
      ...repointed(app, sources),
      ...app.stages.flatMap(({ id: waiting, after = [] }): EditCall[] =>
        after.includes(stage.id)
          ? [["update_stage", { id: waiting, changes: { after: after.with(after.indexOf(stage.id), id) } }]]
          : [],
      ),
    ],
  };
}

function withoutUid({ uid, ...part }: { uid: string }): object {
  return part;
}

const REWRITE: Question<{ instructions: string }> = {
  progress: "Rewriting the goal",
  instruction: "Rewrite the instructions with the change. Keep all the rest, and every {{tag}}.",
  examples: [
    [
      "Instructions: Write an ad for {{job}} in 120 words.\nChange: Make it 60 words, and friendly.",
      { instructions: "Write a friendly ad for {{job}} in 60 words." },
    ],
    [
      "Instructions: Grade the essay.\nChange: It should also quote the best line.",
      { instructions: "Grade the essay. Quote its best line." },
    ],
  ],
  answer: z.strictObject({ instructions: words(2 * LONGEST_SHOWN_GOAL) }),
};

/** The model rewrites the goal's first paragraph. Where that is long, or it loses a tag, the user's words are added. */
export async function changeGoal(editing: Editing): Promise<Plan> {
  const { ask, text, app } = editing;
  const stage = await pickStage(editing, goalsOf(app));
  if (!stage) return cannot(editing, WHICH_STAGE);
  const [opening = "", ...rest] = stage.goal.split("\n\n");
  const { instructions } =
    opening.length <= LONGEST_SHOWN_GOAL
      ? await ask(REWRITE, `Instructions: ${opening}\nChange: ${text}`)
      : { instructions: opening };
  const tagsIn = (goal: string): string => [...new Set(goal.match(/\{\{.*?\}\}/g))].sort().join();
  const rewritten = withoutBuilding(instructions);
  const isRewritten = rewritten !== "" && instructions !== opening && tagsIn(rewritten) === tagsIn(opening);
  const goal = (isRewritten ? [rewritten, ...rest] : [stage.goal, asText(withoutBuilding(text))]).join("\n\n");
  return { calls: [["update_stage", { id: stage.id, changes: { goal } }]] };
}

export async function changeResult(editing: Editing): Promise<Plan> {
  const stage = agentsOf(editing.app).at(-1);
  const [artifact, ...others] = stage?.artifact_defs ?? [];
  if (!stage || !artifact || others.length > 0) return cannot(editing, "Change the result on the canvas.");
  const { columns, schema, language, ...kept } = artifact;
  const artifact_defs = [{ ...kept, ...(await resultFor(editing.ask, editing.text)) }];
  return { calls: [["update_stage", { id: stage.id, changes: { artifact_defs } }]] };
}

const UNIT_MS = { seconds: 1000, minutes: 60_000, hours: 3_600_000 };
const settingSchema = z.union([
  z.strictObject({ set: z.literal("timeout"), amount: z.number(), unit: z.keyof(z.object(UNIT_MS)) }),
  z.strictObject({ set: z.enum(["retries", "temperature", "max_cost_usd", "max_steps"]), amount: z.number() }),
  z.strictObject({ set: z.literal("model"), name: words(80) }),
  z.strictObject({ set: z.literal("other") }),
]);

const STAGE_SETTING: Question<z.output<typeof settingSchema>> = {
  progress: "Choosing the setting",
  instruction: "Say what to set: timeout, retries, temperature, max_cost_usd, max_steps, model or other.",
  examples: [
    ["Give it a time limit of an hour.", { set: "timeout", amount: 1, unit: "hours" }],
    ["Retry twice.", { set: "retries", amount: 2 }],
    ["Run it on llama3.", { set: "model", name: "llama3" }],
    ["Make it private.", { set: "other" }],
  ],
  answer: settingSchema,
};

/** A setting for no stage in particular is for all that have it. */
export async function changeSetting(editing: Editing): Promise<Plan> {
  const { ask, text, app } = editing;
  const setting = await ask(STAGE_SETTING, text);
  if (setting.set === "other") return cannot(editing, "Change that setting on the canvas.");
  const working = app.stages.filter((stage) => !kindOf(stage).waitsForPerson && !waitOf(stage));
  const ofModels = setting.set === "max_steps" ? agentsOf(app) : goalsOf(app);
  const stages: Stage[] = setting.set === "timeout" || setting.set === "retries" ? working : ofModels;
  if (stages.length === 0) return cannot(editing, "No stage has that setting.");
  const changes =
    setting.set === "timeout"
      ? { timeout_ms: Math.round(setting.amount * UNIT_MS[setting.unit]) }
      : { [setting.set]: setting.set === "model" ? setting.name : setting.amount };
  const picked = await pickStage(editing, stages);
  return { calls: (picked ? [picked] : stages).map(({ id }) => ["update_stage", { id, changes }]) };
}
