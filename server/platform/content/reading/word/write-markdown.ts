import { UnreadableFile } from "../../../../../shared/files.ts";
import { escapeLineStart, LONGEST_REPEAT, MERGED_WITH_ABOVE, MERGED_WITH_LEFT, tableOf } from "../office/markdown.ts";
import {
  type Aside,
  type Block,
  type Cell,
  type ListPlace,
  type Paragraph,
  plainParagraph,
  type Span,
  type Table,
} from "./blocks.ts";
import { writeSpans } from "./write-spans.ts";

const MAX_LIST_DEPTH = 9;
/** Word itself stops at 63. */
const MAX_COLUMNS = 256;

/** An item of a Markdown list that later paragraphs can still go inside or follow. */
interface OpenItem {
  place?: ListPlace;
  indent: number;
  /** Such as `-` or `12.`. */
  marker: string;
}

export function writeMarkdown(blocks: Block[]): string {
  return new Writer().blocks(blocks);
}

class Writer {
  #innerTables = 0;

  blocks(blocks: Block[]): string {
    const written: string[] = [];
    const open: OpenItem[] = [];
    let followsItem = false;
    for (const block of blocks) {
      if (block.kind === "paragraph" && !block.heading) {
        const { text, isItem, isTight } = writeParagraph(block, open);
        if (text) written.push(followsItem && isTight ? "\n" : "\n\n", text);
        if (text) followsItem = isItem;
        continue;
      }
      const text =
        block.kind === "paragraph"
          ? writeHeading(block)
          : block.kind === "table"
            ? this.#table(block)
            : this.#aside(block);
      if (!text) continue;
      written.push("\n\n", text);
      open.length = 0;
      followsItem = false;
    }
    return written.slice(1).join("");
  }

  #aside({ label, blocks }: Aside): string {
    const [first, ...rest] = blocks;
    const opening: Block[] =
      first?.kind === "paragraph" && !first.item && !first.heading
        ? [{ ...first, spans: [{ text: `${label} ` }, ...trimmedStart(first.spans)] }, ...rest]
        : [plainParagraph(label), ...blocks];
    return `> ${this.blocks(opening).replaceAll("\n", "\n> ").replaceAll("\n> \n", "\n>\n")}`;
  }

  /** A table in a cell is named there, and written below: Markdown cannot nest them. */
  #table({ rows }: Table): string {
    const starts = [...new Set(rows.flatMap((cells) => cells.map(({ start }) => start)))].sort((a, b) => a - b);
    if (starts.length > MAX_COLUMNS) {
      throw new UnreadableFile(`A table in this Word document has over ${MAX_COLUMNS} columns. Save it as .xlsx.`);
    }
    if (rows.length === 1 && starts.length === 1) return this.blocks(rows.flat().flatMap(({ blocks }) => blocks));
    const inner: Block[] = [];
    const lines: string[][] = [];
    let above = new Map<number, string>();
    for (const cells of rows) {
      const line = starts.map(() => "");
      const current = new Map<number, string>();
      for (const cell of cells) {
        const merged = cell.merge === "continue" ? above.get(cell.start) : undefined;
        const text = merged ?? writeCell(this.#cellSpans(cell.blocks, inner));
        if (cell.merge) current.set(cell.start, text);
        place(line, starts, cell, merged === undefined ? text : repeated(merged), cells.length === 1);
      }
      above = current;
      if (lines.length === 0 || line.some(Boolean)) lines.push(line);
    }
    if (!lines.some((line) => line.some(Boolean))) return "";
    const table = tableOf(lines);
    return inner.length > 0 ? `${table}\n\n${this.blocks(inner)}` : table;
  }

  /** To Markdown a cell is one paragraph, so its paragraphs become lines of one. */
  #cellSpans(blocks: Block[], inner: Block[]): Span[] {
    return blocks.flatMap((block): Span[] => {
      if (block.kind === "paragraph") return [{ text: block.item?.isBullet ? "\n• " : "\n" }, ...block.spans];
      if (block.kind === "aside") return [{ text: `\n${block.label}` }, ...this.#cellSpans(block.blocks, inner)];
      const [only, ...others] = block.rows.flat();
      if (others.length === 0) return this.#cellSpans(only?.blocks ?? [], inner);
      const name = `Inner table ${++this.#innerTables}`;
      inner.push(plainParagraph(`[${name}]`), block);
      return [{ text: `\n[${name}, below]` }];
    });
  }
}

