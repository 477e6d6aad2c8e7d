import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { createUpload } from "../../features/files/uploads.ts";
import { encodeContent } from "../content/content.ts";
import { contentFromBytes, loadContent, prepareContent, storeContent } from "../content/store-content.ts";
import { createTestDatabase } from "../db/testing/test-database.ts";
import { hashOf, pruneBlobs, putBlob, putSmallBlobs, readBlob, streamBlob } from "./blobs.ts";

const MB = 1024 * 1024;
const { db, addUser, close } = await createTestDatabase();
afterAll(close);

async function age(): Promise<void> {
  await sql`update blobs set put_at = now() - interval '2 days'`.execute(db);
}

async function isWaitingOnLock(): Promise<boolean> {
  const { rows } = await sql`
    select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`.execute(db);
  return rows.length > 0;
}

test.each([0, 1, MB, MB + 1, 20 * MB])("%i bytes come back the same, whole or streamed", async (size) => {
  const bytes = randomBytes(size);
  const blob = await putBlob(db, Readable.from([bytes.subarray(0, 7), bytes.subarray(7)]));
  expect(await putBlob(db, bytes)).toEqual(blob);
  expect(blob.size).toBe(size);
  expect(bytes.equals(await readBlob(db, blob.hash))).toBe(true);
  expect(bytes.equals(await buffer(streamBlob(db, blob.hash)))).toBe(true);
});

test("a long table is stored as the same bytes as a short one would be, and comes back whole", async () => {
  const rows = Array.from({ length: 5000 }, (_, n) => [`${n}`, "季\r\n".repeat(60)]);
  const content = { format: "csv" as const, table: { columns: ["n", "note"], rows } };
  const stored = await storeContent(db, content, "out");
  expect(stored.blob_hash).toBe((await putBlob(db, encodeContent(content, "out").bytes)).hash);
  expect(await loadContent(db, stored)).toEqual(content);
  const prepared = await prepareContent(content, "out");
  expect(prepared.stored).toEqual(stored);
  expect(await contentFromBytes(stored, prepared.bytes)).toEqual(content);
});

test("a small blob is written and read in one statement each", async () => {
  let statements = 0;
  const counted = db.withPlugin({
    transformQuery({ node }) {
      statements++;
      return node;
    },
    transformResult: async ({ result }) => result,
  });
  const { hash } = await putBlob(counted, randomBytes(400_000));
  await readBlob(counted, hash);
  expect(statements).toBe(2);
});

test("small blobs travel in another statement, which renews the old ones among them", async () => {
  const old = randomBytes(9);
  await putBlob(db, old);
  await age();
  const list = [randomBytes(5), Buffer.alloc(0), old, randomBytes(MB), old];
  const blobs = await Promise.all(list.map(async (bytes) => ({ hash: await hashOf(bytes), bytes })));
  await sql`with ${putSmallBlobs(blobs)} select 1`.execute(db);
  await sql`with ${putSmallBlobs([])} select 1`.execute(db);
  await pruneBlobs(db);
  for (const { hash, bytes } of blobs) expect(bytes.equals(await readBlob(db, hash))).toBe(true);
  expect(putSmallBlobs(blobs).compile(db).sql).toBe(putSmallBlobs([]).compile(db).sql);
});

test("equal bytes put at the same time are stored once", async () => {
  const bytes = randomBytes(2.5 * MB);
  const blobs = await Promise.all(Array.from({ length: 6 }, () => putBlob(db, bytes)));
  const hashes = [...new Set(blobs.map((blob) => blob.hash))];
  expect(hashes).toHaveLength(1);
  expect(await db.selectFrom("blob_chunks").select("position").where("hash", "in", hashes).execute()).toHaveLength(2);
});

test("pruning works in batches, and spares what is referred to or was put again", async () => {
  await age();
  await pruneBlobs(db);
  const upload = await createUpload(db, (await addUser()).id, { name: "a", bytes: randomBytes(9) });
  const again = randomBytes(2 * MB);
  for (const bytes of [again, ...Array.from({ length: 5 }, () => randomBytes(9))]) await putBlob(db, bytes);
  await age();
  const { hash } = await putBlob(db, again);

  expect(await pruneBlobs(db, 2)).toBe(5);
  expect(await readBlob(db, upload.blob_hash)).toHaveLength(9);
  expect(again.equals(await readBlob(db, hash))).toBe(true);
});

test("pruning passes over a blob whose put has not committed", async () => {
  const bytes = randomBytes(9);
  const { hash } = await putBlob(db, bytes);
  await age();
  await db.transaction().execute(async (trx) => {
    await putBlob(trx, bytes);
    await pruneBlobs(db);
  });
  expect(await readBlob(db, hash)).toEqual(bytes);
});

test("a put that meets a prune stores the bytes again", async () => {
  const bytes = randomBytes(2 * MB);
  const { hash } = await putBlob(db, bytes);
  await age();
  const { put } = await db.transaction().execute(async (trx) => {
    await pruneBlobs(trx);
    const racing = { put: putBlob(db, bytes) };
    await expect.poll(isWaitingOnLock).toBe(true);
    return racing;
  });
  await put;
  expect(bytes.equals(await readBlob(db, hash))).toBe(true);
});
