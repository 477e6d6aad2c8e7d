import type { Json } from "../../../../shared/json.ts";

/**
 * Part of a long list, sent ahead of the value that holds the list under `key`. Neither side then has to write or
 * parse the whole list in one step, or hold it twice.
 */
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

  /** Puts each list in its place, and forgets it. */
  moveInto(whole: unknown): void {
    for (const [key, list] of this.#lists) {
      if (!isObject(whole) || !Object.hasOwn(whole, key)) throw new TypeError("A list was sent for no place.");
      whole[key] = list;
    }
    this.#lists.clear();
  }
}
