import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { type RawBuilder, sql } from "kysely";
import { copyBytes, type Db } from "../db/index.ts";
import { collectChunks } from "../json/index.ts";

export interface StoredBlob {
  /** SHA-256, in hex. */
  hash: string;
  size: number;
}

const CHUNK_BYTES = 1024 * 1024;

/** Bytes that fit in one row, and so can be stored as part of another statement. */
export interface SmallBlob {
  hash: string;
  bytes: Uint8Array;
}

export function isSmallBlob(size: number): boolean {
  return size <= CHUNK_BYTES;
}

/**
 * A common table expression, `put_blobs`, that stores small blobs for the statement that refers to them. Its text is
 * the same for any list, so it can be prepared. It spares and renews rows as `insertHead` does, in the order of their
 * hashes, so that two statements cannot deadlock.
 */
export function putSmallBlobs(blobs: readonly SmallBlob[]): RawBuilder<unknown> {
  const distinct = new Map(blobs.map(({ hash, bytes }) => [hash, bytes]));
  const parts = [...distinct.values()];
  const sizes = parts.map(({ length }) => length);
  const starts: number[] = [];
  for (const at of sizes.keys()) starts.push((starts[at - 1] ?? 1) + (sizes[at - 1] ?? 0));
  // One bytea travels as it is, where an array of them would travel as hex.
  return sql`put_blobs as (
    insert into blobs (hash, size, head)
    select given.hash, given.size, substring(${Buffer.concat(parts)}::bytea from given.start for given.size)
    from unnest(${[...distinct.keys()]}::text[], ${starts}::int[], ${sizes}::int[]) as given (hash, start, size)
    where not exists (select from blobs where hash = given.hash and put_at > now() - interval '1 hour')
    order by given.hash
    on conflict (hash) do update set put_at = now()
  )`;
}

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/**
 * Stores bytes once. Pruning leaves them alone for long enough that the row which refers to them can be written in a
 * later transaction, which is best: a first put holds a lock until its transaction ends.
 */
export async function putBlob(db: Db, source: Uint8Array | AsyncIterable<Uint8Array>): Promise<StoredBlob> {
  if (!(source instanceof Uint8Array)) return putStream(db, source);
  const blob = { hash: await hashOf(source), size: source.length };
  if (isSmallBlob(blob.size)) await insertHead(db, blob, source);
  else await insertChunks(db, blob, slices(source));
  return blob;
}

