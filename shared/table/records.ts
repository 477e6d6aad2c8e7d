import type { Column, ColumnType } from "../app/data-type.ts";
import { isRecord, stringifyJson } from "../json.ts";
import { type Result, refused } from "../result.ts";
import { checkTableInSteps } from "./check-table.ts";
import { wholeIssue } from "./issue-list.ts";
import { forEachInSteps, mapInSteps, type Steps } from "./steps.ts";
import type { Table } from "./table.ts";

type Cell = string | number | boolean | null;

function cellValue(cell: string, type: ColumnType = "string"): Cell {
  if (type === "string") return cell;
  if (cell === "") return null;
  if (type === "number") return Number(cell);
  return type === "boolean" ? cell === "true" : cell;
}

function typesOf(columns: string[], declared: readonly Column[]): (ColumnType | undefined)[] {
  return columns.map((name) => declared.find((column) => column.name === name)?.type);
}

/** The rows of a checked table as a script sees them. */
export function tableToRecords({ columns, rows }: Table, declared: readonly Column[] = []): Record<string, Cell>[] {
  return rows.map(recordReader(columns, declared));
}

export function recordReader(
  columns: string[],
  declared: readonly Column[] = [],
): (row: string[]) => Record<string, Cell> {
  const types = typesOf(columns, declared);
  // Copying a blank row makes every key an own property, even `__proto__`, and is far quicker than fromEntries.
  const blank: Record<string, Cell> = Object.fromEntries(columns.map((name) => [name, null]));
  return (row) => {
    const record = { ...blank };
    columns.forEach((name, at) => {
      record[name] = cellValue(row[at] ?? "", types[at]);
    });
    return record;
  };
}

function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? stringifyJson(value) : String(value);
}

/** Columns come in the order first seen. With no rows to show them, they are the declared ones. */
export function* tableFromRecords(values: readonly unknown[], declared: readonly Column[] = []): Steps<Result<Table>> {
  if (!values.every(isRecord)) {
    const row = values.findIndex((value) => !isRecord(value)) + 1;
    return refused(wholeIssue(`Row ${row} is not an object. Give each row as { column: value }.`));
  }
  const names = new Set(values.length === 0 ? declared.map((column) => column.name) : []);
  let given = 0;
  yield* forEachInSteps(values, (record) => {
    const keys = Object.keys(record);
    for (const name of keys) names.add(name);
    given += keys.length;
  });
  // Rows keyed by their data, such as `{ [customer]: total }`, make a table that grows with the square of their count.
  if (names.size * values.length > Math.max(given * 20, 1_000_000)) {
    return refused(wholeIssue(`The rows have ${names.size} different keys between them. Give each row the same keys.`));
  }
  if (names.size === 0 && values.length > 0) return refused(wholeIssue("The rows have no columns."));

  const columns = [...names];
  const rows = yield* mapInSteps(values, (record) =>
    columns.map((name) => (Object.hasOwn(record, name) ? cellText(record[name]) : "")),
  );
  return yield* checkTableInSteps({ columns, rows }, declared);
}

const WHOLE_NUMBER = /^(0|[1-9]\d*)$/;

/**
 * Gives back what a table loses as a list of JavaScript objects: its header when no row is left, and the place of
 * headings such as `2026`, which objects list first. `source` is the header that the rows went in with.
 */
export function restoreHeader(table: Table, source: readonly string[]): Table {
  if (table.columns.length === 0) return { columns: [...source], rows: [] };
  const moved = source.filter((name) => WHOLE_NUMBER.test(name) && table.columns.includes(name));
  if (moved.length === 0) return table;

  const columns = table.columns.filter((name) => !moved.includes(name));
  for (const name of moved) {
    const follows = source.slice(0, source.indexOf(name)).findLast((earlier) => columns.includes(earlier));
    columns.splice(follows === undefined ? 0 : columns.indexOf(follows) + 1, 0, name);
  }
  const places = columns.map((name) => table.columns.indexOf(name));
  return { columns, rows: table.rows.map((row) => places.map((place) => row[place] ?? "")) };
}
