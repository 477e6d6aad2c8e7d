import type { Column } from "../../../../shared/app/data-type.ts";
import type { Json } from "../../../../shared/json.ts";
import { readMessage } from "./exact-numbers.ts";

// Long values cross in parts, so that neither side has to write or parse one in a single step, or hold it twice.

/** Whole rows of the table for the port `key`, as they are stored. The first part begins with the header. */
export interface TablePart {
  key: string;
  declared: readonly Pick<Column, "name" | "type">[];
  csv: string;
}

/** Part of a long list in a result, sent ahead of the value that holds the list under `key`. */
export type Piece =
  | { key: string; items: Json[] }
  /** Objects with the same keys, which are sent once. */
  | { key: string; columns: string[]; rows: Json[][] };

const ITEMS_A_PIECE = 2000;

/** Takes the long lists out of an object, and leaves empty ones. */
export function* takePieces(whole: Json): Generator<Piece> {
  if (!isObject(whole)) return;
  for (const [key, list] of Object.entries(whole)) {
    if (!Array.isArray(list) || list.length <= ITEMS_A_PIECE) continue;
    for (let at = 0; at < list.length; at += ITEMS_A_PIECE) yield pieceOf(key, list.slice(at, at + ITEMS_A_PIECE));
    whole[key] = [];
  }
}

function pieceOf(key: string, items: Json[]): Piece {
  const columns = isObject(items[0]) ? Object.keys(items[0]) : [];
  const fits = (item: Json): item is Record<string, Json> => {
    if (!isObject(item)) return false;
    const names = Object.keys(item);
    return names.length === columns.length && names.every((name, at) => name === columns[at]);
  };
  return items.every(fits) ? { key, columns, rows: items.map((item) => Object.values(item)) } : { key, items };
}

function isObject(value: unknown): value is Record<string, Json> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Joins pieces as they arrive. They may come from a script, so nothing is taken on trust. */
export class Lists {
  readonly #lists = new Map<string, Json[]>();

  add(piece: Piece): void {
    const list = this.#lists.get(piece.key) ?? [];
    this.#lists.set(piece.key, list);
    if ("items" in piece) {
      for (const item of piece.items) list.push(item);
      return;
    }
    const { columns, rows } = piece;
    // Copying a blank row makes every key an own property, even `__proto__`.
    const blank: Record<string, Json> = Object.fromEntries(columns.map((name) => [name, null]));
    for (const row of rows) {
      if (row.length !== columns.length) throw new TypeError("A row does not fit its columns.");
      const record = { ...blank };
      columns.forEach((name, at) => {
        record[name] = row[at] ?? null;
      });
      list.push(record);
    }
  }

  /** Puts each list in its place. */
  moveInto(whole: unknown): void {
    for (const [key, list] of this.#lists) {
      if (!isObject(whole) || !Object.hasOwn(whole, key)) throw new TypeError("A list was sent for no place.");
      whole[key] = list;
    }
  }
}

type Row = Record<string, unknown>;

/** Makes a script's rows from stored text, so that the server need not parse it. Cells are as in `tableToRecords`. */
export class TableReader {
  readonly rows: Row[] = [];
  #toRow: ((cells: string[]) => Row) | undefined;

  add({ csv, declared }: TablePart): void {
    for (const cells of storedRows(csv)) {
      if (this.#toRow) this.rows.push(this.#toRow(cells));
      else this.#toRow = rowMaker(cells, declared);
    }
  }
}

/** Every row ends in CRLF, and a cell that holds a quote, a comma or a line break is quoted. */
function* storedRows(csv: string): Generator<string[]> {
  let cells: string[] = [];
  let [comma, rowEnd] = [-1, -1];
  const next = (text: string, from: number): number => {
    const found = csv.indexOf(text, from);
    return found < 0 ? csv.length : found;
  };
  for (let at = 0; at < csv.length; ) {
    let end: number;
    if (csv[at] === '"') {
      end = at;
      while (csv[end] === '"') end = next('"', end + 1) + 1;
      cells.push(csv.slice(at + 1, end - 1).replaceAll('""', '"'));
    } else {
      if (comma < at) comma = next(",", at);
      if (rowEnd < at) rowEnd = next("\r", at);
      end = Math.min(comma, rowEnd);
      cells.push(csv.slice(at, end));
    }
    at = end + 1;
    if (csv[end] === ",") continue;
    yield cells;
    cells = [];
    at++;
  }
}

function rowMaker(columns: string[], declared: TablePart["declared"]): (cells: string[]) => Row {
  const typed = columns.map((name) => ({ name, type: declared.find((column) => column.name === name)?.type }));
  const blank: Row = Object.fromEntries(columns.map((name) => [name, null]));
  return (cells) => {
    const row = { ...blank };
    let at = 0;
    for (const { name, type } of typed) row[name] = cellValue(cells[at++] ?? "", type);
    return row;
  };
}

function cellValue(cell: string, type: Column["type"] = "string"): unknown {
  if (type === "string") return cell;
  if (cell === "") return null;
  if (type !== "number") return type === "boolean" ? cell === "true" : cell;
  const value = Number(cell) + 0;
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : readMessage(JSON.stringify(value));
}
