import { z } from "zod";
import { type Field, fieldKindOf, fieldName } from "../../../../../shared/app/field.ts";
import { stagesBetween } from "../../../../../shared/app/frames.ts";
import { graphOf } from "../../../../../shared/app/graph.ts";
import { deriveId } from "../../../../../shared/app/ids.ts";
import { type Stage, stageName } from "../../../../../shared/app/stage.ts";
import { childAppOf, reviewOf, toolCallOf, waitOf } from "../../../../../shared/kinds/registry.ts";
import { dataToolOf } from "../../../../../shared/kinds/tool/data-tools.ts";
import { writeConditionPath } from "../../../../../shared/language/condition.ts";
import { agentsOf, cannot, type EditCall, type Editing, idsIn, type Plan, pickStage } from "./changes.ts";
import { asText, goalWith } from "./fields.ts";
import { roundsIn, waitIn } from "./flow-wording.ts";
import { type Question, words } from "./question.ts";
import { spelledIn } from "./request-wording.ts";
import { columnsAfter, endOf, placeFor, WHICH_STAGE } from "./stage-changes.ts";
import { NEW_STEP, stageFor, TESTS, TEXT, waitStage } from "./stages.ts";

/** The App's review gets Request changes. With no review, one is added. */
export async function sendBack(editing: Editing): Promise<Plan> {
  const { app, text } = editing;
  const max_rounds = roundsIn(text);
  const reviews = app.stages.filter(reviewOf);
  if (reviews.length > 0) {
    const review = await pickStage(editing, reviews);
    if (!review) return cannot(editing, WHICH_STAGE);
    if (review.repeat?.until) return cannot(editing, "That review’s loop has a condition. Change it on the canvas.");
    const from = review.repeat?.from ?? drafterFor(editing, review)?.id;
    if (!from) return cannot(editing, NO_DRAFTER);
    return {
      calls: [["update_stage", { id: review.id, changes: { repeat: { from, ...(max_rounds && { max_rounds }) } } }]],
    };
  }
  const place = await placeFor(editing);
  if (!place.ok) return cannot(editing, place.issues.join(" "));
  const { source, follows } = place.value;
  const from = source && drafterFor(editing, source)?.id;
  if (!from) return cannot(editing, NO_DRAFTER);
  const stage = {
    id: deriveId("review", idsIn(app)),
    name: "Review",
    stage_type: "human",
    human_message: "Approve it, or request changes to send it back.",
    repeat: { from, ...(max_rounds && { max_rounds }) },
  };
  return { calls: [["add_stage", { stage, follows, between: true }]] };
}

const NO_DRAFTER = "No agent comes right before the review. Draw the loop on the canvas.";

/** The agent that the request names, or else the nearest. None if going back would repeat a call to the outside. */
function drafterFor({ app, text }: Editing, last: Stage): Stage | undefined {
  const graph = graphOf(app);
  const agents = new Set<Stage>(agentsOf(app));
  const earlier = graph.order.filter(
    (stage) => agents.has(stage) && (stage === last || graph.upstreamOf(last).has(stage)),
  );
  const drafter = earlier.findLast((stage) => spelledIn(text, `to ${stageName(stage)}`)) ?? earlier.at(-1);
  const reachesOut = (stage: Stage): unknown => childAppOf(stage) ?? (toolCallOf(stage) && !dataToolOf(stage));
  return drafter && ![...stagesBetween(graph, drafter, last)].some(reachesOut) ? drafter : undefined;
}

export async function addWait(editing: Editing): Promise<Plan> {
  const { app, text } = editing;
  const wait_ms = waitIn(text) ?? 0;
  const timed = app.stages.filter((stage) => waitOf(stage)?.wait_ms !== undefined);
  if (timed.length > 0 && /\b(?:change|make|set|instead|only|shorten|extend)\b/i.test(text)) {
    const wait = await pickStage(editing, timed);
    return wait ? { calls: [["update_stage", { id: wait.id, changes: { wait_ms } }]] } : cannot(editing, WHICH_STAGE);
  }
  const place = await placeFor(editing);
  if (!place.ok) return cannot(editing, place.issues.join(" "));
  const { source, follows } = place.value;
  const isLast = !source || graphOf(app).dependentsOf(source).length === 0;
  return {
    calls: [["add_stage", { stage: waitStage(wait_ms, idsIn(app)), follows, between: true }]],
    lacks: isLast ? "A stage after the wait. Nothing follows it yet." : undefined,
  };
}

const waysSchema = z.strictObject({ if: words(150), do: words(250), otherwise: words(250).nullable() });
const WAYS: Question<z.output<typeof waysSchema>> = {
  progress: "Planning the routes",
  instruction: "Copy the condition, what to do if it holds, and what to do otherwise.",
  examples: [
    [
      "Add a route: if the essay passes, write a certificate, otherwise list what to improve.",
      { if: "the essay passes", do: "Write a certificate.", otherwise: "List what to improve." },
    ],
    [
      "Branch so that my boss approves it when the pay is over 900.",
      { if: "the pay is over 900", do: "Have my boss approve it.", otherwise: null },
    ],
  ],
  answer: waysSchema,
};

