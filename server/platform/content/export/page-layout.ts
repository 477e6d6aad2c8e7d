import { type Typesetter, type Word, wrap } from "../typeset/typesetter.ts";
import { type Block, type Cell, indentOf, type Span, type TableBlock } from "./blocks.ts";

/** In points. */
export interface Page {
  width: number;
  height: number;
  margin: number;
}

/** A4. */
export const PORTRAIT: Page = { width: 595, height: 842, margin: 56 };
const LANDSCAPE: Page = { width: 842, height: 595, margin: 40 };

/** In points, on each side of a cell's text. */
export const CELL_PADDING = 4;

/** In ems. Past these, a word is broken rather than given a column that wide. */
const LONGEST_WORD = 24;
const LONGEST_FIGURE = 36;
/** In ems. Lines of about four words, at which any amount of text can be read. */
const NARROWEST_PROSE = 11;
/** In characters. */
const LONGEST_VALUE = 32;
/** In points. A picture may shrink to this width. */
const SMALLEST_PICTURE = 90;
/** In characters. So little text beside a wide table shares its pages, and is not left alone on a page of its own. */
const LONGEST_ASIDE = 600;

/** A table that fits across its page: all of a table, or some of its columns. */
export interface FittedTable extends TableBlock {
  /** Of the type and of each column, in points. */
  size: number;
  widths: number[];
  /** Where the columns are some of a wider table's. */
  caption?: string;
}

export type FittedBlock = Exclude<Block, TableBlock> | (Block & FittedTable);

/** Blocks that follow one another on pages of one shape. */
export interface Section {
  page: Page;
  blocks: FittedBlock[];
}

/** What a column needs to be read with ease, and what it would take to wrap nothing. Text is in ems, pictures in points. */
interface Need {
  least: number;
  most: number;
  picture: number;
}

/** Of a table's type. */
interface Sizes {
  /** In points. */
  usual: number;
  smallest: number;
  /** How many times wider than measured it may come out. */
  slack: number;
}

export function roomAt(block: Block, page: Page): number {
  return page.width - 2 * page.margin - indentOf(block);
}

/**
 * Gives each table the first of these in which no column is squeezed: an upright page, smaller type, a page on its side,
 * and several tables that each repeat the first column.
 */
export function layOutSections(blocks: Block[], typesetter: Typesetter, sizes: Sizes): Section[] {
  const needs = new Map(
    blocks.map((block) => [block, block.kind === "table" ? needsOf(block, typesetter, sizes.slack) : []]),
  );
  const isWide = (block: Block): boolean =>
    sum(leastWidths(needs.get(block) ?? [], sizes.smallest)) > roomAt(block, PORTRAIT);
  const sideways = withNeighbours(blocks, new Set(blocks.filter(isWide)));

  const sections: Section[] = [];
  for (const block of blocks) {
    const page = sideways.has(block) ? LANDSCAPE : PORTRAIT;
    if (sections.at(-1)?.page !== page) sections.push({ page, blocks: [] });
    const fitted =
      block.kind === "table" ? fitTable(block, needs.get(block) ?? [], roomAt(block, page), sizes) : [block];
    sections.at(-1)?.blocks.push(...fitted);
  }
  return sections.length > 0 ? sections : [{ page: PORTRAIT, blocks: [] }];
}

/** The wide tables, the headings that introduce them, and what little stands before, between or after them. */
function withNeighbours(blocks: Block[], wide: Set<Block>): Set<Block> {
  const sideways = new Set(wide);
  if (wide.size === 0) return sideways;
  const isShort = (stretch: Block[]): boolean => sum(stretch.map(lengthOf)) <= LONGEST_ASIDE;
  let stretch: Block[] = [];
  for (const block of blocks) {
    if (!wide.has(block)) {
      stretch.push(block);
      continue;
    }
    const heading = stretch.findLastIndex(({ kind }, at) => kind === "heading" && stretch[at - 1]?.kind !== "heading");
    const companions = [stretch, stretch.slice(heading), stretch.slice(-1)].find(isShort) ?? [];
    for (const companion of companions) sideways.add(companion);
    stretch = [];
  }
  return isShort(stretch) ? new Set([...sideways, ...stretch]) : sideways;
}

