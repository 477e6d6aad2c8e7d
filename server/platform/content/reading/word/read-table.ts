import { child, childrenOf, descendants, type Element, holding, integer, valueAt } from "../office/xml.ts";
import type { Block, Cell, Table } from "./blocks.ts";

/** A column of the grid that is narrower than this, in twentieths of a point, is two borders that just miss. */
const SLIVER = 200;

/** Places each cell on the table's grid. Rows and cells that were deleted are left out. */
export function readTable(table: Element, readCell: (cell: Element) => Block[]): Table {
  const rows = descendants(table, "tr")
    .filter((row) => !child(row, "trPr", "del"))
    .map((row) => readRow(row, readCell));
  const cells = rows.flat();
  const filled = new Set(cells.filter(({ start, end }) => end === start + 1).map(({ start }) => start));
  const widths = childrenOf(child(table, "tblGrid"), "gridCol").map(({ attributes }) => integer(attributes.w));
  const snapped = (edge: number): number => ((widths[edge] ?? SLIVER) < SLIVER && !filled.has(edge) ? edge + 1 : edge);
  // Some writers give every column a token width.
  if (widths.some((width = 0) => width >= SLIVER)) {
    for (const cell of cells) Object.assign(cell, { start: snapped(cell.start), end: snapped(cell.end) });
  }
  return { kind: "table", rows };
}

function readRow(row: Element, readCell: (cell: Element) => Block[]): Cell[] {
  const firstColumn = Math.max(integer(valueAt(row, "trPr", "gridBefore")) ?? 0, 0);
  const cells: Cell[] = [];
  for (const element of cellsOf(row)) {
    const properties = child(element, "tcPr");
    if (child(properties, "cellDel")) continue;
    const goesOn = (name: string): boolean =>
      Boolean(child(properties, name)) && valueAt(properties, name) !== "restart";
    const last = cells.at(-1);
    const start = last?.end ?? firstColumn;
    const end = start + Math.max(integer(valueAt(properties, "gridSpan")) ?? 1, 1);
    if (last && goesOn("hMerge")) last.end = end;
    else {
      // Word neither shows nor numbers the empty paragraph that a merged cell keeps.
      const merge = goesOn("vMerge") ? "continue" : child(properties, "vMerge") && "restart";
      const isBlank = merge === "continue" && descendants(element, "r").length === 0;
      cells.push({ start, end, merge, blocks: isBlank ? [] : readCell(element) });
    }
  }
  return cells;
}

/** A control can stand around a cell. It is turned into one around the cell's content. */
function cellsOf(parent: Element): Element[] {
  return parent.children.flatMap((element) => {
    if (element.name === "tc") return element;
    const cells = cellsOf(element);
    const [only] = cells;
    if (element.name !== "sdt" || !only || cells.length > 1) return cells;
    const control = holding("sdt", [holding("sdtContent", only.children)], child(element, "sdtPr"));
    return holding("tc", [control], child(only, "tcPr"));
  });
}
