import { SaxesParser } from "saxes";
import { UnreadableFile } from "../../../../../shared/files.ts";

export type Attributes = Record<string, string | undefined>;

/** Names come without their prefix, so strict and transitional files read alike. */
interface XmlListener {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
  /** Asked between chunks. */
  hasEnough?(): boolean;
}

const CHUNK_BYTES = 64 * 1024;

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** A package's XML is UTF-8, or UTF-16 with a byte order mark. */
function decoderFor([first]: Uint8Array): TextDecoder {
  return new TextDecoder(first === 0xff ? "utf-16le" : first === 0xfe ? "utf-16be" : "utf-8");
}

/** Walks a part without building its tree, which for a large sheet would not fit in memory. Throws on broken XML. */
export function scanXml(part: Uint8Array | undefined, listener: XmlListener): void {
  if (!part?.length) return;
  const parser = new SaxesParser({ position: false, xmlns: false });
  parser.on("opentag", ({ name, attributes }) => listener.open?.(localName(name), attributes));
  parser.on("closetag", ({ name }) => listener.close?.(localName(name)));
  parser.on("text", (text) => listener.text?.(text));
  parser.on("cdata", (text) => listener.text?.(text));
  const decoder = decoderFor(part);
  for (let at = 0; at < part.length; at += CHUNK_BYTES) {
    if (listener.hasEnough?.()) return;
    parser.write(decoder.decode(part.subarray(at, at + CHUNK_BYTES), { stream: true }));
  }
  parser.close();
}

/** The value of `r:id`, whatever its prefix. */
export function relationshipId(attributes: Attributes): string {
  return Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1] ?? "";
}

/** Names have no prefix, so the transitional and the strict namespaces read alike. */
export interface Element {
  name: string;
  attributes: Readonly<Record<string, string>>;
  children: readonly Element[];
  text: string;
}

/** Every walk of the tree may recurse. A table in a table costs three levels. */
export const MAX_DEPTH = 300;
export const TOO_DEEP = "This file nests its tables, boxes or fields too deeply to be read. Save it as a PDF.";
const NO_ATTRIBUTES = {};
const NO_CHILDREN: readonly Element[] = [];

/** Layout and editing history: most of a document's elements, and nothing that it says. */
const UNREAD = new Set(
  "proofErr bookmarkStart bookmarkEnd lastRenderedPageBreak sz szCs bCs iCs spacing jc tabs noProof kern tcW tcBorders tcMar vAlign cnfStyle tblBorders tblCellMar latentStyles".split(
    " ",
  ),
);

/** The extensions that are read here. For any other, a document's fallback says more. */
const UNDERSTOOD = new Set(["wps", "wpg", "wpc", "wp14", "w14", "w15", "a14", "v"]);

export function parseXml(bytes: Uint8Array): Element {
  const open: { element: Element; children: Element[] }[] = [];
  // A document has millions of elements and few names, so each name is kept once.
  const names = new Map<string, string>();
  let root: Element | undefined;
  scanXml(bytes, {
    open(written, attributes) {
      if (open.length === MAX_DEPTH) throw new UnreadableFile(TOO_DEEP);
      const name = names.get(written) ?? written;
      names.set(name, name);
      const element = { name, attributes: localAttributes(attributes), children: NO_CHILDREN, text: "" };
      open.push({ element, children: [] });
    },
    text(text) {
      const current = open.at(-1);
      if (current) current.element.text += text;
    },
    close(name) {
      const closed = open.pop();
      // A control's data may have an element of the same name, but that one holds text.
      if (!closed || (UNREAD.has(name) && !closed.element.text)) return;
      const { element, children } = closed;
      // A copy has no spare capacity, which would be most of a large tree's memory.
      if (children.length > 0) element.children = children.slice();
      root = element;
      for (const kept of name === "AlternateContent" ? chosenOf(element) : [element]) open.at(-1)?.children.push(kept);
    },
  });
  if (!root) throw new Error("a part is empty");
  return root;
}

function localAttributes(attributes: Attributes): Record<string, string> {
  let local: Record<string, string> | undefined;
  for (const name in attributes) {
    if (name.startsWith("w:rsid") || name.startsWith("xml")) continue;
    local ??= {};
    local[localName(name)] = attributes[name] ?? "";
  }
  return local ?? NO_ATTRIBUTES;
}

/** Each branch holds the same content for another age of reader. */
function chosenOf({ children }: Element): readonly Element[] {
  const isUnderstood = ({ attributes }: Element): boolean =>
    attributes.Requires?.split(" ").every((prefix) => UNDERSTOOD.has(prefix)) ?? true;
  return (children.find(isUnderstood) ?? children[0])?.children ?? [];
}

export function child(parent: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce((element, name) => element?.children.find((each) => each.name === name), parent);
}

export function childrenOf(parent: Element | undefined, name: string): Element[] {
  return parent?.children.filter((each) => each.name === name) ?? [];
}

/** The outermost elements of a name, in document order. */
export function descendants(parent: Element | undefined, name: string, found: Element[] = []): Element[] {
  for (const each of parent?.children ?? []) {
    if (each.name === name) found.push(each);
    else descendants(each, name, found);
  }
  return found;
}

export function valueAt(parent: Element | undefined, ...path: string[]): string | undefined {
  return child(parent, ...path)?.attributes.val;
}

export function integer(text: string | undefined): number | undefined {
  return text !== undefined && /^-?\d{1,9}$/.test(text) ? Number(text) : undefined;
}

export function isTrue(text: string | undefined): boolean {
  return text === "1" || text === "true" || text === "on";
}

/** A switch is on by being there, unless its value says otherwise. */
export function switchAt(parent: Element | undefined, ...path: string[]): boolean | undefined {
  const element = child(parent, ...path);
  return element && isTrue(element.attributes.val ?? "on");
}

/** An element that is not in the file. */
export function holding(name: string, children: readonly Element[], properties?: Element): Element {
  return { name, attributes: {}, children: properties ? [properties, ...children] : children, text: "" };
}
