// What a cell means, whether or not its column is declared. Sorting, conditions, sums, the grid and exports all read
// cells here, so they agree.
import { type DateOrder, type DateValue, readDate, readTime, settleDateOrder, type TimeValue } from "./date-cell.ts";
import { type Amount, type DecimalMark, type MarkChoice, readAmount, settleDecimalMark } from "./number-cell.ts";
import type { Misread } from "./spelling.ts";
import { ROWS_A_STEP, type Steps } from "./steps.ts";
import type { RowSource } from "./table.ts";

export type CellValue = Amount | DateValue | TimeValue;
export type CellKind = CellValue["kind"];

/** How the cells that read two ways are meant. What is left open makes such a cell a fault. */
export interface Notation {
  decimal_mark?: MarkChoice;
  date_order?: DateOrder;
}

/** What scripts, models and reviewers write. */
export const STANDARD: Notation = { decimal_mark: "standard" };

export interface ColumnReading extends Notation {
  /** What at least half of its different cells are, so that any number of `n/a` leave a column of amounts one. */
  kind: CellKind | "text";
}

/** Undefined for text, and for an empty cell. `20270315` is an amount unless a date is `expected`. */
export function readCell(
  cell: string,
  { decimal_mark, date_order }: Notation,
  expected?: CellKind | "text",
): CellValue | Misread<CellKind> | undefined {
  const date = expected === "date" ? readDate(cell, date_order) : undefined;
  return date ?? readAmount(cell, decimal_mark) ?? readDate(cell, date_order) ?? readTime(cell);
}

export const SAMPLE_CELLS = 500;

export function kindOf(cells: Iterable<string>): ColumnReading["kind"] {
  const kinds = [...cells].map((cell) => readCell(cell, STANDARD)?.kind);
  const isMost = (kind: CellKind): boolean => kinds.filter((other) => other === kind).length * 2 >= (kinds.length || 1);
  return (["date", "amount", "time"] as const).find(isMost) ?? "text";
}

function agreed<Convention>(found: (Convention | "mixed" | undefined)[]): Convention | "mixed" | undefined {
  const [first, rival] = new Set(found.filter((each) => each !== undefined));
  return rival === undefined ? first : "mixed";
}

const AS_PROGRAMS_WRITE = /^-?\d+\.\d*[1-9]$|^[^.,]*$/;

/**
 * The decimal mark that the table's columns of amounts show in their first rows. A plain `3.5` shows none, since it
 * may have been worked out, or respelled from `3,50`.
 */
export function tableMark({ columns, rows }: RowSource): DecimalMark | undefined {
  const most = Math.min(SAMPLE_CELLS, Math.ceil((SAMPLE_CELLS * 20) / columns.length));
  const sample: string[][] = [];
  for (const row of rows) if (sample.push(row) >= most) break;
  const mark = agreed(
    columns.map((_, at) => {
      const cells = new Set(sample.flatMap((row) => row[at]?.trim() || []));
      return kindOf(cells) === "amount"
        ? settleDecimalMark([...cells].filter((cell) => !AS_PROGRAMS_WRITE.test(cell)))
        : undefined;
    }),
  );
  return mark === "mixed" ? undefined : mark;
}

/** No program writes a number so, and it is how much of Europe writes thousands. */
const ROUND_THOUSANDS = /(?<![\d.])[1-9]\d{0,2}\.\d\d0(?![\d.]| ?%)/;

/** The column's first different cells. */
function* sampleOf(cells: Iterable<string>): Steps<Set<string>> {
  const sample = new Set<string>();
  let seen = 0;
  for (const cell of cells) {
    if (cell.trim() && sample.add(cell.trim()).size >= SAMPLE_CELLS) break;
    if (++seen % ROWS_A_STEP === 0) yield;
  }
  return sample;
}

function* inParts<Found>(cells: Iterable<string>, look: (part: string[]) => Found): Steps<Found[]> {
  const found: Found[] = [];
  const part: string[] = [];
  for (const cell of cells) {
    if (part.push(cell.trim()) < ROWS_A_STEP) continue;
    found.push(look(part.splice(0)));
    yield;
  }
  return [...found, look(part)];
}

/**
 * A column's own cells settle its notation. Where they leave the decimal mark open, the table's `shown` one does.
 * It goes through the cells twice at most.
 */
export function* readColumn(cells: Iterable<string>, shown: () => DecimalMark | undefined): Steps<ColumnReading> {
  const kind = kindOf(yield* sampleOf(cells));
  const parts = kind === "date" || kind === "amount" ? yield* inParts(cells, (part) => cluesIn(part, kind)) : [];
  return readingFrom(kind, parts, shown);
}

/** What some of a column's cells show of its notation. */
export interface Clues {
  order?: DateOrder | "mixed";
  mark?: DecimalMark | "mixed";
  isComputed?: boolean;
  hasRoundThousands?: boolean;
}

export function cluesIn(part: string[], kind: "date" | "amount"): Clues {
  if (kind === "date") return { order: settleDateOrder(part) };
  return {
    mark: settleDecimalMark(part),
    isComputed: part.every((cell) => AS_PROGRAMS_WRITE.test(cell)),
    hasRoundThousands: part.some((cell) => ROUND_THOUSANDS.test(cell)),
  };
}

export function readingFrom(
  kind: ColumnReading["kind"],
  parts: Clues[],
  shown: () => DecimalMark | undefined,
): ColumnReading {
  if (kind === "date") {
    const order = agreed(parts.map((part) => part.order));
    return { kind, date_order: order === "mixed" ? undefined : order };
  }
  if (kind !== "amount") return { kind };
  const own = agreed(parts.map(({ mark }) => mark));
  if (own) return { kind, decimal_mark: own === "mixed" ? undefined : own };
  const others = shown();
  if (others === "point") return { kind, decimal_mark: others };
  // A stage may have added a column of its own decimals to a table of decimal commas.
  if (others === "comma")
    return { kind, decimal_mark: parts.every(({ isComputed }) => isComputed) ? undefined : others };
  return { kind, decimal_mark: parts.some(({ hasRoundThousands }) => hasRoundThousands) ? undefined : "standard" };
}
