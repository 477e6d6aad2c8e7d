import type { Column } from "../../../../../shared/app/data-type.ts";
import {
  countDeclared,
  findHeader,
  HEADER_SEARCH_ROWS,
  headsNumbers,
} from "../../../../../shared/table/find-header.ts";
import { quote } from "../../../../../shared/table/issue-list.ts";
import type { Sheet } from "../../../../../shared/table/table-from-sheet.ts";
import { bannerRows, fill, firstFrom, type Grid, isAmount } from "./grid.ts";
import type { Range } from "./scan-sheet.ts";

const NO_CELLS: string[] = [];
const MOST_TIERS = 4;
/** Headings over whole numbers that name something, and count nothing. */
const KEY_HEADING = /^(?:year|month|week|order|invoice)$|(?:^|[\s_-])(?:id|no|nr|ref|code)\.?$|\S[\s_]number$|#$/i;

function textOf({ rows }: Grid, { top, left }: Range): string {
  return rows[top]?.[left] ?? "";
}

const AMOUNT_HEADING = /\b(?:amount|budget|cost|fee|postage|price|rent|shipping|sum|target|tax|total)s?\b|\p{Sc}/iu;

/**
 * An order's number or a year stands for each of its rows, as a name does, while an amount counts once. A whole number
 * before its rows' own amounts may be either. Its heading or its declared type tells, or else that it leads the rows
 * in a column that is not all round, as budgets are.
 */
function roleFinder(
  grid: Grid,
  headerAt: number,
  headings: string[],
  declared: readonly Column[],
): (merge: Range) => "key" | "amount" | "either" {
  const leading = grid.rows.flatMap(([cell = ""], row) => (row > headerAt && isAmount(grid, row, 0) ? [cell] : []));
  const leadsWithKeys = leading.every((cell) => /^\d+$/.test(cell)) && leading.some((cell) => !cell.endsWith("0"));
  return (merge) => {
    if (merge.bottom === merge.top || !/^\d+$/.test(textOf(grid, merge))) return "amount";
    const heading = headings[merge.left] ?? "";
    if (KEY_HEADING.test(heading)) return "key";
    const leadsAmounts = headings.some((_, at) => at > merge.right && isAmount(grid, merge.top, at));
    if (!leadsAmounts || AMOUNT_HEADING.test(heading.replaceAll("_", " "))) return "amount";
    if (merge.left === 0 && leadsWithKeys) return "key";
    const type = declared.find((column) => countDeclared([heading], [column]) > 0)?.type;
    if (!type) return "either";
    return type === "number" ? "amount" : "key";
  };
}

/** The rows of a header that has tiers, such as Q1 and Q2 over Units and Revenue. */
class Tiers {
  readonly #grid: Grid;

  constructor(grid: Grid) {
    this.#grid = grid;
  }

  /** Whether the headings go on in the row under this one. */
  continuesUnder(row: number): boolean {
    const { rows, rowPlaces } = this.#grid;
    const [upper, lower] = [rows[row], rows[row + 1]];
    if (!upper || !lower) return false;
    const merges = this.#mergesIn(row);
    // A label along the side of the whole table is merged down as well.
    const spansTiers = ({ top, bottom }: Range): boolean => bottom > row && bottom - top < MOST_TIERS;
    if (merges.some(spansTiers)) return !this.#holdsValues(row + 1, merges);
    const groups = merges.filter(({ left, right }) => lower.slice(left, right + 1).filter(Boolean).length > 1);
    if (groups.length === 0 || rowPlaces[row + 1] !== (rowPlaces[row] ?? 0) + 1) return false;
    // "Name" over a first and a last name is no group: the headings beside it have values under them too.
    const isGrouped = (column: number): boolean => merges.some(({ left, right }) => column >= left && column <= right);
    const body = rows.slice(row + 2, row + HEADER_SEARCH_ROWS);
    const skipsRow = (column: number): boolean => !lower[column] && body.slice(0, 5).every((cells) => cells[column]);
    if (upper.every((heading, column) => isGrouped(column) || !heading || skipsRow(column))) {
      return !this.#holdsValues(row + 1, merges);
    }
    return headsNumbers([lower, ...body]);
  }

  /** The last tier's headings. Where they repeat, the tiers above tell them apart: "Q1 Units", "Q2 Units". */
  headings(row: number, declared: readonly Column[]): string[] {
    let names = this.#spread(row);
    for (let tier = row - 1; tier >= 0 && this.continuesUnder(tier); tier--) {
      const above = this.#spread(tier);
      const isTitle = new Set(above).size === 1;
      const groups = this.#mergesIn(tier).filter(({ left, right }) => right > left);
      const counts = new Map<string, number>();
      for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
      names = names.map((name, column) => {
        const group = above[column] ?? "";
        if (isTitle || !group || name === group || name.startsWith(`${group} `)) return name;
        const joined = `${group} ${name}`.trim();
        const isOwn = !groups.some(({ left, right }) => column >= left && column <= right);
        const isUnique = counts.get(name) === 1;
        const candidates = [joined, ...(isUnique ? [name] : []), ...(isOwn ? [group] : [])];
        const wanted = candidates.find((candidate) => countDeclared([candidate], declared) > 0);
        return wanted ?? (name && isUnique && !isOwn ? name : joined);
      });
    }
    return names;
  }

