import { z } from "zod";
import { type Field, fieldKindOf, fieldName } from "../../../../../shared/app/field.ts";
import {
  agentsOf,
  cannot,
  type EditCall,
  type Editing,
  fieldsOf,
  goalsOf,
  idsIn,
  type Plan,
  pickPart,
} from "./changes.ts";
import { asText, FIELD_TYPES, fieldFor, fieldLine, fieldTypeSchema, INPUT, optionsFor } from "./fields.ts";
import { type Question, words } from "./question.ts";

/** Every agent is given a new field's answer. A file goes to the first. A field that exists is changed instead. */
export async function addField(editing: Editing): Promise<Plan> {
  const { ask, text, app } = editing;
  const input = await ask(INPUT, text);
  const existing = app.input_schema.find((field) => bare(fieldName(field)) === bare(input.label));
  if (existing) return changeOf(editing, existing);
  const made = await fieldFor(ask, text, input, idsIn(app));
  const isRequired = made.type !== "boolean" && /(?<!(?:not|n['’]t) )\b(?:required|mandatory)\b/i.test(text);
  const field = isRequired ? { ...made, required: true } : made;
  const uses =
    field.type === "file"
      ? agentsOf(app)
          .slice(0, 1)
          .map(({ id, artifact_inputs }) => ({
            id,
            changes: { artifact_inputs: [...artifact_inputs, { from: `input.${field.id}`, optional: true }] },
          }))
      : goalsOf(app).map(({ id, goal }) => ({ id, changes: { goal: `${goal.trimEnd()}\n${fieldLine(field)}` } }));
  return {
    calls: [["add_field", { field }], ...uses.map((use): EditCall => ["update_stage", use])],
    field: field.id,
    lacks: uses.length === 0 ? `A use for “${field.label}”. No stage reads it yet.` : undefined,
  };
}

function bare(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/ (?:field|dropdown)$|[\s_:?-]/g, "");
}

export function removeField({ app }: Editing, field: Field): Plan {
  const tag = `\\{\\{\\s*(?:input\\.)?${field.id}(?:\\.\\w+)?\\s*\\}\\}`;
  const ownLine = new RegExp(`\\n[^\\n{.]{1,40}:\\s*${tag}(?: to ${tag})?(?=\\n|$)`, "g");
  const inSentence = new RegExp(` ?\\(${tag}\\)|${tag}`, "g");
  const standIn = "default" in field && typeof field.default !== "object" ? asText(String(field.default ?? "")) : "";
  const updates = goalsOf(app).flatMap(({ id, goal }): EditCall[] => {
    const without = goal.replace(ownLine, "").replace(inSentence, (found) => (found.endsWith(")") ? "" : standIn));
    return without === goal ? [] : [["update_stage", { id, changes: { goal: without.trimEnd() } }]];
  });
  return { calls: [...updates, ["remove_field", { id: field.id }]] };
}

const settingSchema = z.union([
  z.strictObject({ set: z.enum(["required", "optional", "other"]) }),
  z.strictObject({ set: z.enum(["default", "min", "max"]), value: words(100) }),
  z.strictObject({
    set: z.enum(["add_options", "remove_options", "options"]),
    values: z.array(words(40)).min(1).max(12),
  }),
  z.strictObject({ set: z.literal("type"), type: fieldTypeSchema }),
]);

const FIELD_SETTING: Question<z.output<typeof settingSchema>> = {
  progress: "Choosing the change",
  instruction:
    "Say what to set on a form's field: required, optional, default, min, max, add_options, remove_options, options, type or other.",
  examples: [
    ["The phone can be left empty.", { set: "optional" }],
    ["Add Huge to the sizes.", { set: "add_options", values: ["Huge"] }],
    ["People must fill in the name.", { set: "required" }],
    ["Start the country at Peru.", { set: "default", value: "Peru" }],
    ["Turn the size into a dropdown.", { set: "type", type: "dropdown" }],
    ["Allow 9 guests at most.", { set: "max", value: "9" }],
    ["Show the fax only for firms.", { set: "other" }],
  ],
  answer: settingSchema,
};

export async function changeField(editing: Editing): Promise<Plan> {
  const part = await pickPart(editing, fieldsOf(editing.app));
  const field = editing.app.input_schema.find(({ id }) => id === part?.id);
  return field ? changeOf(editing, field) : cannot(editing, "I could not tell which field you mean.");
}

async function changeOf(editing: Editing, field: Field): Promise<Plan> {
  const changes = await keysToSet(editing, field);
  if (!changes) return cannot(editing, `Change “${fieldName(field)}” on the canvas.`);
  return { calls: [["update_field", { id: field.id, changes }]], field: field.id };
}

async function keysToSet({ ask, text }: Editing, field: Field): Promise<object | undefined> {
  const setting = await ask(FIELD_SETTING, text);
  const options = "options" in field ? field.options : [];
  const optionCalled = (name: string): (typeof options)[number] | undefined =>
    options.find(({ label }) => label.toLowerCase() === name.toLowerCase());
  const asChoice = field.type === "text" || field.type === "textarea" ? FIELD_TYPES.dropdown : {};
  switch (setting.set) {
    case "required":
    case "optional":
      return { [field.type === "boolean" ? "must_be_ticked" : "required"]: setting.set === "required" || null };
    case "default":
    case "min":
    case "max": {
      const isNumber = fieldKindOf(field).holds === "number";
      const value = isNumber ? Number(setting.value) : (optionCalled(setting.value)?.value ?? setting.value);
      return Number.isNaN(value) ? undefined : { [setting.set]: value };
    }
    case "options":
      return { ...asChoice, options: setting.values.map((name) => optionCalled(name) ?? name) };
    case "add_options":
      return { ...asChoice, options: [...options, ...setting.values.filter((name) => !optionCalled(name))] };
    case "remove_options":
      return { options: options.filter((option) => !setting.values.some((name) => optionCalled(name) === option)) };
    case "type": {
      const kind = FIELD_TYPES[setting.type];
      const lacksOptions = (kind.type === "select" || kind.type === "multiselect") && options.length === 0;
      return lacksOptions ? { ...kind, options: await optionsFor(ask, text, fieldName(field)) } : kind;
    }
    case "other":
      return undefined;
  }
}
