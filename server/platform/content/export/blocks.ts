import type { Direction } from "../../../../shared/text-direction.ts";

/** A stretch of text in one style. */
export interface Span {
  text: string;
  bold?: boolean;
  italics?: boolean;
  strike?: boolean;
  code?: boolean;
  link?: string;
}

export interface Picture {
  type: "png" | "jpg";
  bytes: Buffer;
  alt: string;
  /** In pixels. */
  width: number;
  height: number;
}

/** What begins a list item. */
export type Marker =
  | { kind: "bullet" }
  | { kind: "task"; done: boolean }
  /** `list` tells one list of the document from another. */
  | { kind: "number"; list: number; start: number; number: number };

export interface Place {
  /** How many lists it is inside. */
  depth: number;
  quoted: boolean;
  direction: Direction;
}

export type Alignment = "left" | "center" | "right";

/** Its pictures stand under its text. */
export interface Cell {
  spans: Span[];
  pictures: Picture[];
  direction: Direction;
  alignment: Alignment;
}

export interface TableBlock {
  kind: "table";
  /** The header first. Every row has a cell for each column. */
  rows: Cell[][];
}

export type BlockBody =
  | { kind: "paragraph"; spans: Span[]; marker?: Marker }
  | { kind: "heading"; level: 1 | 2 | 3 | 4 | 5 | 6; spans: Span[] }
  | { kind: "code"; text: string }
  | { kind: "picture"; picture: Picture }
  | { kind: "rule" }
  | TableBlock;

/** A document is a flat list of these, which both PDF and DOCX can set. */
export type Block = BlockBody & Place;

/** In points, for each level of a list or a quotation. */
export const INDENT = 18;

export const INK = { text: "1C1917", muted: "6B645E", link: "1D4ED8", line: "D6D3D1", fill: "F5F4F2" } as const;

export const HEADING_POINTS = { 1: 20, 2: 15, 3: 12.5, 4: 11, 5: 11, 6: 11 } as const;

/** In points. Deep nesting stops moving right while there is still room to write. */
export function indentOf({ depth, quoted }: Place): number {
  return (Math.min(depth, 9) + Number(quoted)) * INDENT;
}

export function startSide(direction: Direction): Alignment {
  return direction === "rtl" ? "right" : "left";
}

/** A picture's size in points: as on a screen, or smaller to fit the `room` across a page that holds `pageHeight`. */
export function fitPicture(
  { width, height }: Picture,
  room: number,
  pageHeight: number,
): { width: number; height: number } {
  const scale = Math.min(72 / 96, room / width, (0.9 * pageHeight) / height);
  return { width: width * scale, height: height * scale };
}
