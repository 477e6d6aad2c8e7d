// The figures that a group of rows comes to, in Group and in Pivot.
import Big from "big.js";
import { z } from "zod";
import type { Column } from "../../app/data-type.ts";
import { type CellValue, type ColumnReading, readCell } from "../cell-value.ts";
import { compareDates, instantOf } from "../date-cell.ts";
import { quote } from "../issue-list.ts";
import { type Amount, amountKeeper, compareAmounts } from "../number-cell.ts";
import type { Steps } from "../steps.ts";
import { decimalsSchema } from "./compute.ts";
import { type Columns, columnAs, type Need } from "./operation.ts";
import { amountsIn, cellFault, columnIndex, decimalCell, readNamedColumn, type TypedRows } from "./typed-table.ts";

export const measureSchema = z.strictObject({
  kind: z
    .enum(["count", "sum", "mean", "min", "max", "distinct", "only"])
    .describe("`distinct` counts different cells. `only` is the one value that the rows have."),
  column: z.string().optional().describe("For all but count. Empty cells are left out."),
  decimals: decimalsSchema,
});
export type Measure = z.output<typeof measureSchema>;

export function measureName({ kind, column = "", as }: Measure & { as?: string }): string {
  return as?.trim() || (kind === "count" ? kind : kind === "only" ? column : `${kind}_${column}`);
}

export function measureNeeds({ kind, column = "" }: Measure): Need[] {
  return kind === "count" ? [] : [{ column, asNumber: kind === "sum" || kind === "mean" }];
}

export function renamedMeasure<M extends Measure>(measure: M, rename: (column: string) => string): M {
  return measure.column ? { ...measure, column: rename(measure.column) } : measure;
}

export function measureColumn({ kind, column = "" }: Measure, input: Columns, name: string): Column {
  if (kind === "only") return columnAs(input, column, name);
  if (kind !== "min" && kind !== "max") return { name, type: "number" };
  const { options: _, ...declared } = columnAs(input, column, name);
  return declared;
}

/** What one group's rows have come to so far. It is small, as there may be one for every row. */
export interface Tally {
  count: number;
  sum?: Big;
  best?: Reading;
  keep?: ReturnType<typeof amountKeeper>;
  /** Before there is a `keep`: the last amount that would not go with a percentage. */
  bare?: string;
  /** Tells its cells from those of other tallies. */
  id?: number;
}

export interface Figure {
  /** `index` counts rows from 0. A cell that it cannot use is a `TableFault`. */
  add(tally: Tally, row: string[], index: number): void;
  cellOf(tally: Tally): string;
}

export function newTally(): Tally {
  return { count: 0 };
}

export function* figureFor(measure: Measure, table: TypedRows): Steps<Figure> {
  switch (measure.kind) {
    case "count":
      return { add: (tally) => void tally.count++, cellOf: ({ count }) => String(count) };
    case "sum":
    case "mean":
      return yield* total(measure, table);
    case "min":
    case "max":
      return yield* extreme(measure, table);
    case "distinct":
      return distinct(measure, table);
    case "only":
      return only(measure, table);
  }
}

function unitClashIn(tally: Tally, amount: Amount): string | undefined {
  // Most amounts have no unit, and a keeper is several times the size of a tally.
  if (!tally.keep && amount.unit === "") {
    if (Math.abs(Number(amount.digits)) > 1) tally.bare = amount.digits;
    return undefined;
  }
  if (!tally.keep) {
    tally.keep = amountKeeper("Group by currency too");
    if (tally.bare) tally.keep({ digits: tally.bare, unit: "" });
  }
  return tally.keep(amount);
}

const ZERO = new Big(0);

