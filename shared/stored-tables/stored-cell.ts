import type { Column } from "../app/data-type.ts";
import { isExactNumber, readNumber } from "../json.ts";
import { type Notation, STANDARD } from "../table/cell-value.ts";
import { readDate } from "../table/date-cell.ts";
import { quote } from "../table/issue-list.ts";
import { readAmount } from "../table/number-cell.ts";
import { spellCell } from "../table/spell-cell.ts";
import type { Spelling } from "../table/spelling.ts";

const UNSTORABLE = /[\0\p{Surrogate}]/u;
const TINY = /e-\d{3}/i;

/**
 * As `spellCell`, but it refuses what that would change: a table may hold the only copy of a value. Rows come one at a
 * time, so midnight in a named zone stays a moment even with no other time beside it.
 */
export function spellStoredCell(
  cell: string,
  column: Column,
  notation: Notation = STANDARD,
  hasTimes = false,
): Spelling {
  if (UNSTORABLE.test(cell)) return { fault: `${quote(cell)} has a character that cannot be stored` };
  if (column.type === "number" && (cell.length > 15 || TINY.test(cell)) && isRounded(cell, notation))
    return { fault: `${quote(cell)} has more digits than a number can hold. Make the column text` };
  return spellCell(cell, column, notation, hasTimes || (column.type === "date" && hasZone(cell, notation)));
}

function isRounded(cell: string, { decimal_mark }: Notation): boolean {
  const amount = readAmount(cell.trim(), decimal_mark);
  if (!amount || "fault" in amount || !/\.|e-/i.test(amount.digits)) return false;
  return isExactNumber(readNumber(amount.digits.replace(/^(-?)0*(?=\d)/, "$1").replace(/^(-?)\./, "$10.")));
}

function hasZone(cell: string, { date_order }: Notation): boolean {
  const date = readDate(cell.trim(), date_order);
  return date !== undefined && "zone" in date && date.zone !== "";
}
