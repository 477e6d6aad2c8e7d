import { z } from "zod";
import { type Change, cannot, type Editing, fieldsOf, type Plan, partsFor, pickPart } from "./changes.ts";
import { addField, changeField, removeField } from "./field-changes.ts";
import { addRoute, addWait, sendBack } from "./flow-changes.ts";
import { type Question, words } from "./question.ts";
import { spelledIn } from "./request-wording.ts";
import { addStage, changeGoal, changeResult, changeSetting, splitStage } from "./stage-changes.ts";

/** For each kind of change, the questions that turn it into calls of the builder's small tools. */
export const PLANNERS: Record<Exclude<Change["kind"], "question">, (editing: Editing) => Promise<Plan>> = {
  add_field: addField,
  change_field: changeField,
  add_step: addStage,
  split_step: splitStage,
  send_back: sendBack,
  wait: addWait,
  route: addRoute,
  remove,
  rename,
  instructions: changeGoal,
  result_format: changeResult,
  setting: changeSetting,
  other: async (editing) => cannot(editing, "With this model, I can change only fields, stages and their settings."),
};

const WHICH_PART = "I could not tell which field or stage you mean.";

async function remove(editing: Editing): Promise<Plan> {
  const { app } = editing;
  const part = await pickPart(editing, [...fieldsOf(app), ...partsFor(app.stages)]);
  if (!part) return cannot(editing, WHICH_PART);
  const field = part.kind === "field" && app.input_schema.find(({ id }) => id === part.id);
  return field ? removeField(editing, field) : { calls: [["remove_stage", { id: part.id }]] };
}

const renamingSchema = z.strictObject({ rename: z.enum(["App", "field", "stage"]), to: words(80) });
const RENAMING: Question<z.output<typeof renamingSchema>> = {
  progress: "Reading the new name",
  instruction: "Say whether the App, a field or a stage is renamed, and copy its new name.",
  examples: [
    ["Call it Ad Maker.", { rename: "App", to: "Ad Maker" }],
    ["Label the phone as Mobile number", { rename: "field", to: "Mobile number" }],
    ["The first step should be named Plan.", { rename: "stage", to: "Plan" }],
  ],
  answer: renamingSchema,
};

/** A name that is written as an id, such as `due_day`, changes the id. Any other changes what people read. */
async function rename(editing: Editing): Promise<Plan> {
  const { ask, text, app } = editing;
  const renaming = await ask(RENAMING, text);
  const name = spelledIn(text, renaming.to);
  if (!name) return cannot(editing, "I could not tell the new name.");
  if (renaming.rename === "App") return { calls: [["update_app", { changes: { name } }]] };
  const parts = [...fieldsOf(app), ...partsFor(app.stages)];
  const part = await pickPart({ ...editing, text: text.replace(name, "…") }, parts);
  if (!part) return cannot(editing, WHICH_PART);
  const { kind, id } = part;
  if (/^[a-z][a-z0-9]*(_[a-z0-9]+)+$/.test(name)) return { calls: [["rename", { kind, id, to: name }]] };
  return { calls: [[`update_${kind}`, { id, changes: kind === "field" ? { label: name } : { name } }]] };
}
