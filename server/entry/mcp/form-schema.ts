import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { type Field, type FileField, fieldName, isBlank } from "../../../shared/app/field.ts";
import { mustBeTicked, needsAnswer } from "../../../shared/fields/boolean.ts";
import type { FieldOption } from "../../../shared/fields/choice.ts";

const DATE = { type: "string", format: "date" };

/** A form as a tool's arguments. It keeps to the keywords that model providers all take. */
export function formSchema(fields: readonly Field[]): Tool["inputSchema"] {
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.id, fieldSchema(field)])),
    required: fields.filter(mustBeGiven).map(({ id }) => id),
    additionalProperties: false,
  };
}

function mustBeGiven(field: Field): boolean {
  if (field.type === "boolean" && field.must_be_ticked) return !field.show_if && !field.default;
  const hasDefault = "dynamic_default" in field || ("default" in field && !isBlank(field.default));
  return field.required === true && !field.show_if && !hasDefault;
}

function fieldSchema(field: Field): object {
  const description = [
    fieldName(field),
    field.description,
    field.placeholder && `For example: ${field.placeholder}`,
    field.show_if && `${needsAnswer(field) ? "Required" : "Used only"} when ${field.show_if}`,
    // In words, since not every provider takes a boolean `enum`, and a model would fill that in unasked.
    mustBeTicked(field) && "A run starts only if this is true. Send true only when the user has said so",
    "dynamic_default" in field && `By default: ${field.dynamic_default}`,
    "options" in field && describeOptions(field.options),
    field.type === "file" && describeFile(field),
  ];
  return {
    ...valueSchema(field),
    description: description.filter(Boolean).join("\n"),
    default: "default" in field && !("dynamic_default" in field) ? field.default : undefined,
  };
}

function valueSchema(field: Field): object {
  switch (field.type) {
    case "text":
    case "textarea":
      return { type: "string" };
    case "number":
    case "slider":
      return { type: "number", minimum: field.min, maximum: field.max };
    case "select":
    case "radio":
      return choiceSchema(field.options);
    case "multiselect":
      return { type: "array", items: choiceSchema(field.options) };
    case "boolean":
      return { type: "boolean" };
    case "date":
      return DATE;
    case "daterange":
      return { type: "object", properties: { from: DATE, to: DATE }, required: ["from", "to"] };
    case "file":
      return field.multiple ? { type: "array", items: FILE } : FILE;
  }
}

const FILE = {
  type: "object",
  properties: {
    name: { type: "string", description: "With its extension, like leads.csv" },
    text: { type: "string", description: "The content of a text file" },
    base64: { type: "string", description: "The content of any other file" },
    upload_id: { type: "string", description: "In place of the rest: a file sent to POST /api/files" },
  },
};

function choiceSchema(options: FieldOption[]): object {
  return { type: "string", enum: options.map(({ value }) => value) };
}

function describeOptions(options: FieldOption[]): string {
  return options.flatMap(({ label, value }) => (label === value ? [] : `${value} means ${label}`)).join("; ");
}

function describeFile({ format = "file", columns = [] }: FileField): string {
  const named = columns.length > 0 ? `, with the columns ${columns.map(({ name }) => name).join(", ")}` : "";
  return format === "file" ? "A file" : `A file that is read as ${format}${named}`;
}
