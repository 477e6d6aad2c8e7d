import { UnreadableFile } from "../../../../../shared/files.ts";
import { bytesToText } from "../../bytes-to-text.ts";
import type { OfficePackage, Part } from "../office/office-package.ts";
import { integer, MAX_DEPTH, TOO_DEEP } from "../office/xml.ts";
import {
  type Block,
  type Cell,
  hasText,
  type Look,
  mark,
  type Paragraph,
  plainParagraph,
  type Span,
} from "./blocks.ts";
import { checkBox, linkTo } from "./controls.ts";
import { formatCount } from "./number-formats.ts";

const UNSHOWN = /^(?:head|title|style|script|template)$/;
const BLOCK =
  /^(?:p|div|h[1-6]|li|[uod]l|d[td]|pre|hr|blockquote|address|caption|section|article|header|footer|figure|figcaption|center)$/;
const LIST_TYPES: Record<string, string> = { a: "lowerLetter", A: "upperLetter", i: "lowerRoman", I: "upperRoman" };

/** The HTML, web archives and plain text that a document holds as they are (`altChunk`), by path. */
export async function readImported(file: OfficePackage, main: Part): Promise<Map<string, Block[]>> {
  const imported = new Map<string, Block[]>();
  for (const { kind, path } of main.relationships.values()) {
    const bytes = kind === "aFChunk" ? file.bytes(path) : undefined;
    if (!bytes || !/\.(?:x?html?|mht(?:ml)?|txt)$/.test(path)) continue;
    const text = /\.mht(?:ml)?$/.test(path)
      ? (await (await import("postal-mime")).default.parse(bytes)).html
      : bytesToText(bytes)?.text;
    if (text === undefined) continue;
    if (path.endsWith(".txt")) imported.set(path, text.split(/\r\n?|\n/).map(plainParagraph));
    else imported.set(path, new Page(file).read((await import("linkedom")).parseHTML(text).document, { depth: 0 }));
  }
  return imported;
}

interface Context extends Look {
  depth: number;
  isPreformatted?: boolean;
  list?: { level: number; format?: string; next: number };
}

function isElement(node: Node): node is HTMLElement {
  return node.nodeType === node.ELEMENT_NODE;
}

class Page {
  readonly #file: OfficePackage;
  readonly #blocks: Block[] = [];
  #paragraph: Paragraph = { kind: "paragraph", spans: [] };
  /** An item's number waits for its first text, which may be in a paragraph of its own. */
  #label: Span[] = [];

  constructor(file: OfficePackage) {
    this.#file = file;
  }

  read(parent: Node, context: Context): Block[] {
    for (const node of parent.childNodes) this.#visit(node, context);
    this.#flush();
    return this.#blocks;
  }