const testSchema = z.strictObject({ test: z.enum([...z.keyof(z.object(TESTS)).options, "other"]), value: words(40) });
const TEST: Question<z.output<typeof testSchema>> = {
  progress: "Writing the condition",
  instruction: `Say how the condition tests the field: ${Object.keys(TESTS).join(", ")} or other.`,
  examples: [
    ["Field: Pay\nCondition: the pay is over 900", { test: "more_than", value: "900" }],
    ["Field: Level\nCondition: the level is not junior", { test: "is_not", value: "junior" }],
    ["Field: Remote\nCondition: remote is ticked", { test: "is", value: "yes" }],
    ["Field: Guests\nCondition: there are 8 guests or fewer", { test: "at_most", value: "8" }],
    ["Field: Pay\nCondition: the pay seems fair", { test: "other", value: "fair" }],
  ],
  answer: testSchema,
};

/** Two routes at the App's end, with a stage on each. */
export async function addRoute(editing: Editing): Promise<Plan> {
  const { ask, text, app, capabilities } = editing;
  const end = endOf(app);
  if (!end.ok) return cannot(editing, "The App already ends in several routes. Add this one on the canvas.");
  const { source, follows } = end.value;
  const ways = await ask(WAYS, text);
  const when = await conditionFor(editing, ways.if);
  const id = deriveId("route", idsIn(app));
  const choice = when
    ? { routes: [{ id: "yes", when }, { id: "otherwise" }] }
    : {
        goal: goalWith(`Decide whether ${ways.if}.`, app.input_schema),
        routes: [
          { id: "yes", description: asText(`It is so: ${ways.if}`) },
          { id: "otherwise", description: "It is not so" },
        ],
      };
  const calls: EditCall[] = [["add_stage", { stage: { id, name: "Route", stage_type: "route", ...choice }, follows }]];
  const takenIds = [...idsIn(app), id];
  const lacks: string[] = [];
  for (const [route, task] of Object.entries({ yes: ways.do, otherwise: ways.otherwise })) {
    if (task === null) continue;
    const setting = { ask, request: text, capabilities, fields: app.input_schema, takenIds, result: TEXT };
    const made = await stageFor(await ask(NEW_STEP, task), { ...setting, columns: columnsAfter(app, source) });
    if (made.lacks) lacks.push(made.lacks);
    if (!made.stage) continue;
    takenIds.push(made.stage.id, ...(made.stage.artifact_defs ?? []).map((def) => def.id));
    calls.push(["add_stage", { stage: made.stage, follows: `${id}.${route}` }]);
  }
  return { calls: calls.length > 1 ? calls : [], lacks: lacks.join(" ") || undefined };
}

/** A plain test of one answer needs no model at run time. Undefined leaves the choice to one. */
async function conditionFor({ ask, app }: Editing, condition: string): Promise<string | undefined> {
  const [field, ...others] = app.input_schema.filter((each) => spelledIn(condition, fieldName(each)));
  const isSimple = !/\b(?:and|or(?! (?:more|less|fewer))|between|unless)\b/i.test(condition);
  if (!field || others.length > 0 || !isSimple || !isTestable(field)) return undefined;
  const { test, value } = await ask(TEST, `Field: ${fieldName(field)}\nCondition: ${condition}`);
  if (test === "other") return undefined;
  const literal = literalFor(field, value, condition);
  const fits = fieldKindOf(field).holds === "number" || test === "is" || test === "is_not";
  return literal && fits ? `${writeConditionPath(["input", field.id])} ${TESTS[test]} ${literal}` : undefined;
}

function isTestable(field: Field): boolean {
  return ["number", "slider", "select", "radio", "boolean"].includes(field.type);
}

/** Only a value that the user wrote, and that the field can have. */
function literalFor(field: Field, value: string, condition: string): string | undefined {
  if (field.type === "boolean")
    return /^(?:yes|no|true|false)$/i.test(value) ? String(/^[yt]/i.test(value)) : undefined;
  if (!("options" in field)) {
    const figures = condition.match(/-?\d+(?:[.,]\d+)*/g)?.map((figure) => figure.replace(/,(?=\d{3}\b)/g, ""));
    return figures?.find((figure) => /^-?\d+(\.\d+)?$/.test(figure) && figure === value.replaceAll(",", ""));
  }
  const option = field.options.find(({ label }) => label.toLowerCase() === value.toLowerCase());
  return option && spelledIn(condition, value) ? JSON.stringify(option.value) : undefined;
}
