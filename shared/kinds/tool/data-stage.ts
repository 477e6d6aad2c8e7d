import type { DataType } from "../../app/data-type.ts";
import type { Stage, StageOf } from "../../app/stage.ts";
import type { Port } from "../../app/stage-base.ts";
import type { JsonObject } from "../../json.ts";
import { conditionReferences } from "../../language/condition.ts";
import type { Reference } from "../../language/reference.ts";
import { soleReference, templateReferences } from "../../language/template.ts";
import type { Result } from "../../result.ts";
import type { Columns } from "../../table/operations/operation.ts";
import { dataToolOf } from "./data-tools.ts";

type TypeOfPort = (port: Port) => DataType | undefined;

/** What a data tool's own schema describes: every argument but those that name its tables. */
export function ownArguments(stage: StageOf<"tool">): JsonObject {
  const tables: readonly string[] = dataToolOf(stage)?.tables ?? [];
  return Object.fromEntries(Object.entries(stage.arguments).filter(([key]) => !tables.includes(key)));
}

/** For each table that the stage works on, the port that its argument names, or else the next port with a table. */
export function tablePorts(stage: Stage, typeOf: TypeOfPort): (Port | undefined)[] {
  if (stage.stage_type !== "tool") return [];
  const given = (dataToolOf(stage)?.tables ?? []).map((key) => stage.arguments[key]);
  const tables = stage.artifact_inputs.filter((port) => (typeOf(port)?.format ?? "csv") === "csv");
  const named = given.map((template) => {
    const path = typeof template === "string" ? soleReference(template) : undefined;
    return tables.find(({ id }) => path?.join(".") === id);
  });
  const free = tables.filter((port) => !named.includes(port));
  return given.map((template, index) => (template === undefined ? free.shift() : named[index]));
}

/** The columns that a table tool makes of its ports' columns. Undefined where only a run can tell. */
export function derivedColumns(stage: Stage, typeOf: TypeOfPort): Columns {
  const operation = dataToolOf(stage)?.operation;
  if (!operation || stage.stage_type !== "tool") return undefined;
  const args = operation.arguments.safeParse(ownArguments(stage));
  if (!args.success) return undefined;
  const inputs = tablePorts(stage, typeOf).map((port) => nonEmpty(port && typeOf(port)?.columns));
  const made = operation.columns(args.data, inputs)?.filter(({ name }) => name !== "");
  // A clash of names is reported on the stage itself, and once is enough.
  return nonEmpty(made && [...new Map(made.map((column) => [column.name, column])).values()]);
}

function nonEmpty(columns: Columns): Columns {
  return columns?.length ? columns : undefined;
}

/** The paths that a table tool's arguments name, and those of them that are written into text. */
export function rowReferences(args: JsonObject): { all: string[][]; written: string[][] } {
  const pathsIn = (keys: string[], references: (source: string) => Result<Reference[]>): string[][] =>
    keys.flatMap((key) => {
      const found = typeof args[key] === "string" ? references(args[key]) : undefined;
      return found?.ok ? found.value.map(({ path }) => path) : [];
    });
  const written = pathsIn(["reason", "text"], templateReferences);
  return { all: [...pathsIn(["condition", "formula"], conditionReferences), ...written], written };
}