  #flush(): void {
    const { spans } = this.#paragraph;
    if (!hasText(spans)) return;
    this.#blocks.push({ ...this.#paragraph, spans: [...this.#label.splice(0), ...spans] });
    this.#paragraph = { kind: "paragraph", spans: [] };
  }

  #add(text: string, { bold, italic, struck, script, link }: Context): void {
    this.#file.spend(link?.length ?? 0);
    this.#paragraph.spans.push({ text, bold, italic, struck, script, link });
  }

  #visit(node: Node, outer: Context): void {
    if (node.nodeType === node.TEXT_NODE) {
      const text = node.textContent ?? "";
      const isOpening = /^[ \n]?$/.test(this.#paragraph.spans.at(-1)?.text.at(-1) ?? "");
      const spaced = text.replace(/[ \t\r\n]+/g, " ");
      if (outer.isPreformatted) this.#add(text.replace(/\r\n?/g, "\n"), outer);
      else this.#add(isOpening ? spaced.trimStart() : spaced, outer);
    }
    if (!isElement(node)) return;
    if (outer.depth === MAX_DEPTH) throw new UnreadableFile(TOO_DEEP);
    const name = node.localName.toLowerCase();
    if (UNSHOWN.test(name) || /display: *none/i.test(node.getAttribute("style") ?? "")) return;
    const context = contextIn(node, name, outer);
    if (name === "br") this.#add("\n", context);
    else if (name === "img") this.#add(mark("Picture", node.getAttribute("alt") ?? ""), context);
    else if (name === "input") this.#add(inputFace(node), context);
    else if (name === "table") this.#table(node, context);
    else {
      if (BLOCK.test(name)) this.#flush();
      if (/^h[1-6]$/.test(name)) this.#paragraph.heading = Number(name[1]);
      if (name === "li") this.#item(node, context);
      for (const each of node.childNodes) this.#visit(each, context);
      if (BLOCK.test(name)) this.#flush();
      if (/^(?:li|h[1-6])$/.test(name)) [this.#paragraph, this.#label] = [{ kind: "paragraph", spans: [] }, []];
    }
  }

  #item(element: HTMLElement, { list = { level: 0, next: 1 } }: Context): void {
    const count = integer(element.getAttribute("value") ?? "") ?? list.next;
    list.next = count + 1;
    this.#paragraph.item = { list: "", level: list.level, isBullet: !list.format };
    this.#label = list.format ? [{ text: `${formatCount(count, list.format)}. ` }] : [];
  }

  #table(table: HTMLElement, context: Context): void {
    const within = (parent: HTMLElement, names: RegExp): HTMLElement[] =>
      [...parent.childNodes].filter(isElement).filter(({ localName }) => names.test(localName));
    for (const caption of within(table, /^caption$/i)) this.#visit(caption, context);
    this.#flush();
    /** The cells that reach down from earlier rows, by their first column. */
    const hanging = new Map<number, { end: number; lastRow: number }>();
    const elements = within(table, /^t(?:r|head|body|foot)$/i).flatMap((each) =>
      /^tr$/i.test(each.localName) ? each : within(each, /^tr$/i),
    );
    const rows = elements.map((row, at) => {
      const cells: Cell[] = [];
      const nextColumn = (): number => {
        for (;;) {
          const start = cells.at(-1)?.end ?? 0;
          const above = hanging.get(start);
          if (!above || above.lastRow < at) return start;
          this.#file.spend(20);
          cells.push({ start, end: above.end, merge: "continue", blocks: [] });
        }
      };
      for (const cell of within(row, /^t[dh]$/i)) {
        const span = (name: string): number => Math.max(integer(cell.getAttribute(name) ?? "") ?? 1, 1);
        const start = nextColumn();
        const end = start + span("colspan");
        hanging.set(start, { end, lastRow: at + span("rowspan") - 1 });
        cells.push({
          start,
          end,
          merge: "restart",
          blocks: new Page(this.#file).read(cell, contextIn(cell, "td", context)),
        });
      }
      nextColumn();
      return cells;
    });
    this.#blocks.push({ kind: "table", rows });
  }
}

function contextIn(element: HTMLElement, name: string, outer: Context): Context {
  const context = { ...outer, depth: outer.depth + 1 };
  const level = (outer.list?.level ?? -1) + 1;
  if (name === "b" || name === "strong") context.bold = true;
  if (name === "i" || name === "em") context.italic = true;
  if (/^(?:s|strike|del)$/.test(name) || /line-through/.test(element.getAttribute("style") ?? ""))
    context.struck = true;
  if (name === "sup" || name === "sub") context.script = name === "sup" ? "superscript" : "subscript";
  if (name === "a") context.link = linkTo(element.getAttribute("href") ?? "", undefined);
  if (name === "pre") context.isPreformatted = true;
  if (name === "ul") context.list = { level, next: 1 };
  if (name === "ol") {
    const format = LIST_TYPES[element.getAttribute("type")?.charAt(0) ?? ""] ?? "decimal";
    context.list = { level, format, next: integer(element.getAttribute("start") ?? "") ?? 1 };
  }
  return context;
}

function inputFace(input: HTMLElement): string {
  const type = input.getAttribute("type");
  if (type === "checkbox" || type === "radio") return checkBox(input.hasAttribute("checked"));
  return type === "hidden" ? "" : (input.getAttribute("value") ?? "");
}
