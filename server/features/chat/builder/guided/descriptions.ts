import type { AppDefinition } from "../../../../../shared/app/definition.ts";
import { type Field, type FieldType, fieldName } from "../../../../../shared/app/field.ts";
import { type ArtifactDef, STAGE_DEFAULTS, type Stage } from "../../../../../shared/app/stage.ts";
import { isRecord, stringifyJson } from "../../../../../shared/json.ts";
import { kindOf } from "../../../../../shared/kinds/registry.ts";
import type { RunRow } from "../../../../kernel/index.ts";
import { stageName } from "./changes.ts";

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
  file: "file",
};

const LONGEST = { part: 400, app: 3000 };

/** Names and goals are the user's and the model's words, and must not be read as Markdown. */
export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line.replace(/\s+/g, " ").replace(/[\\`*_[\]<>~#]/g, "\\$&")}`).join("\n");
}

/** For the user. It is read from the App itself, so it claims nothing that the App does not do. */
export function describeApp({ input_schema, stages }: AppDefinition): string[] {
  return [
    ...(input_schema.length > 0 ? ["The form asks for:", bullets(input_schema.map(describeField))] : []),
    stages.length > 1 ? "The stages are:" : "The one stage is:",
    bullets(stages.map((stage) => describeStage(stage, (goal) => goal.split("\n\n")[0] ?? ""))),
  ];
}

export function describeForModel({ name, input_schema, stages }: AppDefinition): string {
  const fields = input_schema.map((field) => `- ${describeField(field)}, ${field.required ? "required" : "optional"}`);
  const lines = stages.map((stage) => {
    const seconds = (stage.timeout_ms ?? STAGE_DEFAULTS.timeout_ms) / 1000;
    const limits = kindOf(stage).waitsForPerson ? "" : ` Timeout: ${seconds} s. Retries: ${stage.retries ?? 0}.`;
    return `- ${describeStage(stage, (goal) => cut(goal, LONGEST.part))}${limits}`;
  });
  return cut([`App: ${name}`, "Fields:", ...fields, "Stages:", ...lines].join("\n"), LONGEST.app);
}

export function describeRun({ status, error, input }: RunRow): string {
  const failure = error ? [`Error, in ${error.stage_id ?? "the run"}: ${cut(error.message, 2 * LONGEST.part)}`] : [];
  return [`Status: ${status}`, `Input: ${cut(stringifyJson(input), LONGEST.part)}`, ...failure].join("\n");
}

function describeField(field: Field): string {
  const options = "options" in field ? ` ${field.options.map(({ label }) => label).join(", ")}` : "";
  const table = field.type === "file" && field.format === "csv" ? "CSV " : "";
  return `${fieldName(field)} (${table}${TYPE_WORDS[field.type]}${options})`;
}

function describeStage(stage: Stage, shown: (text: string) => string): string {
  const skills = stage.skills?.length ? ` Skills: ${stage.skills.join(", ")}.` : "";
  const results = stage.artifact_defs.map(describeResult).join("");
  return `${stageName(stage)}: ${kindOf(stage).describe(stage, shown)}${skills}${results}`;
}

function describeResult({ format, columns, schema }: ArtifactDef): string {
  const names =
    columns?.map(({ name }) => name) ?? (isRecord(schema?.properties) ? Object.keys(schema.properties) : []);
  return names.length > 0 ? ` It gives ${format === "csv" ? "a table" : "JSON"} with ${names.join(", ")}.` : "";
}

function cut(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}… [the rest is left out]` : text;
}
