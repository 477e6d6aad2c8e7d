import type { Part } from "../office/office-package.ts";
import { child, childrenOf, type Element, integer, switchAt, valueAt } from "../office/xml.ts";
import { type Aside, type Block, oneLine } from "./blocks.ts";
import { formatCount } from "./number-formats.ts";
import { numberFormatOf } from "./numbering.ts";
import { type Source, Story, type StoryListener } from "./story.ts";
import { writeMarkdown } from "./write-markdown.ts";

const MAX_QUOTED = 100;
const PAGES = { first: ", first page", default: "", even: ", even pages" };
/** It says nothing once the pages are gone. */
const ONLY_PAGE_NUMBER = /^[^\p{L}\p{N}]*(?:page)?[^\p{L}\p{N}]*(?:of[^\p{L}\p{N}]*)?$/iu;

type NoteKind = "footnote" | "endnote" | "comment";

interface Notes {
  story: Story;
  /** Each is taken out once it is shown. */
  byId: Map<string | undefined, Element>;
  count: number;
}

/** The text of a document, with each section's header before it, and its notes and footer after it. */
export function readBody(source: Source, main: Part): Block[] {
  return new Body(source, main).read();
}

/** A break counts neither in a table or a box, nor in a paragraph whose mark was deleted. */
function sectionsOf(element: Element): Element[] {
  if (element.name === "sectPr") return [element];
  const isPassed = /^(?:tbl|r|pPrChange)$/.test(element.name) || child(element, "rPr", "del");
  return isPassed ? [] : element.children.flatMap(sectionsOf);
}

class Body implements StoryListener {
  readonly #source: Source;
  readonly #main: Part;
  readonly #settings?: Element;
  readonly #sections: Element[];
  readonly #notes = new Map<NoteKind, Notes>();
  readonly #resolved: Set<string | undefined>;
  /** The start of the text that each comment is about, and the comments whose text is still being read. */
  readonly #quoted = new Map<string, string>();
  readonly #quoting = new Set<string>();
  /** A section that names no header of a kind has that of the section before. */
  readonly #margins = new Map<string, string | undefined>();
  readonly #shown = new Set<string>();
  readonly #done: Block[][] = [];
  readonly #closing: Aside[] = [];
  #footnotes: Aside[] = [];

  constructor(source: Source, main: Part) {
    this.#source = source;
    this.#main = main;
    this.#settings = source.file.ofKind(main, "settings")?.root;
    this.#sections = sectionsOf(main.root);
    for (const kind of ["footnote", "endnote", "comment"] as const) {
      const part = source.file.ofKind(main, `${kind}s`);
      const byId = new Map(childrenOf(part?.root, kind).map((note) => [note.attributes.id, note]));
      if (part) this.#notes.set(kind, { story: new Story(source, part), byId, count: 0 });
    }
    const states = childrenOf(source.file.ofKind(main, "commentsExtended")?.root, "commentEx");
    this.#resolved = new Set(
      states.filter(({ attributes }) => attributes.done === "1").map(({ attributes }) => attributes.paraId),
    );
  }

  read(): Block[] {
    this.#endSection(new Story(this.#source, this.#main, this).read(this.#main.root));
    return [...this.#done.flat(), ...this.#closing];
  }

  sectionEnd(section: Element, blocks: Block[]): void {
    if (section === this.#sections[this.#done.length]) this.#endSection(blocks);
  }

  #endSection(blocks: Block[]): void {
    const [headers, footers] = [this.#margin("header"), this.#margin("footer")];
    this.#done.push([...headers, ...blocks.splice(0), ...this.#footnotes, ...footers]);
    this.#footnotes = [];
    for (const [kind, notes] of this.#notes) {
      if (valueAt(this.#noteSetting(kind, "numRestart"), "numRestart") === "eachSect") notes.count = 0;
    }
  }

  commentRange(id: string, isOpen: boolean): void {
    if (isOpen && !this.#quoted.has(id)) this.#quoting.add(id);
    else this.#quoting.delete(id);
  }

  text(text: string): void {
    for (const id of this.#quoting) {
      const quoted = (this.#quoted.get(id) ?? "") + text;
      const isCut = quoted.length > MAX_QUOTED;
      this.#quoted.set(id, isCut ? `${quoted.slice(0, MAX_QUOTED).replace(/[\ud800-\udbff]$/, "")}…` : quoted);
      if (isCut) this.#quoting.delete(id);
    }
  }

  reference({ name, attributes: { id = "" } }: Element, ownMark: string | undefined): string {
    const kind = name === "footnoteReference" ? "footnote" : name === "endnoteReference" ? "endnote" : "comment";
    const notes = this.#notes.get(kind);
    const note = notes?.byId.get(id);
    if (!notes || !note) return ownMark ?? "";
    notes.byId.delete(id);
    const start = integer(valueAt(this.#noteSetting(kind, "numStart"), "numStart")) ?? 1;
    const format = numberFormatOf(this.#noteSetting(kind, "numFmt")) ?? (kind === "endnote" ? "lowerRoman" : "decimal");
    const title =
      `${kind.charAt(0).toUpperCase()}${kind.slice(1)} ${ownMark ?? formatCount(start + notes.count++, format)}`.trim();
    const label = `[${title}${kind === "comment" ? this.#aboutComment(note) : ""}]`;
    (kind === "footnote" ? this.#footnotes : this.#closing).push({
      kind: "aside",
      label,
      blocks: notes.story.read(note),
    });
    return `[${title}]`;
  }

  #aboutComment(comment: Element): string {
    const { id = "", author } = comment.attributes;
    const quoted = oneLine(this.#quoted.get(id) ?? "");
    const isResolved = this.#resolved.has(childrenOf(comment, "p").at(-1)?.attributes.paraId ?? "");
    return `${author ? ` by ${author}` : ""}${quoted && ` on “${quoted}”`}${isResolved ? ", resolved" : ""}`;
  }

  /** The properties that hold a setting: the current section's, or else the document's. */
  #noteSetting(kind: NoteKind, name: string): Element | undefined {
    return [this.#sections[this.#done.length], this.#settings]
      .map((parent) => child(parent, `${kind}Pr`))
      .find((properties) => child(properties, name));
  }

  /** The headers or footers that the current section shows, less those that were given before. */
  #margin(side: "header" | "footer"): Aside[] {
    const section = this.#sections[this.#done.length];
    for (const { attributes } of childrenOf(section, `${side}Reference`)) {
      this.#margins.set(`${side} ${attributes.type ?? "default"}`, attributes.id);
    }
    const isShown = {
      default: true,
      first: switchAt(section, "titlePg"),
      even: switchAt(this.#settings, "evenAndOddHeaders"),
    };
    return (["default", "first", "even"] as const).flatMap((type): Aside[] => {
      const key = `${side} ${type}`;
      const part = isShown[type] ? this.#source.file.linked(this.#main, this.#margins.get(key)) : undefined;
      if (!part) return [];
      this.#margins.delete(key);
      const blocks = new Story(this.#source, part).read(part.root);
      const text = writeMarkdown(blocks);
      if (this.#shown.has(side + text) || (text.length < 100 && ONLY_PAGE_NUMBER.test(text))) return [];
      this.#shown.add(side + text);
      return [{ kind: "aside", label: `[Page ${side}${PAGES[type]}]`, blocks }];
    });
  }
}