function trimmedStart(spans: Span[]): Span[] {
  const [first, ...rest] = spans.slice(spans.findIndex(({ text }) => text.trim()));
  return first ? [{ ...first, text: first.text.trimStart() }, ...rest] : [];
}

function writeCell(spans: Span[]): string {
  return writeSpans(spans).filter(Boolean).join("<br>").replaceAll("|", "\\|");
}

/** A label holds for each row that it spans. An amount, written again, would be counted again. */
function repeated(text: string): string {
  return /\p{N}/u.test(text) || text.length > LONGEST_REPEAT ? MERGED_WITH_ABOVE : text;
}

/** A cell that has its row to itself is a title, and needs no marks beside it. */
function place(line: string[], starts: number[], { start, end }: Cell, text: string, isAlone: boolean): void {
  const first = starts.indexOf(start);
  line[first] = text;
  if (!text || isAlone) return;
  for (let at = first + 1; (starts[at] ?? end) < end; at++) line[at] = MERGED_WITH_LEFT;
}

function writeHeading({ spans, heading = 1 }: Paragraph): string {
  const flat = spans.map((span) => ({ ...span, text: span.text.replaceAll("\n", " "), bold: false, italic: false }));
  const [text] = writeSpans(flat);
  return text ? `${"#".repeat(Math.min(heading, 6))} ${text.replace(/(?<=^|\s)#+$/, "\\$&")}` : "";
}

function isInside({ item, indent = 0 }: Paragraph, outer: OpenItem): boolean {
  if (!outer.place) return false;
  if (!item) return indent > 0 && indent >= outer.indent;
  return item.list === outer.place.list || indent === outer.indent
    ? item.level > outer.place.level
    : indent > outer.indent;
}

/**
 * Markdown counts a list on from its first number, whatever the others say. So a number becomes a list's marker only
 * where Markdown would show that very number, and otherwise stays text.
 */
function writeParagraph(paragraph: Paragraph, open: OpenItem[]): { text: string; isItem: boolean; isTight: boolean } {
  const { item, indent = 0, spans } = paragraph;
  const [first, ...rest] = writeSpans(spans).filter(Boolean);
  if (first === undefined) return { text: "", isItem: false, isTight: false };
  const outside = open.findLastIndex((outer) => isInside(paragraph, outer)) + 1;
  const [sibling] = open.splice(Math.min(outside, MAX_LIST_DEPTH - 1));
  const margin = " ".repeat(open.reduce((width, { marker }) => width + marker.length + 1, 0));

  const [opening = "", number = "", stop = ""] = /^(0|[1-9]\d{0,8})([.)])[ \t]+/.exec(first) ?? [];
  const isCounted = sibling?.marker.endsWith(stop) ?? false;
  const isNumbered = opening !== "" && (!isCounted || sibling?.marker === `${Number(number) - 1}${stop}`);
  const marker = item?.isBullet ? "-" : isNumbered ? number + stop : "";
  if (marker) open.push({ place: item, indent, marker });

  const lead = marker ? `${marker} ` : "";
  const lines = [marker && !item?.isBullet ? first.slice(opening.length) : first, ...rest].map(escapeLineStart);
  return {
    text: margin + lead + lines.join(`  \n${margin}${" ".repeat(lead.length)}`),
    isItem: marker !== "",
    isTight:
      marker === "-"
        ? margin !== "" || sibling?.marker === "-"
        : isNumbered && (isCounted || (margin !== "" && number === "1")),
  };
}