function lengthOf(block: Block): number {
  if (block.kind === "rule") return 1;
  return "spans" in block ? textOf(block).length : Number.POSITIVE_INFINITY;
}

function textOf({ spans }: Pick<Cell, "spans">): string {
  return spans.map(({ text }) => text).join("");
}

function needsOf({ rows }: TableBlock, typesetter: Typesetter, slack: number): Need[] {
  return (rows[0] ?? []).map((_, at) => {
    const need = { least: 1, most: 1, picture: 0 };
    for (const [index, cell] of rows.flatMap((row) => row[at] ?? []).entries()) {
      const words = typesetter.words(cell.spans, cell.direction);
      const whole = largest(wrap(words, Number.POSITIVE_INFINITY).map(({ width }) => width));
      // A longer text gets both longer lines and more of them, so that no row grows into a tower.
      const comfortable = Math.min(Math.sqrt(2 * whole), whole, NARROWEST_PROSE);
      const unbroken =
        index > 0 && isValue(textOf(cell)) ? whole : largest(words.filter(staysWhole).map(({ width }) => width));
      need.least = Math.max(need.least, Math.max(unbroken, comfortable) * slack);
      need.most = Math.max(need.most, whole * slack);
      need.picture = Math.max(need.picture, ...cell.pictures.map(({ width }) => (width * 72) / 96));
    }
    return need;
  });
}

/** An amount, a date or a code, which stays on one line. */
function isValue(text: string): boolean {
  return text.length <= LONGEST_VALUE && /\p{Nd}/u.test(text) && (text.match(/\p{L}{3,}/gu)?.length ?? 0) <= 2;
}

function staysWhole({ width, clusters }: Word<Span>): boolean {
  return (
    width <= LONGEST_WORD || (width <= LONGEST_FIGURE && !clusters.some(({ cluster }) => /\p{L}/u.test(cluster.text)))
  );
}

function leastWidths(needs: Need[], size: number): number[] {
  return needs.map(
    ({ least, picture }) => Math.max(least * size, Math.min(picture, SMALLEST_PICTURE)) + 2 * CELL_PADDING,
  );
}

function fitTable(table: Block & TableBlock, needs: Need[], room: number, sizes: Sizes): (Block & FittedTable)[] {
  const size = sum(leastWidths(needs, sizes.usual)) <= room ? sizes.usual : sizes.smallest;
  const parts = splitColumns(leastWidths(needs, size), room);
  return parts.map((columns, index) => {
    const pick = <Item>(items: Item[]): Item[] => columns.flatMap((at) => items[at] ?? []);
    const [first = 0, last = 0] = [columns[index === 0 ? 0 : 1], columns.at(-1)];
    const caption = `${first === last ? `Column ${last + 1}` : `Columns ${first + 1}–${last + 1}`} of ${needs.length}`;
    const widths = shareRoom(pick(needs), room, size);
    return { ...table, rows: table.rows.map(pick), size, widths, ...(parts.length > 1 && { caption }) };
  });
}

/** The columns of each of as few tables as will do, about equally full. */
function splitColumns([first = 0, ...others]: number[], room: number): number[][] {
  const pack = (capacity: number): number[][] => {
    const parts = [[0]];
    let used = first;
    for (const [at, width] of others.entries()) {
      if (used + width > capacity && used > first) {
        parts.push([0]);
        used = first;
      }
      parts.at(-1)?.push(at + 1);
      used += width;
    }
    return parts;
  };
  const fewest = pack(room).length;
  let capacity = room;
  while (fewest > 1 && capacity > first && pack(capacity - 10).length === fewest) capacity -= 10;
  return pack(capacity);
}

/** As a browser does: each column first gets what it needs, and the rest goes to those with more to say. */
function shareRoom(needs: Need[], room: number, size: number): number[] {
  const least = leastWidths(needs, size);
  const more = needs.map(({ most, picture }, at) =>
    Math.max(Math.min(Math.max(most * size, picture) + 2 * CELL_PADDING, room) - (least[at] ?? 0), 0),
  );
  const granted = Math.min(Math.max(room - sum(least), 0) / (sum(more) || 1), 1);
  const widths = least.map((width, at) => width + (more[at] ?? 0) * granted);
  const stretch = room / sum(widths);
  return widths.map((width) => width * stretch);
}

function largest(numbers: number[]): number {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
