import { z } from "zod";
import { COLUMN_TYPES, type Column, type DataType } from "../../../app/data-type.ts";
import type { Field } from "../../../app/field.ts";
import { didYouMean, nearestName } from "../../../app/nearest-name.ts";
import type { Port, StageOf } from "../../../app/stage.ts";
import { error, type Finding } from "../../../app/validation/finding.ts";
import type { Json } from "../../../json.ts";
import { soleReference } from "../../../language/template.ts";
import { foldName } from "../../../table/column-names.ts";
import type { Settings } from "../../../table/operations/operation.ts";

/** A stage, and all that its templates can name. */
export interface Surroundings {
  stage: StageOf<"tool">;
  typeOf: (port: Port) => DataType | undefined;
  fields: readonly Field[];
}

/** A data tool that turns JSON, XML or a page into a table or JSON. */
export interface Conversion<Arguments> extends Settings<Arguments> {
  /** The arguments that hold templates. The others are paths, selectors and names. */
  templates: readonly string[];
  /** Of its result, with what its artifact declares. Undefined where that declaration is all that is known. */
  type(args: Arguments, around: Surroundings): DataType | undefined;
  /** `name` is what messages call the stage. */
  findings(args: Arguments, around: Surroundings, name: string): Iterable<Finding>;
}

/** What a column that is picked has, beside where its cells come from. */
export const pickedColumnShape = {
  as: z.string().default("").describe("The column's name."),
  type: z.enum(COLUMN_TYPES).optional(),
};

export function declaredColumns({ artifact_defs: [artifact] }: StageOf<"tool">): Column[] {
  return artifact?.columns ?? [];
}

/** The columns that a tool makes, each as the artifact declares it where it does. */
export function tableType(made: Column[], declared: Column[]): DataType {
  const names = new Set(made.map(({ name }) => name));
  const laid = made.map(
    (column) =>
      declared.find(({ name }) => name === column.name) ??
      declared.find(({ name }) => !names.has(name) && foldName(name) === foldName(column.name)) ??
      column,
  );
  const columns = [...laid, ...declared].filter(({ name }) => name !== "");
  return { format: "csv", columns: [...new Map(columns.map((column) => [column.name, column])).values()] };
}

/** Columns that the artifact declares, and that are not among those picked. */
export function* unpickedFindings(picked: string[], stage: StageOf<"tool">, name: string): Iterable<Finding> {
  for (const { name: column, required = true } of declaredColumns(stage)) {
    if (!required || picked.some((each) => foldName(each) === foldName(column))) continue;
    const hint = didYouMean(nearestName(column, picked));
    yield error(
      "missing_column",
      ["arguments"],
      `${name} declares the column \`${column}\`, but picks none of that name.${hint}`,
    );
  }
}

/** The template that gives a stage its document: the one written, or else its item or its first port. */
export function documentTemplate(given: Json, { for_each, artifact_inputs: [first] }: StageOf<"tool">): Json {
  const port = for_each?.over ?? first?.id;
  return given === "" && port !== undefined ? `{{${port}}}` : given;
}

/** The port that a template is, whole. Under `for_each`, `item` is the port that is gone over. */
export function portNamed(template: Json, stage: StageOf<"tool">): Port | undefined {
  const [head, ...rest] = (typeof template === "string" && soleReference(template)) || [];
  const id = head === "item" ? stage.for_each?.over : head;
  return rest.length === 0 ? stage.artifact_inputs.find((port) => port.id === id) : undefined;
}

/** `noun` is the document, as in "a page". */
export function* documentFindings(given: Json, around: Surroundings, name: string, noun: string): Iterable<Finding> {
  const { stage, typeOf } = around;
  const template = documentTemplate(given, stage);
  if (template === "") {
    const message = `${name} needs ${noun}. Connect a file or an HTTP request to it.`;
    return yield error("missing_argument", ["artifact_inputs"], message);
  }
  const port = portNamed(template, stage);
  const type = port && typeOf(port);
  if (!port || !type) return;
  if (type.format === "csv" || type.format === "image") {
    const message = `${name} needs ${noun}, but \`${port.id}\` is ${type.format === "csv" ? "a table" : "an image"}.`;
    yield error("format_mismatch", ["arguments"], message);
  } else if (type.multiple && (stage.for_each?.over !== port.id || (stage.for_each.batch_size ?? 1) > 1)) {
    const message = `${name} reads one file at a time, but \`${port.id}\` is many. Run it once for each of them.`;
    yield error("format_mismatch", ["for_each"], message);
  }
}
