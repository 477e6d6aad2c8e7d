// What these functions give is stored with each row. To change it takes a migration that works it out again.
import { createHash } from "node:crypto";
import Big from "big.js";
import type { ColumnType } from "../../../shared/app/data-type.ts";
import { isJsonNumber } from "../../../shared/json.ts";
import type { TableShape } from "../../../shared/stored-tables/stored-table.ts";
import { type CellValue, readCell } from "../../../shared/table/cell-value.ts";
import { type DateValue, instantOf, isMonth } from "../../../shared/table/date-cell.ts";

export interface RowKey {
  /** The same for two rows just when their key cells are the same values. */
  key: string;
  /**
   * The same for all keys that `==` could take for one value, such as the texts `42`, `042` and `$42.00`, and for a few
   * more. So a condition finds its candidates by index, and keeps its meaning.
   */
  lookup: number;
}

/** An index takes entries of up to 2,700 bytes. */
const LONGEST_PLAIN_KEY = 200;

export function keyTypes({ columns, key }: TableShape): ColumnType[] {
  return key.map((name) => columns.find((column) => column.name === name)?.type ?? "string");
}

/** `cells` are those of the key's columns, in its order and in standard spelling. */
export function rowKey(tableId: string, types: ColumnType[], cells: string[]): RowKey {
  const plain = JSON.stringify(cells.map((cell, at) => (types[at] === "date" ? momentOf(cell) : cell)));
  return {
    key: plain.length > LONGEST_PLAIN_KEY ? createHash("sha256").update(plain).digest("base64") : plain,
    lookup: lookupOf(tableId, cells.map(likenessOf)),
  };
}

export function lookupOf(tableId: string, likenesses: string[]): number {
  return createHash("sha256")
    .update(JSON.stringify([tableId, ...likenesses]))
    .digest()
    .readIntBE(0, 6);
}

function valueIn(text: string): CellValue | undefined {
  const value = readCell(text.trim(), { decimal_mark: "point", date_order: "day_first" });
  return value && !("fault" in value) ? value : undefined;
}

/** One moment is one key, whichever zone it is written in. With no zone it counts as UTC. */
function momentOf(cell: string): string {
  const date = valueIn(cell);
  if (date?.kind !== "date") return cell;
  const [time = "", fraction] = date.time.split(".");
  return `${instantOf({ ...date, time }, true) / 1000}${fraction ? `+.${fraction}` : ""}`;
}

/** It leaves out all that a column's notation decides: where the decimal mark stands, and which number is the day. */
function likenessOf(cell: string): string {
  const value = valueIn(cell);
  if (!value) return `text ${cell}`;
  if (value.kind === "amount") return `amount ${new Big(value.digits).c.join("")}`;
  return value.kind === "time" ? `time ${value.seconds}` : dayLikeness(value.day);
}

function dayLikeness(day: string): string {
  const [year, ...rest] = day.split("-");
  return `date ${year} ${rest.sort().join(" ")}`;
}

/** The likenesses of all the key cells that can equal a value. Undefined where they are too many to list. */
export function likenessesEqualTo(value: unknown): string[] | undefined {
  // No key cell is empty, but "is empty" holds for false.
  if (value === null || value === undefined) return [likenessOf("false")];
  if (typeof value !== "string" && typeof value !== "boolean" && !isJsonNumber(value)) return undefined;
  const read = valueIn(String(value));
  if (read?.kind !== "date") return isJsonNumber(value) && !read ? undefined : [likenessOf(String(value))];
  return isMonth(read) ? undefined : daysAround(read).flatMap((day) => [day, day.slice(0, 7)].map(dayLikeness));
}

/** In another zone, a moment may fall on another day. */
function daysAround({ day, zone }: DateValue): string[] {
  if (!zone) return [day];
  return [-2, -1, 0, 1, 2].map((days) => new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10));
}
