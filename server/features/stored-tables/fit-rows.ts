import type { Column } from "../../../shared/app/data-type.ts";
import { isRecord, own, stringifyJson } from "../../../shared/json.ts";
import { type Issue, ok, type Result, refused } from "../../../shared/result.ts";
import { spellStoredCell } from "../../../shared/stored-tables/stored-cell.ts";
import { TABLE_LIMITS } from "../../../shared/stored-tables/stored-table.ts";
import type { Notation } from "../../../shared/table/cell-value.ts";
import { foldName } from "../../../shared/table/column-names.ts";
import { hasTimeOfDay } from "../../../shared/table/date-cell.ts";
import { quote, quoteAll } from "../../../shared/table/issue-list.ts";
import { isFreeText, tidyKey } from "../../../shared/table/key-text.ts";
import { amountKeeper, unitOf } from "../../../shared/table/number-cell.ts";
import type { Spelling } from "../../../shared/table/spelling.ts";
import { forEachInSteps, mapLazily, type Steps } from "../../../shared/table/steps.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { StoredTable } from "./access.ts";
import { keyTypes, type RowKey, rowKey } from "./keys.ts";
import type { Cells } from "./tables.ts";

/** Rows to write, which can be gone through more than once. A `Table` is one. An undefined cell stays as it is. */
export interface GivenRows {
  columns: string[];
  rows: Iterable<readonly (string | undefined)[]>;
}

export interface FittedRow extends RowKey {
  cells: Cells;
}

/** What checking rows needs to know of a table. */
export type Layout = Pick<StoredTable, "id" | "columns" | "slots" | "key">;

/** Of `{ column: value }` objects. A column that a row leaves out stays as it is, and null empties it. */
export function rowsFromRecords(records: readonly unknown[]): GivenRows {
  const names = new Set<string>();
  const objects = records.map((record, at) => {
    if (!isRecord(record)) {
      throw rowsRefused([
        { path: `rows[${at}]`, message: `Row ${at + 1} is not an object such as { column: value }.` },
      ]);
    }
    // Past this, one of them is sure to be refused as no column of the table.
    for (const name of Object.keys(record)) if (names.size <= TABLE_LIMITS.columns * 4) names.add(name);
    return record;
  });
  const columns = [...names];
  return { columns, rows: mapLazily(objects, (record) => columns.map((name) => cellText(own(record, name)))) };
}

function cellText(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (value === null) return "";
  return typeof value === "object" ? stringifyJson(value) : String(value);
}

export function rowsRefused(issues: Issue[]): Refusal {
  const first = issues.slice(0, 3).map(({ message }) => message);
  const more = issues.length > first.length ? " There are more such problems." : "";
  return new Refusal("invalid", `${first.join(" ")}${more} Nothing was written.`, issues);
}

/** Whether a column's cells are stored as `tidyKey` gives them. */
export function isTextKey({ key }: Pick<Layout, "key">, column: Column): boolean {
  return key.includes(column.name) && isFreeText(column);
}

/** Puts one column's cells in standard spelling. A number keeps no unit, so those of one write may have only one. */
export function cellSpeller(
  table: Layout,
  column: Column,
  hasTimes: boolean,
  notation?: Notation,
): (cell: string) => Spelling {
  if (isTextKey(table, column)) return (cell) => spellStoredCell(tidyKey(cell), column);
  const keep = amountKeeper("Give the currency a column of its own");
  return (cell) => {
    const spelled = spellStoredCell(cell, column, notation, hasTimes);
    if (column.type !== "number" || typeof spelled !== "string") return spelled;
    const fault = keep({ digits: spelled, unit: spelled === cell ? "" : unitOf(cell) });
    return fault ? { fault } : spelled;
  };
}

export const EMPTY_KEY = "it is part of the key, so it cannot be empty";

const MOST_ISSUES = 100;

/** As in an artifact, ` Order No ` stands for `order_no`. */
export function placeOf(columns: Column[], name: string): number {
  const at = columns.findIndex((column) => column.name === name);
  return at >= 0 ? at : columns.findIndex((column) => foldName(column.name) === foldName(name));
}

/** A row that only repeats an earlier one is left out. Rows count from 1, unless `rowNumbers` says where they stand. */
export function* fitRows(table: Layout, given: GivenRows, rowNumbers?: readonly number[]): Steps<Result<FittedRow[]>> {
  const columns: { heading: string; slot?: string; spell?: (cell: string) => Spelling }[] = [];
  for (const [from, heading] of given.columns.entries()) {
    const at = placeOf(table.columns, heading);
    const [column, slot] = [table.columns[at], table.slots[at]];
    let hasTimes = false;
    if (column?.type === "date")
      yield* forEachInSteps(given.rows, (row) => {
        hasTimes ||= hasTimeOfDay(row[from] ?? "");
      });
    columns.push({ heading, slot, spell: column && cellSpeller(table, column, hasTimes) });
  }
  const known = quoteAll(table.columns.map(({ name }) => name));
  const types = keyTypes(table);
  const keySlots = slotsOf(table, table.key);
  const issues: Issue[] = [];
  const fitted = new Map<string, FittedRow & { number: number }>();

  yield* forEachInSteps(given.rows, (row, index) => {
    if (issues.length >= MOST_ISSUES) return;
    const number = rowNumbers?.[index] ?? index + 1;
    const before = issues.length;
    const refuse = (fault: string, column?: string): number =>
      issues.push({
        path: column === undefined ? `rows[${index}]` : `rows[${index}].${column}`,
        message: `Row ${number}${column === undefined ? "" : `, column ${quote(column)}`}: ${fault}.`,
      });
    if (row.reduce((size, cell) => size + (cell?.length ?? 0), 0) > TABLE_LIMITS.rowCharacters) {
      refuse(`it has more than ${TABLE_LIMITS.rowCharacters.toLocaleString("en")} characters, which is the limit`);
      return;
    }
    const cells: Cells = {};
    columns.forEach(({ heading, slot, spell }, from) => {
      const cell = row[from];
      if (cell === undefined) return;
      if (slot === undefined || !spell) refuse(`the table has no such column. It has: ${known}`, heading);
      else if (cells[slot] !== undefined) refuse("the row gives this column twice", heading);
      else {
        const spelled = spell(cell);
        if (typeof spelled !== "string") refuse(spelled.fault, heading);
        cells[slot] = typeof spelled === "string" ? spelled : cell;
      }
    });
    const keyCells = keySlots.map((slot) => cells[slot] ?? "");
    for (const [at, cell] of keyCells.entries()) if (cell.trim() === "") refuse(EMPTY_KEY, table.key[at]);
    if (issues.length > before) return;
    const { key, lookup } = rowKey(table.id, types, keyCells);
    const earlier = fitted.get(key);
    if (!earlier) fitted.set(key, { key, lookup, cells, number });
    else if (table.slots.some((slot) => cells[slot] !== earlier.cells[slot]))
      refuse(`it has the key of row ${earlier.number}, ${quoteAll(keyCells)}, with other cells. Keep one of the two`);
  });
  return issues.length > 0 ? refused(...issues.slice(0, MOST_ISSUES)) : ok([...fitted.values()]);
}

export function slotsOf({ columns, slots }: Layout, names: readonly string[]): string[] {
  return names.map((name) => slots[columns.findIndex((column) => column.name === name)] ?? "");
}