function* total({ kind, column = "", decimals }: Measure, table: TypedRows): Steps<Figure> {
  const amountOf = yield* amountsIn(table, column);
  return {
    add(tally, row, index): void {
      const amount = amountOf(row, index);
      if (!amount) return;
      const clash = unitClashIn(tally, amount);
      if (clash) throw cellFault(index, column, clash);
      tally.count++;
      tally.sum = (tally.sum ?? ZERO).plus(amount.digits);
    },
    cellOf({ count, sum = ZERO }): string {
      if (kind === "sum") return decimalCell(sum, decimals);
      // Fifteen digits are what a number column can hold.
      return count === 0 ? "" : decimalCell(sum.div(count).prec(15), decimals);
    },
  };
}

function distinct({ column = "" }: Measure, table: TypedRows): Figure {
  const at = columnIndex(table, column);
  // One set for all groups takes far less memory than one for each.
  const seen = new Set<string>();
  return {
    add(tally, row): void {
      const cell = row[at]?.trim();
      if (!cell) return;
      const before = seen.size;
      tally.id ??= before;
      tally.count += seen.add(`${tally.id} ${cell}`).size - before;
    },
    cellOf: ({ count }) => String(count),
  };
}

function only({ column = "" }: Measure, table: TypedRows): Figure {
  const at = columnIndex(table, column);
  return {
    add(tally, row, index): void {
      const text = row[at]?.trim();
      if (!text) return;
      tally.best ??= { text };
      if (tally.best.text === text) return;
      const cause = `${quote(text)} belongs where ${quote(tally.best.text)} is already`;
      throw cellFault(index, column, `${cause}. Remove duplicates first, or choose another figure`);
    },
    cellOf: ({ best }) => best?.text ?? "",
  };
}

/** `value` is absent in a column of text. */
interface Reading {
  text: string;
  value?: CellValue;
}

function* extreme({ kind, column = "", decimals }: Measure, table: TypedRows): Steps<Figure> {
  const at = columnIndex(table, column);
  const notation = yield* readNamedColumn(table, column);
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sign = kind === "max" ? 1 : -1;
  return {
    add(tally, row, index): void {
      const text = row[at]?.trim();
      if (!text) return;
      const value = valueIn(text, notation);
      const fault = typeof value === "string" ? value : value?.kind === "amount" && unitClashIn(tally, value);
      if (fault || typeof value === "string") throw cellFault(index, column, `${fault}`);
      const { best } = tally;
      const order = best && (value && best.value ? compareValues(value, best.value) : compare(text, best.text));
      if (order === undefined || order * sign > 0) tally.best = { text, value };
    },
    cellOf: ({ best }) => (best ? spelled(best, decimals) : ""),
  };
}

const EXPECTED = { amount: "a number", date: "a date", time: "a time" };

/** A string says why the cell has no place in its column's order. Otherwise `n/a` could come out as the highest. */
function valueIn(text: string, notation: ColumnReading): CellValue | string | undefined {
  const read = readCell(text, notation, notation.kind);
  if (notation.kind === "text")
    return read && `${quote(text)} is ${EXPECTED[read.kind]}, but most of the column is text. Filter that out first`;
  if (read?.kind !== notation.kind) return `expected ${EXPECTED[notation.kind]}, got ${quote(text)}`;
  return "fault" in read ? read.fault : read;
}

function compareValues(a: CellValue, b: CellValue): number {
  if (a.kind === "amount" && b.kind === "amount") return compareAmounts(a, b);
  if (a.kind === "date" && b.kind === "date")
    return a.time && b.time ? compareDates(a, b) : instantOf(a, false) - instantOf(b, false);
  return a.kind === "time" && b.kind === "time" ? a.seconds - b.seconds : 0;
}

/** Taken from the cells that settled it, `1.234` or `03/04/2027` would read two ways. A code such as `00742` stays. */
function spelled({ text, value }: Reading, decimals: number | undefined): string {
  if (value?.kind === "date") return value.time ? `${value.day} ${value.time}${value.zone}` : value.day;
  return value?.kind === "amount" && !/^\d+$/.test(text) ? decimalCell(new Big(value.digits), decimals) : text;
}
