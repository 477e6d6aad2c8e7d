import { unitKeeper } from "../../../../../shared/table/number-cell.ts";
import { type Attributes, isTrue, relationshipId, scanXml } from "../office/xml.ts";
import { ISO_DATE, type NumberFormat } from "./number-format.ts";
import type { SheetEntry, Workbook } from "./open-workbook.ts";
import { RichText, struckOut, unescapeText } from "./rich-text.ts";

export const SHEET_COLUMNS = 16_384;
const SHEET_ROWS = 1_048_576;
const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS_FROM_1900_TO_1904 = 1462;

/** Counted from 0. */
export interface Place {
  row: number;
  column: number;
}

/** Its last row and column are part of it. */
export interface Range {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

/** What was typed as text, a stored quantity, or another stored value such as a date, a rate or a code. */
export type CellKind = "text" | "amount" | "value";

/** The cells that show something, as parallel lists: an object for each would take several times the memory. */
interface Cells {
  rows: number[];
  columns: number[];
  texts: string[];
  kinds: CellKind[];
}

export interface SheetContent {
  cells: Cells;
  merges: Range[];
  hiddenRows: Set<number>;
  hiddenColumns: Set<number>;
  /** Visible formulas whose result the file does not hold, by their cell's index. */
  uncalculated: { index: number; formula: string }[];
  links: (Place & { relationship: string })[];
  /** The relationship of each form control, by the id of its shape. */
  controls: Map<string, string>;
  /** Whether the reading stopped at the most rows that were asked for. */
  isCut: boolean;
}

function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; at < address.length && address.charCodeAt(at) > 64; at++) {
    column = column * 26 + (address.charCodeAt(at) & 31);
  }
  return column - 1;
}

/** Of `B2`, `B2:C9`, `B:C` or `2:9`. */
export function rangeOf(reference: string): Range {
  const [from = "", to = from] = reference.replaceAll("$", "").split(":");
  const rowOf = (address: string, absent: number): number => Number(/\d+/.exec(address)?.[0] ?? absent) - 1;
  const right = columnOf(to);
  return {
    top: rowOf(from, 1),
    left: Math.max(columnOf(from), 0),
    bottom: Math.min(rowOf(to, SHEET_ROWS), SHEET_ROWS - 1),
    right: right < 0 ? SHEET_COLUMNS - 1 : Math.min(right, SHEET_COLUMNS - 1),
  };
}

export function addressOf({ row, column }: Place): string {
  let letters = "";
  for (let rest = column; rest >= 0; rest = Math.floor(rest / 26) - 1) {
    letters = String.fromCharCode(65 + (rest % 26)) + letters;
  }
  return `${letters}${row + 1}`;
}

/** Days since 1900 as a spreadsheet counts them, with a 29 February in that year. Its dates have no zone. */
function serialOf(iso: string): number {
  const local = iso.replace(/(:\d\d(?:\.\d+)?)(?:Z|[+-]\d\d:?\d\d)$/, "$1").replace(/^T?(?=\d\d:)/, "1899-12-30T");
  const days = (Date.parse(local.includes("T") ? `${local}Z` : local) - Date.UTC(1899, 11, 30)) / DAY_MS;
  return days >= 1 && days < 61 ? days - 1 : days;
}

class SheetScanner {
  readonly content: SheetContent = {
    cells: { rows: [], columns: [], texts: [], kinds: [] },
    merges: [],
    hiddenRows: new Set(),
    hiddenColumns: new Set(),
    uncalculated: [],
    links: [],
    controls: new Map(),
    isCut: false,
  };
  readonly #workbook: Workbook;
  readonly #mostRows: number;
  readonly #inline: RichText;
  /** XlsxWriter and its like store 0 for every formula. One other result shows that the zeros are real. */
  #zeroResults: SheetContent["uncalculated"] | undefined;
  /** By column, the cells that show each unit. */
  readonly #units = new Map<number, Map<string, number[]>>();
  #row = -1;
  #column = -1;
  #shownRows = 0;
  #lastShownRow = -1;
  #cell: Attributes | undefined;
  #within = "";
  #value: string | undefined;
  #formula: string | undefined;

  constructor(workbook: Workbook, mostRows: number) {
    this.#workbook = workbook;
    this.#mostRows = mostRows;
    this.#inline = new RichText({ marksStrikes: workbook.view === "document" });
    this.#zeroResults = workbook.awaitsCalculation ? [] : undefined;
  }

  hasEnough(): boolean {
    this.content.isCut = this.#shownRows > this.#mostRows;
    return this.content.isCut;
  }

