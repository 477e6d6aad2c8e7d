import type { Glyph } from "./glyphs.ts";
import type { Box } from "./pdfium.ts";
import { type Cell, type Extent, extentOf, isRightToLeft, type Row, rowsOf, type Word, wordsOf } from "./text-lines.ts";

/** Text within so many degrees of level, as on a skewed scan, is level. */
const SKEW = 8;
const ENTRY_SIZE = 10;
/** In ems between baselines. */
const LEADING = { paragraph: 1.9, table: 3.5 };
/** A line of running text is at least so many ems long. */
const SHORTEST_LINE = 7;
const FEWEST_LINES = 3;

/** Text that is placed by its box, such as a form's value. */
export interface Entry {
  text: string;
  box: Box;
}

interface Layout {
  glyphs: Glyph[];
  entries?: Entry[];
  rules?: Box[];
  /** The page's quarter turns, with the clock. */
  turns?: number;
}

/**
 * Text by where it stands, whatever order it was drawn in: columns of prose one after the other, and all else row by
 * row, with `|` between cells. Text that runs another way, such as a margin's or a watermark's, comes last.
 */
export function textInOrder({ glyphs, entries = [], rules = [], turns = 0 }: Layout): string {
  const byAngle = new Map<number, Glyph[]>();
  for (const glyph of glyphs) {
    const level = Math.round(glyph.angle / 90) * 90;
    const angle = (Math.abs(glyph.angle - level) <= SKEW ? level + 360 : Math.round(glyph.angle) + 360) % 360;
    const group = byAngle.get(angle) ?? [];
    byAngle.set(angle, group);
    group.push(glyph);
  }
  if (byAngle.size === 0) byAngle.set(turns * 90, []);
  return [...byAngle]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([angle, group], rank) => {
      const upright = rules
        .map((box) => extentOf(box, angle))
        .filter(({ start, end, top, bottom }) => bottom - top > end - start);
      const words = wordsOf(group, angle, upright);
      const values = rank === 0 ? entries.map(({ text, box }) => placeEntry(text, extentOf(box, angle), words)) : [];
      return blocksOf(rowsOf([...words, ...values], upright), upright).join("\n\n");
    })
    .join("\n\n")
    .trim();
}

/** On the baseline of the nearest word beside its box, which is its label. */
function placeEntry(text: string, { start, end, top, bottom }: Extent, words: Word[]): Word {
  const size = Math.min(ENTRY_SIZE, bottom - top);
  const firstLine = Math.min(top + size * 1.5, (top + bottom) / 2 + size / 3);
  const distance = (word: Word): number =>
    Math.max(0, start - word.end, 2 * (word.start - end)) + 4 * Math.abs(word.y - firstLine);
  const [label] = words
    .filter((word) => word.y - word.size / 3 > top && word.y - word.size / 3 < bottom)
    .filter((word) => word.end < start + size || word.start > end - size || Math.abs(word.y - firstLine) < size / 2)
    .sort((a, b) => distance(a) - distance(b));
  const span = { start, end, y: label?.y ?? firstLine, size: label?.size ?? size };
  return { ...span, letters: [{ ...span, text }] };
}

function blocksOf(rows: Row[], rules: Extent[]): string[] {
  const columns = findColumns(rows);
  if (!columns) return rows.length > 0 ? [writeRows(rows)] : [];
  const { from, to, gutter } = columns;
  const words = rows
    .slice(from, to)
    .flatMap(wordsIn)
    .sort((a, b) => (a.order ?? Number.MAX_SAFE_INTEGER) - (b.order ?? Number.MAX_SAFE_INTEGER));
  const sides = [words.filter(({ start }) => start < gutter), words.filter(({ start }) => start >= gutter)];
  if (isRightToLeft(words)) sides.reverse();
  const parts = [rows.slice(0, from), ...sides.map((side) => rowsOf(side, rules)), rows.slice(to)];
  return parts.flatMap((part) => blocksOf(part, rules));
}

function wordsIn({ cells }: Row): Word[] {
  return cells.flatMap(({ words }) => words);
}

/** The rows from `from` up to `to` have prose on both sides of `gutter`. */
interface Columns {
  from: number;
  to: number;
  gutter: number;
}

/** Columns and tables look alike, and to take a table for columns would tear its rows apart. So it takes evidence. */
function findColumns(rows: Row[]): Columns | undefined {
  const edges = rows.flatMap(({ cells }) => cells.filter(isLong).map(({ start }) => Math.floor(start / 2) * 2 - 1));
  const found: Columns[] = [];
  for (const gutter of new Set(edges)) {
    let from = 0;
    for (let to = 0; to <= rows.length; to++) {
      if (rows[to]?.cells.every(({ start, end }) => end <= gutter || start >= gutter)) continue;
      const clear = { from, to, gutter };
      if (to - from >= FEWEST_LINES) found.push(...drawnInTurn(rows, clear), ...drawnLineByLine(rows, clear));
      from = to + 1;
    }
  }
  return found.sort((a, b) => b.to - b.from - (a.to - a.from))[0];
}

