import { type ColumnReading, readCell, readColumn } from "../../../shared/table/cell-value.ts";
import { missingCents } from "../../../shared/table/cents.ts";
import { type Amount, compareAmounts, type DecimalMark, readAmount } from "../../../shared/table/number-cell.ts";
import { forEachInSteps, type Steps } from "../../../shared/table/steps.ts";
import type { ColumnLook } from "./column-looks.ts";
import { asViewed } from "./sort-rows.ts";

/** Both ends are included, and an empty one is open. They are as typed: amounts, or days like `2027-03-15`. */
export interface Range {
  reading: ColumnReading;
  from: string;
  to: string;
}

/** A cell must meet every part that is given. */
export interface ColumnFilter {
  contains?: string;
  choices?: string[];
  range?: Range;
}

export interface RowFilter {
  /** Text that some cell of the row must hold. */
  search: string;
  /** By the column's index. */
  columns: ReadonlyMap<number, ColumnFilter>;
}

export const NO_FILTER: RowFilter = { search: "", columns: new Map() };

export function isFiltering({ search, columns }: RowFilter): boolean {
  return search.trim() !== "" || columns.size > 0;
}

/** A column whose filter lets everything through is left out. */
export function withColumnFilter(filter: RowFilter, column: number, chosen: ColumnFilter): RowFilter {
  const columns = new Map(filter.columns);
  if (cellTests(chosen).length > 0) columns.set(column, chosen);
  else columns.delete(column);
  return { ...filter, columns };
}

/** The Latin letters that are a plain one with accents, by that letter. */
const ACCENTED = new Map([
  ["o", "ø"],
  ["l", "ł"],
  ["d", "đ"],
  ["i", "ı"],
]);
for (let code = 0xc0; code < 0x1f00; code = code === 0x24f ? 0x1e00 : code + 1) {
  const letter = String.fromCharCode(code);
  const plain = letter.normalize("NFD").charAt(0).toLowerCase();
  if (/[a-z]/.test(plain)) ACCENTED.set(plain, (ACCENTED.get(plain) ?? "") + letter);
}

/** Finds the text whatever its capitals and spacing. A plain letter finds its accented forms too, as in a browser. */
export function patternOf(text: string): RegExp | undefined {
  const signs = [...text.normalize("NFC").trim().replace(/\s+/g, " ")].map((sign) => {
    if (sign === " ") return String.raw`\s+`;
    const accented = ACCENTED.get(sign.toLowerCase());
    if (accented) return String.raw`[${sign}${accented}]\p{M}*`;
    const apart = sign.normalize("NFD");
    return apart === sign ? sign.replace(/[\\^$.*+?()[\]{}|]/, "\\$&") : `(?:${sign}|${apart})`;
  });
  return signs.length > 0 ? new RegExp(signs.join(""), "iu") : undefined;
}

/** One end of a range of amounts. Undefined for text that is no number. */
export function readBound(text: string, { decimal_mark }: ColumnReading): Amount | undefined {
  const amount = readAmount(text.trim(), decimal_mark);
  return amount && !("fault" in amount) ? amount : undefined;
}

type CellTest = (cell: string) => boolean;

function rangeTest({ reading, from, to }: Range): CellTest | undefined {
  if (reading.kind === "date") {
    if (!from && !to) return undefined;
    return (cell) => {
      const date = readCell(cell.trim(), reading, "date");
      if (date?.kind !== "date" || "fault" in date) return false;
      // A cell that names a month is within a range that touches it.
      const { day } = date;
      return day >= from.slice(0, day.length) && (!to || day <= to.slice(0, day.length));
    };
  }
  const [least, most] = [readBound(from, reading), readBound(to, reading)];
  if (!least && !most) return undefined;
  return (cell) => {
    const amount = readBound(cell, reading);
    if (!amount) return false;
    // Among percentages, someone who types 20 means 20%.
    const against = (bound: Amount): number =>
      compareAmounts(bound.unit === "%" ? amount : { ...amount, digits: amount.written }, bound);
    return (!least || against(least) >= 0) && (!most || against(most) <= 0);
  };
}

function cellTests({ contains = "", choices = [], range }: ColumnFilter): CellTest[] {
  const pattern = patternOf(contains);
  const chosen = new Set(choices);
  return [
    pattern && ((cell: string) => pattern.test(cell)),
    chosen.size > 0 ? (cell: string) => chosen.has(cell.trim()) : undefined,
    range && rangeTest(range),
  ].filter((test) => test !== undefined);
}

/** Whether a row's cells pass the filter. */
export function rowTest({ search, columns }: RowFilter, looks: ColumnLook[]): (cells: string[]) => boolean {
  const tests = [...columns].flatMap(([column, filter]) => cellTests(filter).map((test) => ({ column, test })));
  const pattern = patternOf(search);
  // The grid draws 12.5 as 12.50, and what is on screen must be found.
  const wantsCents = /[0.,]\s*$/.test(search);
  const holds = (cell: string, column: number): boolean =>
    !pattern || pattern.test(wantsCents && looks[column]?.hasCents ? cell + missingCents(cell) : cell);
  return (cells) => (!pattern || cells.some(holds)) && tests.every(({ column, test }) => test(cells[column] ?? ""));
}

export function* filterRows(rows: number[], passes: ((row: number) => boolean) | undefined): Steps<number[]> {
  if (!passes) return rows;
  const found: number[] = [];
  yield* forEachInSteps(rows, (row) => passes(row) && found.push(row));
  return found;
}

/** What a column holds, which decides how it can be filtered. */
export interface ColumnProfile {
  reading: ColumnReading;
  /** How many rows hold each text. */
  counts: Map<string, number>;
}

export function* profileColumn(cells: readonly string[], mark: DecimalMark | undefined): Steps<ColumnProfile> {
  const counts = new Map<string, number>();
  yield* forEachInSteps(cells, (cell) => counts.set(cell.trim(), (counts.get(cell.trim()) ?? 0) + 1));
  return { counts, reading: asViewed(yield* readColumn([...counts.keys()], () => mark)) };
}
