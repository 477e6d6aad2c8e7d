import type { Cell } from "./blocks.ts";
import { textWidth } from "./text-width.ts";

/** About how many characters fit across the page, and how many a cell's padding takes. */
const LINE = 88;
const PADDING = 3;
const PIXELS_A_CHARACTER = 7;
const LONGEST_WORD = 22;

/** As a browser does: each column first gets its longest word, and the rest goes to those with more to say. */
export function columnShares(rows: Cell[][]): number[] {
  const needs = (rows[0] ?? []).map((_, at) => {
    const cells = rows.flatMap((row) => row[at] ?? []);
    const texts = [
      ...cells.map(({ spans }) => spans.map(({ text }) => text).join("")),
      // A picture needs room as one long word does.
      ...cells.flatMap(({ pictures }) =>
        pictures.map(({ width }) => "x".repeat(Math.min(width / PIXELS_A_CHARACTER, LINE))),
      ),
    ];
    const least = Math.min(widest(texts.flatMap((text) => text.split(/\s/))), LONGEST_WORD) + PADDING;
    return { least, more: Math.min(widest(texts), LINE) + PADDING - least };
  });
  const spare = Math.max(LINE - sum(needs.map(({ least }) => least)), 0);
  const granted = Math.min(spare / (sum(needs.map(({ more }) => more)) || 1), 1);
  const widths = needs.map(({ least, more }) => least + more * granted);
  return widths.map((width) => width / sum(widths));
}

function widest(texts: string[]): number {
  return texts.reduce((most, text) => Math.max(most, textWidth(text)), 1);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