/** The drawing goes down one side, and then jumps up to go down the other. */
function drawnInTurn(rows: Row[], clear: Columns): Columns[] {
  const drawn = drawingOrder(rows, clear);
  return drawn.flatMap((head, index) => {
    const foot = drawn[index - 1];
    if (!foot || foot.isLeft === head.isLeft || foot.row - head.row < FEWEST_LINES - 1) return [];
    let last = foot.row;
    for (let next = index; drawn[next]?.isLeft === head.isLeft; next++) last = Math.max(last, drawn[next]?.row ?? 0);
    const columns = { from: head.row, to: last + 1, gutter: clear.gutter };
    const sides = sidesOf(rows, columns);
    const shared = rows
      .slice(columns.from, columns.to)
      .filter(({ cells }) => new Set(cells.map(({ start }) => start < clear.gutter)).size === 2);
    const [shorter = 0] = sides.map((side) => new Set(side.map(({ y }) => Math.round(y))).size).sort((a, b) => a - b);
    const areColumns =
      sides.every((side) => isProse(side, 0.3) || isEvenBlock(side)) ||
      // Beside prose, the other column may hold formulas or a table.
      (sides.some((side) => side.length >= 10 && isProse(side, 0.5)) &&
        sides.every((side) => side.filter(isLong).length >= 2)) ||
      (shorter >= 5 && shared.length < shorter / 2);
    return areColumns ? [columns] : [];
  });
}

/** Only lines that plainly run on tell these from a table's rows. */
function drawnLineByLine(rows: Row[], { from, to, gutter }: Columns): Columns[] {
  const hasLongLines = ({ cells }: Row): boolean => cells.filter(isLong).length >= 2;
  const clear = rows.slice(from, to);
  const columns = {
    from: from + clear.findIndex(hasLongLines),
    to: from + clear.findLastIndex(hasLongLines) + 1,
    gutter,
  };
  if (columns.to - columns.from < FEWEST_LINES) return [];
  // The last lines of a column may be short.
  while (
    columns.to < to &&
    (rows[columns.to]?.y ?? 0) - (rows[columns.to - 1]?.y ?? 0) < 1.5 * (rows[columns.to]?.size ?? 0)
  )
    columns.to++;
  const sides = sidesOf(rows, columns);
  const drawn = drawingOrder(rows, columns);
  const crossings = drawn.filter(({ isLeft }, index) => index > 0 && isLeft !== drawn[index - 1]?.isLeft).length;
  const isLineByLine = crossings >= 1.6 * Math.min(...sides.map((side) => side.length));
  return isLineByLine && sides.every((side) => isProse(side, 0.6) && share(side, isLong) >= 0.75) ? [columns] : [];
}

function sidesOf(rows: Row[], { from, to, gutter }: Columns): Cell[][] {
  const cells = rows.slice(from, to).flatMap((row) => row.cells);
  return [cells.filter(({ start }) => start < gutter), cells.filter(({ start }) => start >= gutter)];
}

function drawingOrder(rows: Row[], { from, to, gutter }: Columns): { row: number; isLeft: boolean }[] {
  return rows
    .slice(from, to)
    .flatMap(({ cells }, index) =>
      cells.flatMap(({ start, words: [word] }) =>
        word?.order === undefined ? [] : { order: word.order, row: from + index, isLeft: start < gutter },
      ),
    )
    .sort((a, b) => a.order - b.order);
}

function isLong({ start, end, size, text, words }: Cell): boolean {
  return end - start >= SHORTEST_LINE * size && !text.endsWith(":") && words.every(({ order }) => order !== undefined);
}

/** `runningOn` is the least share of its lines that begin in the middle of a sentence. */
function isProse(cells: Cell[], runningOn: number): boolean {
  const long = cells.filter(isLong);
  const length = (some: Cell[]): number => some.reduce((sum, { text }) => sum + text.length, 0);
  const runsOn = ({ text }: Cell): boolean => /^[\p{Ll}\p{Lo}]/u.test(text) && (/\s/.test(text) || !/[a-z]/.test(text));
  return (
    long.length >= FEWEST_LINES - 1 && length(long) >= 0.7 * length(cells) && share(long.slice(1), runsOn) >= runningOn
  );
}

/** Lines of several words that all but fill their column. */
function isEvenBlock(cells: Cell[]): boolean {
  const widest = cells.reduce((most, { start, end }) => Math.max(most, end - start), 0);
  const isFull = (cell: Cell): boolean =>
    isLong(cell) && cell.words.length >= 4 && cell.end - cell.start > 0.7 * widest;
  return cells.length >= FEWEST_LINES && share(cells, isFull) >= 0.75;
}

function share<T>(all: T[], test: (each: T) => boolean): number {
  return all.filter(test).length / all.length;
}