  #mergesIn(row: number): Range[] {
    return this.#grid.merges.filter(({ top, bottom }) => top <= row && row <= bottom);
  }

  /** Years, sizes and the days of a month do head columns, but only under a group. */
  #holdsValues(row: number, above: Range[]): boolean {
    const cells = this.#grid.rows[row] ?? [];
    const isBeside = above.some(({ bottom }) => bottom >= row) || cells.includes("");
    return cells.some((cell, column) => {
      if (!cell || /^(?:19|20)\d\d$/.test(cell) || !isAmount(this.#grid, row, column)) return false;
      return !isBeside || !above.some(({ left, right }) => right > left && column >= left && column <= right);
    });
  }

  #spread(row: number): string[] {
    const cells = (this.#grid.rows[row] ?? []).map((cell) => cell.trim());
    for (const merge of this.#mergesIn(row)) cells.fill(textOf(this.#grid, merge).trim(), merge.left, merge.right + 1);
    return cells;
  }
}

/** Puts each row where it stands in the sheet, so that messages name the row that a person sees. */
function inPlace({ rowPlaces }: Grid, rows: string[][]): string[][] {
  const placed = new Array<string[]>((rowPlaces[rows.length - 1] ?? -1) + 1).fill(NO_CELLS);
  rows.forEach((row, at) => {
    placed[rowPlaces[at] ?? 0] = row;
  });
  return placed;
}

/** The index of the header's last tier among the grid's rows. */
function headerIn(grid: Grid, tiers: Tiers, banners: Set<number>, declared: readonly Column[]): number {
  // A row of one cell is a title, however narrow the table. Of a long gap, one empty row is enough.
  const origins: number[] = [];
  const top = grid.rows.slice(0, HEADER_SEARCH_ROWS).flatMap((row, at) => {
    const followsGap = at > 0 && grid.rowPlaces[at] !== (grid.rowPlaces[at - 1] ?? 0) + 1;
    const cells = banners.has(at) ? row.filter(Boolean) : row;
    origins.push(...(followsGap ? [at, at] : [at]));
    return followsGap ? [NO_CELLS, cells] : [cells];
  });
  let at = origins[findHeader(top, declared)] ?? 0;
  const first = at;
  while (at < first + MOST_TIERS && tiers.continuesUnder(at)) at++;
  const named = (row: number): number => countDeclared(tiers.headings(row, declared), declared);
  return named(at) < named(first) ? first : at;
}

/**
 * A label is repeated in the cells that it spans. An amount stays in the first, so that a sum counts it once. Gives the
 * first merged number that could be either, as a message.
 */
function fillBody(
  grid: Grid,
  headerAt: number,
  headings: string[],
  banners: Set<number>,
  declared: readonly Column[],
): string | undefined {
  const merges = grid.merges.filter(({ top }) => top > headerAt && !banners.has(top));
  if (merges.length === 0) return undefined;
  const roleOf = roleFinder(grid, headerAt, headings, declared);
  let doubt: string | undefined;
  for (const merge of merges) {
    const text = textOf(grid, merge);
    const role = isAmount(grid, merge.top, merge.left) ? roleOf(merge) : "label";
    if (role === "label") fill(grid, merge, text);
    if (role === "key") fill(grid, { ...merge, right: merge.left }, text);
    if (role !== "either") continue;
    const place = `Row ${(grid.rowPlaces[merge.top] ?? 0) + 1}, column ${quote(headings[merge.left] ?? "")}`;
    doubt ??= `${place}: ${text} is merged over several rows, and could name each of them or be one amount for them all. Unmerge it, and fill in the rows that it names.`;
  }
  return doubt;
}

/** Finds a grid's header, unless its row is `chosen`, and resolves the merged cells in it and under it. */
export function gridToSheet(
  grid: Grid,
  declared: readonly Column[],
  chosen: number | undefined,
): { sheet: Sheet; headerRow: number | undefined; doubt: string | undefined } {
  const banners = bannerRows(grid);
  const tiers = new Tiers(grid);
  const headerAt =
    chosen === undefined ? headerIn(grid, tiers, banners, declared) : firstFrom(grid.rowPlaces, chosen - 1);
  const headings = tiers.headings(headerAt, declared);
  const doubt = fillBody(grid, headerAt, headings, banners, declared);

  const place = grid.rowPlaces[headerAt];
  const sheet: Sheet = {
    rows: inPlace(grid, place === undefined ? grid.rows : grid.rows.with(headerAt, headings)),
    numbers: "local",
    isStored: (row, column) => grid.kindAt(firstFrom(grid.rowPlaces, row), column) !== "text",
    hiddenRows: grid.hiddenRows,
  };
  return { sheet, doubt, headerRow: chosen ?? (place === undefined ? undefined : place + 1) };
}
