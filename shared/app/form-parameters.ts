import { mustBeTicked, needsAnswer } from "../fields/boolean.ts";
import type { FieldOption } from "../fields/choice.ts";
import { type JsonObject, stringifyJson } from "../json.ts";
import { type Field, type FileField, fieldName, fixedDefault } from "./field.ts";

const DATE = { type: "string", format: "date" };

type FormSchema = {
  type: "object";
  properties: Record<string, object>;
  required: string[];
  additionalProperties: false;
};

/**
 * A form as a tool's arguments. It keeps to the keywords that model providers all take. `file` is the schema of one
 * file, which each kind of caller hands over in its own way.
 */
export function formParameters(fields: readonly Field[], file: JsonObject): FormSchema {
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.id, fieldSchema(field, file)])),
    required: fields.filter(mustBeGiven).map(({ id }) => id),
    additionalProperties: false,
  };
}

function mustBeGiven(field: Field): boolean {
  if (field.type === "boolean" && field.must_be_ticked) return !field.show_if && !field.default;
  const hasDefault = "dynamic_default" in field || fixedDefault(field) !== undefined;
  return field.required === true && !field.show_if && !hasDefault;
}

function fieldSchema(field: Field, file: JsonObject): object {
  const description = [
    fieldName(field),
    field.description,
    field.placeholder && `For example: ${field.placeholder}`,
    field.show_if && `${needsAnswer(field) ? "Required" : "Used only"} when ${field.show_if}`,
    // In words, since not every provider takes a boolean `enum`, and a model would fill that in unasked.
    mustBeTicked(field) && "A run starts only if this is true. Send true only when the user has said so",
    "dynamic_default" in field && `By default: ${field.dynamic_default}`,
    "options" in field && describeOptions(field.options),
    field.type === "json" && describeJson(field.schema),
    field.type === "file" && describeFile(field),
    field.type === "file" && !field.multiple && file.description,
  ];
  return {
    ...valueSchema(field, file),
    description: description.filter(Boolean).join("\n"),
    default: "default" in field && !("dynamic_default" in field) ? field.default : undefined,
  };
}

function valueSchema(field: Field, file: JsonObject): object {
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
    case "json": {
      const { $schema: _dialect, $id: _id, ...schema } = field.schema ?? {};
      return hasReferences(schema) ? {} : schema;
    }
    case "file":
      return field.multiple ? { type: "array", items: file } : file;
  }
}

/** Inside the tool's own schema, a `$ref` would point to the wrong place. */
function hasReferences(schema: JsonObject | undefined): boolean {
  return stringifyJson(schema ?? {}).includes('"$ref":');
}

function describeJson(schema: JsonObject | undefined): string {
  const fitting = hasReferences(schema) ? ` It must fit this JSON Schema: ${stringifyJson(schema)}` : "";
  return `Send the JSON value itself, not text that holds it.${fitting}`;
}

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

/** The words of a name that every model protocol takes in a tool's name. Some names have none. */
export function toolNameWords(name: string): string[] {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.slice(0, 32).match(/[a-z0-9]+/g) ?? [];
}
