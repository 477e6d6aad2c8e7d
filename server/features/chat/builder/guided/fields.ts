import { z } from "zod";
import { type FieldType, fieldKindOf, fieldName, type fieldSchema } from "../../../../../shared/app/field.ts";
import { deriveId } from "../../../../../shared/app/ids.ts";
import { type Ask, type Question, words } from "./question.ts";
import { choicesFor } from "./request-wording.ts";

export type WrittenField = z.output<typeof fieldSchema>;

/** By words that a small model knows better than the format's. */
export const FIELD_TYPES = {
  "short text": { type: "text" },
  "pasted text": { type: "textarea" },
  number: { type: "number" },
  dropdown: { type: "select" },
  multiselect: { type: "multiselect" },
  "yes or no": { type: "boolean" },
  date: { type: "date" },
  "date range": { type: "daterange" },
  "csv file": { type: "file", format: "csv" },
  "uploaded document": { type: "file", format: "markdown" },
} as const satisfies Record<string, { type: FieldType; format?: string }>;

export const fieldTypeSchema = z.keyof(z.object(FIELD_TYPES));
const TYPE_LIST = `The types are: ${fieldTypeSchema.options.join(", ")}.`;

const inputSchema = z.strictObject({ label: words(40), type: fieldTypeSchema });
type Input = z.output<typeof inputSchema>;

/** Saying what the App makes keeps that out of the form, and quoting the request leads to the right type. */
const formSchema = z.strictObject({
  app: words(40),
  makes: words(80),
  from: z.array(z.strictObject({ quote: words(100), ...inputSchema.shape })).max(8),
});

const form = (app: string, makes: string, ...from: [string, string, Input["type"]][]): object => ({
  app,
  makes,
  from: from.map(([quote, label, type]) => ({ quote, label, type })),
});

export const FORM: Question<z.output<typeof formSchema>> = {
  progress: "Choosing the form’s fields",
  instruction: `Name the App, and say what it makes and from what: each thing that its user fills in. ${TYPE_LIST}`,
  examples: [
    [
      "Summarize a pasted contract as a table of clause and risk.",
      form("Contract Summary", "clause, risk", ["a pasted contract", "Contract", "pasted text"]),
    ],
    [
      "Write a job ad. Inputs: a job title, the level, junior or senior, the period, the pay, and if it is remote.",
      form(
        "Job Ad Writer",
        "a job ad",
        ["a job title", "Job title", "short text"],
        ["the level, junior or senior", "Level", "dropdown"],
        ["the period", "Period", "date range"],
        ["the pay", "Pay", "number"],
        ["if it is remote", "Remote", "yes or no"],
      ),
    ],
    [
      "Take a sheet of stock with name and count columns, and drop rows under a limit that I enter.",
      form("Stock Filter", "fewer rows", ["a sheet of stock", "Stock", "csv file"], ["a limit", "Limit", "number"]),
    ],
    [
      "Suggest slogans for a brand, then write a jingle of 50 words. My boss approves it.",
      form("Jingle Maker", "slogans, a jingle", ["a brand", "Brand", "short text"]),
    ],
  ],
  answer: formSchema,
};

export const INPUT: Question<Input> = {
  progress: "Choosing the field",
  instruction: `Give the field that is added to a form a label and a type. ${TYPE_LIST}`,
  examples: [
    ["Let me pick the size from a list.", { label: "Size", type: "dropdown" }],
    ["Also ask how many guests come.", { label: "Guests", type: "number" }],
    ["Add a checkbox for gift wrap.", { label: "Gift wrap", type: "yes or no" }],
    ["New field: author", { label: "Author", type: "short text" }],
    ["Add a select box for the color.", { label: "Color", type: "dropdown" }],
    ["Add a text area for my old letter.", { label: "Old letter", type: "pasted text" }],
  ],
  answer: inputSchema,
};

const OPTIONS: Question<{ options: string[] }> = {
  progress: "Choosing the options",
  instruction: "List the options of a form's field. If the request names none, suggest a few.",
  examples: [
    ["Write a job ad from a title and the level (junior or senior).\nField: Level", { options: ["Junior", "Senior"] }],
    ["Add a dropdown for the size.\nField: Size", { options: ["Small", "Medium", "Large"] }],
  ],
  answer: z.strictObject({ options: z.array(words(40)).min(2).max(12) }),
};

export async function optionsFor(
  ask: Ask,
  request: string,
  label: string,
): Promise<{ label: string; value: string }[]> {
  const options = choicesFor(label, request) ?? (await ask(OPTIONS, `${request}\nField: ${label}`)).options;
  return distinct(options, (option) => option).map((option) => ({ label: option, value: option }));
}

export async function fieldFor(ask: Ask, request: string, input: Input, takenIds: string[]): Promise<WrittenField> {
  const isChoice = input.type === "short text" && choicesFor(input.label, request) !== undefined;
  const kind = FIELD_TYPES[isChoice ? "dropdown" : input.type];
  const common = { id: deriveId(input.label, takenIds, "field"), label: input.label.trim() };
  return kind.type === "select" || kind.type === "multiselect"
    ? { ...common, type: kind.type, options: await optionsFor(ask, request, input.label) }
    : { ...common, ...kind };
}

/** How a goal is given a field's answer. A file reaches it by a port instead. */
export function fieldLine(field: WrittenField): string {
  const { id, type } = field;
  const value = fieldKindOf(field).holds === "range" ? `{{${id}.from}} to {{${id}.to}}` : `{{${id}}}`;
  return `${asText(fieldName(field))}:${type === "textarea" ? "\n" : " "}${value}`;
}

export function goalWith(task: string, fields: WrittenField[]): string {
  const lines = fields.filter(({ type }) => type !== "file").map(fieldLine);
  return [asText(task.trim()), lines.join("\n")].filter(Boolean).join("\n\n");
}

/** So that a template reads no tag in it. */
export function asText(text: string): string {
  return text.replace(/\\*\{\{/g, "\\{{");
}

/** A small model repeats itself. */
export function distinct<T>(items: T[], nameOf: (item: T) => string): T[] {
  const names = items.map((item) => nameOf(item).trim().toLowerCase());
  return items.filter((_, index) => names[index] && names.indexOf(names[index]) === index);
}
