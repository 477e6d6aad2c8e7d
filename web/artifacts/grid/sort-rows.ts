import { keyOrder, sortKeys } from "../../../shared/table/cell-order.ts";
import { type ColumnReading, readColumn } from "../../../shared/table/cell-value.ts";
import type { DateOrder } from "../../../shared/table/date-cell.ts";
import type { DecimalMark } from "../../../shared/table/number-cell.ts";
import { atOnce } from "../../../shared/table/steps.ts";

export interface Sort {
  column: number;
  direction: "ascending" | "descending";
}

export interface SortJob {
  /** The cell of each row. */
  cells: string[];
  /** What the whole table shows. */
  mark?: DecimalMark;
  direction: Sort["direction"];
}

/** Ascending, descending, and then as the table came. */
export function nextSort(sort: Sort | undefined, column: number): Sort | undefined {
  if (sort?.column !== column) return { column, direction: "ascending" };
  return sort.direction === "ascending" ? { column, direction: "descending" } : undefined;
}

/** A view cannot fail, so what a column's cells leave open follows the browser. */
export function asViewed({ kind, decimal_mark, date_order }: ColumnReading): ColumnReading {
  return {
    kind,
    decimal_mark: decimal_mark === "standard" ? "point" : (decimal_mark ?? localMark()),
    date_order: date_order ?? localOrder(),
  };
}

/** The rows in order, as Sort rows would put them. */
export function sortCells({ cells, mark, direction }: SortJob): number[] {
  // Each distinct text is compared once, however many rows hold it.
  const texts = [...new Set(cells)];
  const column = asViewed(atOnce(readColumn(texts, () => mark)));
  const order = keyOrder(column, direction === "descending");
  const sorted = atOnce(sortKeys(texts, column)).sort(order);
  const ranks = new Map<string, number>();
  sorted.forEach((key, at) => {
    const before = sorted[at - 1];
    ranks.set(key.text, before && order(before, key) === 0 ? (ranks.get(before.text) ?? at) : at);
  });
  const rankOf = cells.map((cell) => ranks.get(cell.trim()) ?? 0);
  return [...cells.keys()].sort((a, b) => (rankOf[a] ?? 0) - (rankOf[b] ?? 0));
}

function localMark(): DecimalMark {
  return (1.5).toLocaleString().includes(",") ? "comma" : "point";
}

function localOrder(): DateOrder {
  const parts = new Intl.DateTimeFormat().formatToParts().map(({ type }) => type);
  return parts.indexOf("day") < parts.indexOf("month") ? "day_first" : "month_first";
}
