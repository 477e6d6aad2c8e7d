import type { Column } from "../../../shared/app/data-type.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { type AnswerForm, ANY_VALUE } from "../../agent/index.ts";
import { columnRule, describeShape, label } from "./instructions.ts";
import { rowSchemaOf } from "./last-repair.ts";

/** How a model without native tools is asked for the artifact that its final reply stands for. A table comes as JSON. */
export function answerFormOf(def: ArtifactDef, rules: string, isOneRow = false): AnswerForm {
  const { format, columns = [], title, description } = def;
  const system = title || description ? `${rules}\n\nYour answer is saved as ${label(def)}.` : rules;
  if (format === "json") return asking(system, describeShape(def), def.schema ?? ANY_VALUE);
  if (format !== "csv" || columns.length === 0) return { system, shape: describeShape(def) };
  const row = rowSchemaOf(columns);
  if (!isOneRow) {
    const shape = `a JSON list with an object for each row, ${describeKeys(columns)}`;
    return asking(system, shape, { type: "array", items: row });
  }
  const form = asking(system, `a JSON object ${describeKeys(columns)}`, row);
  const choices = columns.flatMap(({ name, options }) =>
    options?.length ? `Which ${name} fits best: ${options.join(", ")}?` : [],
  );
  return choices.length === columns.length ? { ...form, question: `${choices.join(" ")} Reply with JSON.` } : form;
}

function asking(system: string, shape: string, schema: AnswerForm["schema"]): AnswerForm {
  return { system, shape, schema, question: `Reply with only ${shape}` };
}

function describeKeys(columns: Column[]): string {
  const keys = columns.map(({ name }) => JSON.stringify(name)).join(", ");
  return [`with the keys ${keys}.`, ...columns.flatMap(columnRule)].join(" ");
}
