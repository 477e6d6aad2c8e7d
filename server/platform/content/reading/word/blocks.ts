import type { Script } from "../../../../../shared/scripted.ts";

export interface Look {
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
  script?: Script;
  link?: string;
  /** The prompt of a form control that nobody filled in. */
  unfilled?: boolean;
}

/** A line break is `\n` in the text. */
export interface Span extends Look {
  text: string;
}

export interface ListPlace {
  /** Levels compare within one list. Between lists, only the indent tells which is inside which. */
  list: string;
  level: number;
  isBullet: boolean;
}

/** A paragraph's number is the start of its text. */
export interface Paragraph {
  kind: "paragraph";
  spans: Span[];
  heading?: number;
  item?: ListPlace;
  indent?: number;
}

export interface Cell {
  /** Columns of the table's grid: `end` is one past the last. */
  start: number;
  end: number;
  /** A cell that is merged downwards starts in one row and continues in the next. */
  merge?: "restart" | "continue";
  blocks: Block[];
}

export interface Table {
  kind: "table";
  rows: Cell[][];
}

/** What stands outside the flow of the text, such as a page header or a footnote. */
export interface Aside {
  kind: "aside";
  label: string;
  blocks: Block[];
}

export type Block = Paragraph | Table | Aside;

export function plainParagraph(text: string): Paragraph {
  return { kind: "paragraph", spans: [{ text }] };
}

export function hasText(spans: Span[]): boolean {
  return spans.some(({ text }) => /\S/.test(text));
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** How a thing that is not text is marked where it stood. */
export function mark(kind: string, detail = ""): string {
  return detail.trim() ? `[${kind}: ${oneLine(detail)}]` : `[${kind}]`;
}
