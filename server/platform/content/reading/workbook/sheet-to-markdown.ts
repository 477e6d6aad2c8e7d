import { escapeCell } from "../../../../../shared/table/markdown-table.ts";
import { escapeLineStart, LONGEST_REPEAT, MERGED_WITH_ABOVE, MERGED_WITH_LEFT, tableOf } from "../office/markdown.ts";
import type { Annotation } from "./annotations.ts";
import { bannerRows, fill, firstFrom, type Grid, isAmount, layOut } from "./grid.ts";
import type { SheetContent } from "./scan-sheet.ts";

const FLOATING: Annotation["kind"][] = ["text box", "chart", "picture"];

function escapeLines(text: string): string {
  return text.includes("\n") ? text.trim().split("\n").map(escapeCell).join("<br>") : escapeCell(text.trim());
}

function remark({ kind, text }: Annotation): string {
  return text.trim() ? `[${kind}: ${escapeLines(text)}]` : `[${kind}]`;
}

/** A label is repeated over the cells that it spans. An amount is not, or a model would count it again. */
function fillMerges(grid: Grid): void {
  const banners = bannerRows(grid);
  for (const merge of grid.merges) {
    const { top, left } = merge;
    const text = grid.rows[top]?.[left] ?? "";
    if (banners.has(top)) continue;
    const isRepeated = !isAmount(grid, top, left) && text.length <= LONGEST_REPEAT;
    fill(grid, { ...merge, bottom: top }, isRepeated ? text : MERGED_WITH_LEFT);
    fill(grid, merge, isRepeated ? text : MERGED_WITH_ABOVE);
  }
}

/** Rows of one cell above the table are its titles. One empty row stands for each gap, which may part two tables. */
function gridToMarkdown({ rows, rowPlaces, columnPlaces }: Grid, hiddenRows: Set<number>): string[] {
  const firstFull = rows.findIndex((row) => row.filter(Boolean).length > 1);
  const start = Math.max(firstFull, 0);
  const titles = rows.slice(0, start).map((row) => escapeLineStart(row.join("")));
  const lines = rows.slice(start).flatMap((row, at) => {
    let next = (rowPlaces[start + at - 1] ?? 0) + 1;
    while (at > 0 && hiddenRows.has(next)) next++;
    return at > 0 && next !== rowPlaces[start + at] ? [columnPlaces.map(() => ""), row] : [row];
  });
  return lines.length > 0 ? [...titles, tableOf(lines)] : [];
}

/** A sheet as paragraphs of Markdown. Undefined when its cells lie too far apart to be a table. */
export function sheetToMarkdown(
  content: SheetContent,
  annotations: Annotation[],
): { blocks: string[]; grid: Grid } | undefined {
  const { cells, hiddenRows, hiddenColumns, uncalculated } = content;
  cells.texts = cells.texts.map(escapeLines);
  for (const { index, formula } of uncalculated) {
    cells.texts[index] = `[formula with no saved result${formula && `: =${escapeLines(formula)}`}]`;
  }

  const floating = annotations.filter(({ kind }) => FLOATING.includes(kind));
  const inCells = annotations.filter(
    ({ kind, place }) => !FLOATING.includes(kind) && !hiddenRows.has(place.row) && !hiddenColumns.has(place.column),
  );
  const grid = layOut(
    content,
    inCells.map(({ place }) => place),
  );
  if (!grid) return undefined;
  fillMerges(grid);
  for (const annotation of inCells) {
    const row = grid.rows[firstFrom(grid.rowPlaces, annotation.place.row)] ?? [];
    const at = firstFrom(grid.columnPlaces, annotation.place.column);
    const isOwnText = annotation.kind === "link" && row[at] === escapeLines(annotation.text.replace(/^mailto:/, ""));
    if (!isOwnText) row[at] = `${row[at]} ${remark(annotation)}`.trim();
  }
  return { blocks: [...gridToMarkdown(grid, hiddenRows), ...floating.map(remark)].filter(Boolean), grid };
}
