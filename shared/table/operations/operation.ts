import type { z } from "zod";
import type { Column, ColumnType } from "../../app/data-type.ts";
import type { Scope } from "../../language/values.ts";
import { forEachInSteps, type Steps } from "../steps.ts";
import type { Table } from "../table.ts";
import type { TypedRows } from "./typed-table.ts";

/** Undefined when a table declares none, so that only a run can tell. */
export type Columns = Column[] | undefined;

/** A column that the arguments name. `side` is 1 for the second table of a join. */
export interface Need {
  column: string;
  side?: 1;
  asNumber?: boolean;
}

/** What a tool cannot do with the columns that its tables declare. */
export interface Conflict {
  code: string;
  /** Follows the stage's name. */
  message: string;
  /** It is mended by giving this column of that table another type. */
  retype?: { side: number; column: string; type: ColumnType };
}

interface RenameContext {
  /** Each table's columns, under their old names. */
  inputs: Columns[];
  /** The new wording of an allowed value of the first table. */
  renameValue(column: string, value: string): string;
}

/** What can be said of a tool from its arguments alone. Each argument has a default, so a draft always parses. */
export interface Settings<Arguments> {
  arguments: z.ZodType<Arguments>;
  /** What its author has yet to give, to follow "needs". */
  gap(args: Arguments): string | undefined;
  needs?(args: Arguments): Need[];
  conflicts?(args: Arguments, tables: { name: string; columns: Columns }[]): Conflict[];
  /** The arguments that name columns, once those of its tables have other names. */
  renamed?(
    args: Arguments,
    rename: (column: string, side?: number) => string,
    context: RenameContext,
  ): Partial<Arguments>;
  summary(args: Arguments): string;
}

interface OperationContext {
  /** The tables after the first. */
  others?: TypedRows[];
  scope: Scope;
}

/** Rows that are made as they are asked for, once. An undefined one was left out, and lets a caller pause. */
export interface RowStream {
  columns: string[];
  rows: Iterable<string[] | undefined>;
}

/** A pure function of tables. `columns` says of the declared columns what `stream` does to the real ones. */
export interface Operation<Arguments> extends Settings<Arguments> {
  columns(args: Arguments, inputs: Columns[]): Columns;
  /** Which table it may have to hold in memory, counted from 0. It only passes over any other. */
  holds?(args: Arguments): 0 | 1 | undefined;
  /** A small table can make a very large one. */
  multiplies?: boolean;
  /** It, and going through its rows, may throw a `TableFault`. */
  stream(args: Arguments, input: TypedRows, context: OperationContext): Steps<RowStream>;
}

/** The whole result, in memory. */
export function* runOperation<Arguments>(
  operation: Operation<Arguments>,
  args: Arguments,
  input: TypedRows,
  context: OperationContext,
): Steps<Table> {
  const made = yield* operation.stream(args, input, context);
  const rows: string[][] = [];
  yield* forEachInSteps(made.rows, (row) => row && rows.push(row));
  return { columns: made.columns, rows };
}

export function sameColumns(_args: unknown, [input]: Columns[]): Columns {
  return input;
}

/** In the place of the one of that name, or else last. */
export function withColumn(columns: Columns, column: Column): Columns {
  const at = columns?.findIndex(({ name }) => name === column.name) ?? -1;
  return columns && (at < 0 ? [...columns, column] : columns.with(at, column));
}

/** The column as it is declared, under another name. It is present, or the run would have failed. */
export function columnAs(columns: Columns, source: string, name: string): Column {
  const { required: _, ...declared } = columns?.find((column) => column.name === source) ?? { name };
  return { ...declared, name };
}

export function nameClash(names: readonly string[]): string | undefined {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  return repeated === undefined ? undefined : `another name for one of its two columns \`${repeated}\``;
}