/** The hash is known only at the end, and a slow sender must not hold a connection, so a stream waits on disk. */
async function putStream(db: Db, source: AsyncIterable<Uint8Array>): Promise<StoredBlob> {
  const folder = await mkdtemp(join(tmpdir(), "stagecraft-blob-"));
  const path = join(folder, "bytes");
  try {
    await writeFile(path, source);
    return await putFile(db, path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** `putBlob`, of a file's bytes. */
export async function putFile(db: Db, path: string): Promise<StoredBlob> {
  const digest = createHash("sha256");
  let size = 0;
  for await (const chunk of fileChunks(path)) {
    digest.update(chunk);
    size += chunk.length;
  }
  const blob = { hash: digest.digest("hex"), size };
  await insertChunks(db, blob, size > 0 ? fileChunks(path) : [new Uint8Array()]);
  return blob;
}

/** Opens the file only when the first chunk is asked for. */
export async function* fileChunks(path: string, length = CHUNK_BYTES): AsyncGenerator<Uint8Array> {
  yield* createReadStream(path, { highWaterMark: length });
}

export async function hashOf(bytes: Uint8Array): Promise<string> {
  const digest = createHash("sha256");
  for (const slice of slices(bytes)) {
    digest.update(slice);
    if (slice.length === CHUNK_BYTES) await setImmediate();
  }
  return digest.digest("hex");
}

function* slices(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

/**
 * Whether the row is new. A blob that was put within the hour is neither written nor locked, so runs that produce
 * the same bytes do not queue behind each other. `xmax` is 0 on an inserted row and not on an updated one.
 */
async function insertHead(db: Db, { hash, size }: StoredBlob, head: Uint8Array): Promise<boolean> {
  const { rows } = await sql<{ inserted: boolean }>`
    insert into blobs (hash, size, head)
    select ${hash}, ${size}, ${head}
    where not exists (select from blobs where hash = ${hash} and put_at > now() - interval '1 hour')
    on conflict (hash) do update set put_at = now()
    returning xmax = 0 as inserted`.execute(db);
  return rows[0]?.inserted ?? false;
}

async function insertChunks(db: Db, blob: StoredBlob, chunks: Chunks): Promise<void> {
  if (!db.isTransaction) return db.transaction().execute((trx) => insertChunks(trx, blob, chunks));
  let position = 0;
  for await (const bytes of chunks) {
    if (position > 0) await db.insertInto("blob_chunks").values({ hash: blob.hash, position, bytes }).execute();
    else if (!(await insertHead(db, blob, bytes))) return;
    position++;
  }
}

export async function* blobChunks(db: Db, hash: string): AsyncGenerator<Uint8Array> {
  const blob = await db.selectFrom("blobs").select(["size", "head"]).where("hash", "=", hash).executeTakeFirstOrThrow();
  yield blob.head;
  for (let position = 1, read = blob.head.length; read < blob.size; position++) {
    const place = sql`hash = ${sql.lit(hash)} and position = ${sql.lit(position)}`;
    const bytes = await copyBytes(db, sql`select bytes from blob_chunks where ${place}`);
    read += bytes.length;
    yield bytes;
  }
}

export function readBlob(db: Db, hash: string): Promise<Buffer> {
  return collectChunks(blobChunks(db, hash));
}

/** Holds no connection between chunks, however slow the reader is. */
export function streamBlob(db: Db, hash: string): Readable {
  return Readable.from(blobChunks(db, hash), { objectMode: false });
}

/** The first bytes of many blobs, by hash, in one statement. `length` is at most that of a chunk. */
export async function readBlobStarts(db: Db, hashes: string[], length: number): Promise<Map<string, Uint8Array>> {
  if (hashes.length === 0) return new Map();
  const { rows } = await sql<{ hash: string; bytes: Uint8Array }>`
    select hash, substring(head for ${length}::int) as bytes from blobs where hash = any(${hashes})
  `.execute(db);
  return new Map(rows.map(({ hash, bytes }) => [hash, bytes]));
}

/** Read from the catalog, so a new table that refers to blobs needs nothing here. A blob's own chunks do not count. */
async function unreferencedConditions(db: Db): Promise<RawBuilder<unknown>[]> {
  const { rows } = await sql<{ table_name: string; column_name: string }>`
    select relname as table_name, attname as column_name
    from pg_constraint
    join pg_class on pg_class.oid = conrelid
    join pg_attribute on attrelid = conrelid and attnum = conkey[1]
    where confrelid = 'blobs'::regclass and relname <> 'blob_chunks'`.execute(db);
  return rows.map(
    (row) =>
      sql`not exists (select from ${sql.id(row.table_name)} r where ${sql.id("r", row.column_name)} = blobs.hash)`,
  );
}

/**
 * Deletes the blobs that nothing refers to and that nobody has put for a day, and returns how many. A concurrent
 * `putBlob` either renews the row first, which spares it, or waits for the delete and stores the bytes again.
 */
export async function pruneBlobs(db: Db, batchSize = 200): Promise<number> {
  const conditions = [sql`put_at < now() - interval '1 day'`, ...(await unreferencedConditions(db))];
  const deleteBatch = sql`
    with doomed as (
      select hash from blobs where ${sql.join(conditions, sql` and `)} limit ${batchSize} for update skip locked
    )
    delete from blobs using doomed where blobs.hash = doomed.hash`;
  let total = 0;
  for (;;) {
    const deleted = Number((await deleteBatch.execute(db)).numAffectedRows ?? 0);
    total += deleted;
    if (deleted < batchSize) return total;
  }
}
