import { z } from "zod";
import type { DataType, Format } from "../../app/data-type.ts";
import type { Field } from "../../app/field.ts";
import type { Port, Stage, StageOf } from "../../app/stage.ts";
import { chartSettings } from "../../chart/chart-data.ts";
import type { JsonObject } from "../../json.ts";
import { conditionReferences } from "../../language/condition.ts";
import type { Reference } from "../../language/syntax.ts";
import { soleReference, templateReferences } from "../../language/template.ts";
import type { Result } from "../../result.ts";
import { append } from "../../table/operations/append.ts";
import { compute } from "../../table/operations/compute.ts";
import { dedupe } from "../../table/operations/dedupe.ts";
import { filter } from "../../table/operations/filter.ts";
import { first } from "../../table/operations/first.ts";
import { flag } from "../../table/operations/flag.ts";
import { group } from "../../table/operations/group.ts";
import { join } from "../../table/operations/join.ts";
import { keepNew } from "../../table/operations/keep-new.ts";
import type { Columns, Operation, Settings } from "../../table/operations/operation.ts";
import { pick } from "../../table/operations/pick.ts";
import { pivot } from "../../table/operations/pivot.ts";
import { sort } from "../../table/operations/sort.ts";
import { split } from "../../table/operations/split.ts";
import type { Conversion } from "./conversions/conversion.ts";
import { CONVERSION_TOOLS, type ConversionName } from "./conversions/conversion-tools.ts";
import { type StoreTool, storeToolOf } from "./store/store-tools.ts";

/**
 * A tool that is a pure function of a stage's ports. In a tool stage it works on them where they are, so nothing is
 * journaled, and its result's type follows from theirs.
 */
export interface DataTool {
  name:
    | `table_${"filter" | "dedupe" | "sort" | "pick" | "compute" | "join" | "group" | "flag"}`
    | `table_${"append" | "first" | "pivot" | "split" | "keep_new"}`
    | "chart"
    | "write_text"
    | ConversionName;
  skill: "table" | "chart" | "text" | "convert-data";
  label: string;
  purpose: string;
  /** The arguments that name its tables. */
  tables: readonly ("table" | "with")[];
  /** It takes every other table that the stage has too, and each file of a field of many. */
  takesAll?: boolean;
  /** Its result also depends on what earlier runs of its stage have had, so it works only as a stage. */
  remembers?: boolean;
  produces: { id: string; format: Format };
  settings: Settings<unknown>;
  /** Present when it makes a table. */
  operation?: Operation<unknown>;
  /** Present when it works on JSON, XML or a page. */
  conversion?: Conversion<unknown>;
}

const textSchema = z.strictObject({ text: z.string().default("").describe("Markdown.") });

export const textSettings: Settings<z.output<typeof textSchema>> = {
  arguments: textSchema,
  gap: ({ text }) => (text.trim() ? undefined : "a text"),
  summary: ({ text }) => text,
};

function tableTool(
  name: DataTool["name"],
  label: string,
  purpose: string,
  operation: Operation<unknown>,
  id = "rows",
): DataTool {
  const tables = operation === join || operation === append ? (["table", "with"] as const) : (["table"] as const);
  return {
    name,
    skill: "table",
    label,
    purpose,
    tables,
    takesAll: operation === append,
    remembers: operation === keepNew,
    produces: { id, format: "csv" },
    settings: operation,
    operation,
  };
}

export const DATA_TOOLS: readonly DataTool[] = [
  tableTool("table_filter", "Filter rows", "Keeps the rows that meet a condition", filter),
  tableTool("table_dedupe", "Remove duplicates", "Keeps one of each set of like rows", dedupe),
  tableTool("table_keep_new", "Keep new rows", "Keeps the rows that no earlier run has had", keepNew),
  tableTool("table_sort", "Sort rows", "Puts rows in order", sort),
  tableTool("table_first", "First rows", "Keeps the first few rows, in all or of each group", first),
  tableTool("table_pick", "Pick columns", "Keeps, orders and renames columns", pick),
  tableTool("table_compute", "Add a column", "Works out a value for each row", compute),
  tableTool("table_split", "Split a column", "Cuts each cell into columns or rows", split),
  tableTool("table_append", "Append tables", "Puts tables under one another", append),
  tableTool("table_join", "Join tables", "Adds columns from a second table", join),
  tableTool("table_group", "Group and count", "Counts, sums, averages, lowest and highest by group", group, "groups"),
  tableTool("table_pivot", "Pivot", "Turns the values of a column into columns", pivot),
  tableTool("table_flag", "Flag rows", "Marks the rows that need a look", flag),
  {
    name: "chart",
    skill: "chart",
    label: "Chart",
    purpose: "Draws bars, lines or a pie",
    tables: ["table"],
    produces: { id: "chart", format: "image" },
    settings: chartSettings,
  },
  {
    name: "write_text",
    skill: "text",
    label: "Text",
    purpose: "Fills in a text, with no model",
    tables: [],
    produces: { id: "text", format: "markdown" },
    settings: textSettings,
  },
  ...CONVERSION_TOOLS,
];

export function findDataTool(name: string | undefined): DataTool | undefined {
  return DATA_TOOLS.find((tool) => tool.name === name);
}

export function dataToolOf(stage: Stage): DataTool | undefined {
  return stage.stage_type === "tool" ? findDataTool(stage.tool) : undefined;
}

/** The tools that the palette has a stage ready for. */
export type PresetName = DataTool["name"] | StoreTool["name"];

export function presetOf(stage: Stage): PresetName | undefined {
  return (dataToolOf(stage) ?? storeToolOf(stage))?.name;
}

export function keepsNewRows(stage: Stage): boolean {
  return dataToolOf(stage)?.remembers === true;
}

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
  const ports = given.map((template, index) => (template === undefined ? free.shift() : named[index]));
  if (!dataToolOf(stage)?.takesAll) return ports;
  const [only] = ports;
  const isEnough = only && typeOf(only)?.multiple && given[1] === undefined && !ports[1];
  return isEnough ? [only] : [...ports, ...free];
}

/** The type of what a data tool makes, for one item where it is repeated. Undefined where only a run can tell. */
export function derivedType(stage: Stage, typeOf: TypeOfPort, fields: readonly Field[]): DataType | undefined {
  const conversion = dataToolOf(stage)?.conversion;
  if (conversion && stage.stage_type === "tool") {
    const args = conversion.arguments.safeParse(stage.arguments);
    return args.success ? conversion.type(args.data, { stage, typeOf, fields }) : undefined;
  }
  const columns = derivedColumns(stage, typeOf);
  return columns && { format: "csv", columns };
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
  const written = pathsIn(["reason", "text", "count"], templateReferences);
  return { all: [...pathsIn(["condition", "formula"], conditionReferences), ...written], written };
}