  open(name: string, attributes: Attributes): void {
    this.#within = this.#cell ? name : "";
    if (!this.#cell) this.#openOutsideCell(name, attributes);
    else if (name === "v") this.#value = "";
    else if (name === "f") this.#formula ??= "";
    else this.#inline.open(name, attributes);
  }

  text(text: string): void {
    if (this.#within === "v") this.#value += text;
    else if (this.#within === "f") this.#formula += text;
    else this.#inline.text(text);
  }

  close(name: string): void {
    this.#within = "";
    if (name === "c" && this.#cell) {
      this.#closeCell(this.#cell);
      this.#cell = this.#value = this.#formula = undefined;
    } else if (name === "sheetData") {
      this.content.uncalculated = this.content.uncalculated.concat(this.#zeroResults ?? []);
      this.#nameMixedUnits();
    } else this.#inline.close(name);
  }

  #openOutsideCell(name: string, attributes: Attributes): void {
    const { content } = this;
    if (name === "c") {
      this.#cell = attributes;
      this.#column = attributes.r ? columnOf(attributes.r) : this.#column + 1;
      return;
    }
    const { r, ref = "", hidden, ht, width, min, max, shapeId = "" } = attributes;
    if (name === "row") {
      this.#row = r ? Number(r) - 1 : this.#row + 1;
      this.#column = -1;
      if (isTrue(hidden) || (ht && Number(ht) === 0)) content.hiddenRows.add(this.#row);
    } else if (name === "col" && (isTrue(hidden) || (width && Number(width) === 0))) {
      const end = Math.min(Number(max), SHEET_COLUMNS);
      for (let column = Math.max(Number(min) - 1, 0); column < end; column++) content.hiddenColumns.add(column);
    } else if (name === "mergeCell" && ref) {
      content.merges.push(rangeOf(ref));
    } else if (name === "hyperlink") {
      const { top, left } = rangeOf(ref);
      content.links.push({ row: top, column: left, relationship: relationshipId(attributes) });
    } else if (name === "control") {
      content.controls.set(shapeId, relationshipId(attributes));
    }
  }

  #closeCell({ t: type = "n", s }: Attributes): void {
    const inline = this.#inline.take();
    const stored = this.#value ?? "";
    const { format, isStruck } = this.#workbook.styleAt(Number(s ?? 0));
    const formula = inline ? undefined : this.#formula;
    // A formula's empty text is stored as an empty value, but no other result is.
    if (formula !== undefined && stored === "" && (type !== "str" || this.#value === undefined)) {
      this.#markFormula(this.content.uncalculated, formula);
      this.#add(`=${formula}`, "text");
      return;
    }
    if (!inline && !stored && formula === undefined) return;
    const [text, kind] = inline ? [format.text(inline), "text" as const] : this.#read(type, stored, format);
    if (formula !== undefined && stored !== "0") this.#zeroResults = undefined;
    if (!text.trim()) return;
    if (formula !== undefined) this.#markFormula(this.#zeroResults, formula);
    if (kind === "amount" && format.unit && this.#isShown()) this.#noteUnit(format.unit);
    this.#add(isStruck ? struckOut(text) : text, kind);
  }

  /** For the cell that is added next. */
  #noteUnit(unit: string): void {
    const column = this.#units.get(this.#column) ?? new Map<string, number[]>();
    const indexes = column.get(unit) ?? [];
    indexes.push(this.content.cells.texts.length);
    this.#units.set(this.#column, column.set(unit, indexes));
  }

  /** As plain numbers, dollars and euros in one column, or grams and pounds, would be added up. */
  #nameMixedUnits(): void {
    const { texts } = this.content.cells;
    for (const column of this.#units.values()) {
      if (![...column.keys()].some(unitKeeper())) continue;
      for (const [unit, indexes] of column) for (const index of indexes) texts[index] += ` ${unit}`;
    }
  }

  /** For the cell that is added next. */
  #markFormula(list: SheetContent["uncalculated"] | undefined, formula: string): void {
    if (list && this.#isShown()) list.push({ index: this.content.cells.texts.length, formula });
  }

  #read(type: string, stored: string, format: NumberFormat): [text: string, kind: CellKind] {
    const { strings, isFrom1904, view } = this.#workbook;
    switch (type) {
      case "s": {
        const text = strings[Number(stored)];
        if (text === undefined) throw new Error(`the text of cell ${this.#address()} is missing`);
        return [text && format.text(text), "text"];
      }
      case "b": {
        const word = String(isTrue(stored.trim().toLowerCase()));
        return [view === "table" ? word : word.toUpperCase(), "value"];
      }
      case "e":
        return [stored, "text"];
      case "d": {
        const serial = serialOf(stored.trim());
        if (Number.isNaN(serial)) return [stored, "text"];
        return [(format.isTemporal ? format : ISO_DATE).number(serial, stored), "value"];
      }
      case "n": {
        const digits = stored.trim();
        const value = Number(digits);
        if (!digits || !Number.isFinite(value)) return [stored, "text"];
        const shift = isFrom1904 && format.countsDays(value) ? DAYS_FROM_1900_TO_1904 : 0;
        return [format.number(value + shift, digits), format.isAmount ? "amount" : "value"];
      }
      default:
        return [format.text(unescapeText(stored)), "text"];
    }
  }

  #isShown(): boolean {
    return !this.content.hiddenRows.has(this.#row) && !this.content.hiddenColumns.has(this.#column);
  }

  #address(): string {
    return this.#cell?.r ?? addressOf({ row: this.#row, column: this.#column });
  }

  #add(text: string, kind: CellKind): void {
    const row = this.#row;
    const column = this.#column;
    if (!(Number.isInteger(row) && row >= 0 && row < SHEET_ROWS && column >= 0 && column < SHEET_COLUMNS)) {
      throw new Error(`cell ${this.#address()} lies outside the sheet`);
    }
    const { cells } = this.content;
    cells.rows.push(row);
    cells.columns.push(column);
    cells.texts.push(text);
    cells.kinds.push(kind);
    if (row === this.#lastShownRow || !this.#isShown()) return;
    this.#lastShownRow = row;
    this.#shownRows++;
  }
}

/** Reads a sheet's cells, and stops soon after `mostRows` rows that show something. */
export function scanSheet(workbook: Workbook, sheet: SheetEntry, mostRows: number): SheetContent {
  const part = workbook.parts.bytes(sheet.path);
  if (!part) throw new Error(`the sheet “${sheet.name}” is missing`);
  const scanner = new SheetScanner(workbook, mostRows);
  scanXml(part, scanner);
  return scanner.content;
}