interface Column {
  start: number;
  end: number;
}

function writeRows(given: Row[]): string {
  const rows = given.map((row) => ({ ...row, cells: withLabelsJoined(row.cells) }));
  const lines: string[] = [];
  for (let at = 0; at < rows.length; ) {
    const table = tableFrom(rows, at);
    const [before, row] = [rows[at - 1], rows[at]];
    if (before && row && row.y - before.y > LEADING.paragraph * Math.max(row.size, before.size)) lines.push("");
    lines.push(...(table.rows.length > 1 ? writeTable(table.rows, table.columns) : table.rows.map(writeLine)));
    at += table.rows.length;
  }
  return lines.join("\n");
}

/** A label and its value, a bullet and its item, and a box and its caption are one cell, if that is all there is to it. */
function withLabelsJoined(cells: Cell[]): Cell[] {
  const [label, value, ...rest] = cells;
  if (!label || !value || rest.length > 0 || value.text.endsWith(":") || !/[:：]$|^[•◦▪·]$/.test(label.text))
    return cells;
  return [{ ...label, end: value.end, words: [...label.words, ...value.words], text: `${label.text} ${value.text}` }];
}

/** The rows from `at` on whose cells stand in the same columns. */
function tableFrom(rows: Row[], at: number): { rows: Row[]; columns: Column[] } {
  let columns: Column[] = rows[at]?.cells ?? [];
  let to = at + 1;
  for (; columns.length > 1 && to < rows.length; to++) {
    const [before, row] = [rows[to - 1], rows[to]];
    if (!before || !row) break;
    if (row.y - before.y > (row.cells.length > 1 ? LEADING.table : LEADING.paragraph) * Math.max(row.size, before.size))
      break;
    const widened = merged([...columns, ...row.cells]);
    const isKept = (parts: Column[]): boolean =>
      new Set(parts.map((part) => columnOf(widened, part))).size === parts.length;
    if (!isKept(columns) || !isKept(row.cells)) break;
    columns = widened;
  }
  return { rows: rows.slice(at, to), columns };
}

function merged(parts: Column[]): Column[] {
  const columns: Column[] = [];
  for (const { start, end } of parts.toSorted((a, b) => a.start - b.start)) {
    const last = columns.at(-1);
    if (last && start < last.end - 1) last.end = Math.max(last.end, end);
    else columns.push({ start, end });
  }
  return columns;
}

function columnOf(columns: Column[], { start }: Column): number {
  return columns.findLastIndex((column) => column.start <= start);
}

/** An empty cell keeps its place, so that an amount stays under its heading. */
function writeTable(rows: Row[], found: Column[]): string[] {
  const columns = withHeadingsOverCells(rows, found);
  const isReversed = isRightToLeft(rows.flatMap(wordsIn));
  return rows.map(({ cells }) => {
    const texts = columns.map(() => "");
    for (const cell of cells) texts[columnOf(columns, cell)] = cell.text.replaceAll("|", "\\|").replace(/\n+/g, "<br>");
    return `| ${(isReversed ? texts.reverse() : texts).join(" | ")} |`;
  });
}

/** A heading that is set to the left need not stand over amounts that are set to the right. */
function withHeadingsOverCells([head, ...body]: Row[], columns: Column[]): Column[] {
  const headed = new Set(head?.cells.map((cell) => columnOf(columns, cell)));
  const filled = new Set(body.flatMap(({ cells }) => cells.map((cell) => columnOf(columns, cell))));
  const joined = new Set<number>();
  const pairs = columns
    .slice(1)
    .map(({ start }, left) => ({ left, gap: start - (columns[left]?.end ?? 0) }))
    .filter(({ left }) => (!headed.has(left + 1) && !filled.has(left)) || (!headed.has(left) && !filled.has(left + 1)));
  const isLeftSet = (left: number): number => (headed.has(left) ? 0 : 1);
  const dropped = new Set<number>();
  for (const { left } of pairs.sort((a, b) => isLeftSet(a.left) - isLeftSet(b.left) || a.gap - b.gap)) {
    if (joined.has(left) || joined.has(left + 1)) continue;
    joined.add(left).add(left + 1);
    dropped.add(left + 1);
  }
  return columns.filter((_, index) => !dropped.has(index));
}

/** A gap that no other row shares is a wide space, unless it is very wide, one of many, or between figures. */
function writeLine(row: Row): string {
  const cells = isRightToLeft(wordsIn(row)) ? row.cells.toReversed() : row.cells;
  return cells
    .map((cell, index) => {
      const last = cells[index - 1];
      if (!last) return cell.text;
      const gap = Math.max(cell.start - last.end, last.start - cell.end);
      const isSpace =
        last.text.endsWith(":") ||
        (cells.length < 4 && gap < 2 * cell.size && !(/\d$/.test(last.text) && /^\d/.test(cell.text)));
      return `${isSpace ? " " : " | "}${cell.text}`;
    })
    .join("");
}
