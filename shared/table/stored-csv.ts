import Papa from "papaparse";
import type { RowSource, Table } from "./table.ts";

type Newline = "\r\n" | "\n";

const NEEDS_QUOTES = /[",\r\n\uFEFF]/;

function writeCell(cell: string): string {
  return NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** A lone empty cell is quoted, because most readers skip a blank line. */
export function writeCsvRow(cells: readonly string[]): string {
  return cells.map(writeCell).join(",") || '""';
}

/** RFC 4180 with a header. A table with no columns is the empty text. */
export function writeCsv(table: Table, newline?: Newline): string {
  return [...csvInParts(table, newline)].join("");
}

/** A few milliseconds of work, however long the rows are. */
const PART_CHARACTERS = 256 * 1024;

export function* csvInParts({ columns, rows }: RowSource, newline: Newline = "\r\n"): Generator<string> {
  if (columns.length === 0) return;
  let part = writeCsvRow(columns) + newline;
  for (const row of rows) {
    if (part.length >= PART_CHARACTERS) {
      yield part;
      part = "";
    }
    part += writeCsvRow(row) + newline;
  }
  yield part;
}

function storedRows(text: string): string[][] {
  return Papa.parse<string[]>(text, { delimiter: ",", newline: "\r\n" }).data.slice(0, -1);
}

/** The exact inverse of `writeCsv`. Text from anywhere else goes through `splitRows`. */
export function readStoredCsv(text: string): Table {
  const rows = storedRows(text);
  return { columns: rows[0] ?? [], rows: rows.slice(1) };
}

/** In a stored csv, a line feed outside quotes ends a row. Only new text is looked at, as one cell may span many chunks. */
function endOfLastRow(text: string, startsQuoted: boolean): { end: number; endsQuoted: boolean } {
  let endsQuoted = startsQuoted;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) endsQuoted = !endsQuoted;
  let isQuoted = endsQuoted;
  for (let at = text.length - 1; at >= 0; at--) {
    if (text[at] === '"') isQuoted = !isQuoted;
    else if (text[at] === "\n" && !isQuoted) return { end: at + 1, endsQuoted };
  }
  return { end: 0, endsQuoted };
}

/** Takes a stored csv's chunks in order, and gives the text of the rows that end in each. */
function storedTextReader(): (chunk: Uint8Array) => string {
  const decoder = new TextDecoder();
  let pending = "";
  let isQuoted = false;
  return (chunk) => {
    const text = decoder.decode(chunk, { stream: true });
    const { end, endsQuoted } = endOfLastRow(text, isQuoted);
    const whole = end > 0 ? pending + text.slice(0, end) : "";
    isQuoted = endsQuoted;
    pending = end > 0 ? text.slice(end) : pending + text;
    return whole;
  };
}

/** The rows of a stored csv, header first, taking each chunk only when its rows are asked for. */
export function* eachStoredRow(chunks: Iterable<Uint8Array>): Generator<string[]> {
  const read = storedTextReader();
  for (const chunk of chunks) yield* storedRows(read(chunk));
}

/** The same rows, a batch for each chunk, so that a large table never blocks for long. */
export async function* streamStoredRows(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string[][]> {
  for await (const text of streamStoredText(chunks)) yield storedRows(text);
}

/** The text of a stored csv: for each chunk, the rows that end in it. */
export async function* streamStoredText(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const read = storedTextReader();
  for await (const chunk of chunks) yield read(chunk);
}

/** `readStoredCsv`, a chunk at a time. */
export async function readStoredChunks(chunks: AsyncIterable<Uint8Array>): Promise<Table> {
  const rows: string[][] = [];
  for await (const batch of streamStoredRows(chunks)) {
    for (const row of batch) rows.push(row);
  }
  return { columns: rows.shift() ?? [], rows };
}
