import { kindOf } from "../../../shared/table/cell-value.ts";
import { hasCents, missingCents } from "../../../shared/table/cents.ts";
import { areCodes } from "../../../shared/table/number-cell.ts";
import type { Table } from "../../../shared/table/table.ts";

export interface ColumnLook {
  name: string;
  /** In pixels. Spare room is shared out in proportion. */
  width: number;
  isNumeric: boolean;
  hasCents: boolean;
}

const SAMPLE_ROWS = 200;
const CHARACTER_WIDTH = 7.5;
const PADDING = 28;
const WIDEST = 380;

/** Characters from Hangul upward are mostly twice as wide. */
function widthOf(text: string): number {
  const start = text.slice(0, 60);
  return (start.length + (start.match(/[\u1100-\uffff]/g)?.length ?? 0)) * CHARACTER_WIDTH;
}

/** Judged from one sample, so that columns hold still. It runs through the table, since a filter may show any part. */
export function columnLooks({ columns, rows }: Table): ColumnLook[] {
  const stride = Math.ceil(rows.length / SAMPLE_ROWS);
  const spread = Array.from({ length: SAMPLE_ROWS - 1 }, (_, at) => rows[(at + 1) * stride] ?? []);
  const sample = stride > 1 ? [...rows.slice(0, SAMPLE_ROWS), ...spread] : rows;
  return columns.map((name, at) => {
    const cells = sample.map((row) => row[at] ?? "").filter(Boolean);
    const isMoney = hasCents(cells);
    const shown = isMoney ? cells.map((cell) => cell + missingCents(cell)) : cells;
    const width = Math.min(Math.max(40, widthOf(name), ...shown.map(widthOf)) + PADDING, WIDEST);
    return {
      name,
      width,
      hasCents: isMoney,
      isNumeric: kindOf(new Set(cells)) === "amount" && !areCodes(cells),
    };
  });
}

/** Whether one line of the column may be too little to show the cell. */
export function mayBeCut(cell: string, { width }: ColumnLook): boolean {
  return widthOf(cell) + PADDING > width || /[\r\n]/.test(cell);
}
