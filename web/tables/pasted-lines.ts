import type { Column } from "../../shared/app/data-type.ts";
import { type Notation, STANDARD } from "../../shared/table/cell-value.ts";
import { foldName } from "../../shared/table/column-names.ts";
import { settleDateOrder } from "../../shared/table/date-cell.ts";
import { settleDecimalMark } from "../../shared/table/number-cell.ts";

/** A block that was copied with its headings is pasted without them. `columns` are those that it lands on. */
export function withoutHeadings(lines: string[][], columns: readonly Column[]): string[][] {
  const [first = [], ...rest] = lines;
  const isHeadings = first.every((text, at) => foldName(text) === foldName(columns[at]?.name ?? ""));
  return isHeadings && rest.length > 0 ? rest : lines;
}

/** As in a file, `3/15/2027` says how `3/4/2027` below it is meant, and `1,200.50` how `1,200` is. */
export function notationOf(lines: string[][], at: number, { type }: Column): Notation {
  const cells = lines.map((line) => line[at]?.trim() ?? "");
  const order = type === "date" ? settleDateOrder(cells) : undefined;
  const mark = type === "number" ? settleDecimalMark(cells) : undefined;
  if (order === "mixed" || mark === "mixed") return {};
  return { decimal_mark: mark ?? STANDARD.decimal_mark, date_order: order };
}
