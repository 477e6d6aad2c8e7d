// pg reads every value as text, and so a bytea as hex. A binary COPY sends the bytes as they are, which for a large
// value takes a fraction of the time and memory.
import { type RawBuilder, sql } from "kysely";
import pg from "pg";
import type { Db } from "./database.ts";

const ENDING = " to stdout (format binary)";
/** The signature and the flags. Then come the header's extension, a row's count of fields, and its first field. */
const FIXED_HEADER_BYTES = 15;

/** The bytes that `select` gives as its one row and column. It can have literals, but no parameters. */
export async function copyBytes(db: Db, select: RawBuilder<unknown>): Promise<Buffer> {
  const { rows } = await sql<Buffer>`copy (${select})${sql.raw(ENDING)}`.execute(db);
  const [data = Buffer.alloc(0)] = rows;
  const row = FIXED_HEADER_BYTES + 4 + data.readUInt32BE(FIXED_HEADER_BYTES);
  const length = data.readInt16BE(row) === 1 ? data.readInt32BE(row + 2) : -1;
  if (length < 0) throw new Error("The bytes are not in the database.");
  return data.subarray(row + 6, row + 6 + length);
}

export function isCopy(text: string): boolean {
  return text.endsWith(ENDING);
}

/** Its rows are Postgres's messages: one for each row, the first of them with the header. */
export function runCopy(client: pg.ClientBase, text: string): Promise<pg.QueryResult> {
  return new Promise((resolve, reject) => {
    const rows: Buffer[] = [];
    const query = new pg.Query(text, (error, result) => (error ? reject(error) : resolve({ ...result, rows })));
    // A chunk is a view of the parser's own buffer, which the next message overwrites.
    client.query(
      Object.assign(query, { handleCopyData: ({ chunk }: { chunk: Buffer }) => rows.push(Buffer.from(chunk)) }),
    );
  });
}
