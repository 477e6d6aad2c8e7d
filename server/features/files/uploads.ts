import { type Expression, type Selectable, sql } from "kysely";
import { z } from "zod";
import type { Json } from "../../../shared/json.ts";
import type { SavedAnswer } from "../../../shared/schedules/saved-answers.ts";
import type { Reading } from "../../../shared/table/reading.ts";
import { putBlob } from "../../platform/blobs/index.ts";
import { cleanFileName, cleanMime, type StoredContent } from "../../platform/content/index.ts";
import { type Database, type Db, newId, storableJson, storableText } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { accountsHeldBy } from "../accounts/index.ts";

export type Upload = Selectable<Database["uploads"]>;

export const uploadSchema = z.object({ id: z.string(), name: z.string(), size: z.number() });

export const NO_SUCH_UPLOAD = "This file is not one of your uploads. Upload it again.";

export async function createUpload(
  db: Db,
  ownerId: string,
  file: {
    name: string;
    mime?: string;
    bytes: Uint8Array | AsyncIterable<Uint8Array>;
    linkToken?: string;
    languages?: string | null;
  },
): Promise<Upload> {
  const { hash, size } = await putBlob(db, file.bytes);
  const name = cleanFileName(file.name);
  return db
    .insertInto("uploads")
    .values({
      id: newId("file"),
      owner_id: ownerId,
      blob_hash: hash,
      name,
      mime: cleanMime(file.mime),
      size,
      link_token: file.linkToken,
      languages: file.languages,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** A stored table was read once already, so nothing about it is guessed again. */
const AS_STORED: Reading = {
  encoding: "utf-8",
  delimiter: ",",
  header_row: 1,
  decimal_mark: "point",
  total_row: "keep",
};

/** Makes uploads of files that a run or an example holds, and returns their ids. */
export async function uploadStored(db: Db, owner_id: string, files: Omit<StoredContent, "rows">[]): Promise<string[]> {
  const uploads = files.map(({ blob_hash, name, mime, size, format, languages }) => {
    const reading = JSON.stringify(format === "csv" ? AS_STORED : {});
    return { id: newId("file"), owner_id, blob_hash, name, mime, size, reading, languages };
  });
  if (uploads.length > 0) await db.insertInto("uploads").values(uploads).execute();
  return uploads.map(({ id }) => id);
}

/** Their own, and those of the Apps that they edit. */
function isWithinReach(userId: string): Expression<boolean> {
  return sql`(owner_id = ${userId} or owner_id in ${accountsHeldBy(userId)})`;
}

/** Someone else's upload is as absent as one that never was. */
export function findUpload(db: Db, ownerId: string, id: string): Promise<Upload | undefined> {
  return db
    .selectFrom("uploads")
    .selectAll()
    .where("id", "=", storableText(id))
    .where(isWithinReach(ownerId))
    .executeTakeFirst();
}

export async function requireUpload(db: Db, ownerId: string, id: string): Promise<Upload> {
  const upload = await findUpload(db, ownerId, id);
  if (!upload) throw new Refusal("not_found", NO_SUCH_UPLOAD);
  return upload;
}

/** Those of `ids` that they may use, in the same order. */
export async function findUploads(db: Db, ownerId: string, ids: readonly string[]): Promise<Upload[]> {
  if (ids.length === 0) return [];
  const found = await db
    .selectFrom("uploads")
    .selectAll()
    .where("id", "in", ids.map(storableText))
    .where(isWithinReach(ownerId))
    .execute();
  const byId = new Map(found.map((upload) => [upload.id, upload]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** Gives `ownerId` copies of those that are someone else's. Returns what each id has become. Checks no rights. */
export async function copyUploads(db: Db, ownerId: string, ids: readonly string[]): Promise<(id: string) => string> {
  const others = db.selectFrom("uploads").selectAll().where("owner_id", "<>", ownerId);
  const originals = ids.length > 0 ? await others.where(sql<boolean>`id = any(${ids})`).execute() : [];
  const copies = new Map<string, string>();
  for (const original of originals)
    copies.set(original.id, (await correctUpload(db, { ...original, owner_id: ownerId }, original.reading)).id);
  return (id) => copies.get(id) ?? id;
}

/** Saved answers whose files, `upload_ids`, are all `ownerId`'s own, and so outlast whoever gave them. Checks no rights. */
export async function withOwnFiles(
  db: Db,
  ownerId: string,
  answers: SavedAnswer[],
  upload_ids: string[],
): Promise<{ answers: SavedAnswer[]; upload_ids: string[] }> {
  const copyOf = await copyUploads(db, ownerId, upload_ids);
  const renamed = (value: Json): Json =>
    Array.isArray(value) ? value.map(renamed) : typeof value === "string" ? copyOf(value) : value;
  return {
    answers: answers.map((answer) => ({ ...answer, value: renamed(answer.value) })),
    upload_ids: upload_ids.map(copyOf),
  };
}

/** For uploads that only one thing refers to. `ids` is a query. With `from`, it leaves anyone else's. */
export async function moveUploads(db: Db, owner_id: string, ids: Expression<unknown>, from?: string): Promise<void> {
  await db
    .updateTable("uploads")
    .set({ owner_id })
    .where(sql<boolean>`id in (${ids})`)
    .where((eb) => eb.and({ owner_id: from }))
    .execute();
}

/** What visitors have put in forms that they have yet to send. */
export function moveVisitorUploads(db: Db, from: string, to: string): Promise<void> {
  return moveUploads(db, to, sql`select id from uploads where owner_id = ${from} and link_token is not null`);
}

export async function markUsed(db: Db, ids: readonly string[]): Promise<void> {
  await db.updateTable("uploads").set({ used_at: new Date() }).where("id", "in", ids).execute();
}

/** A new upload of the same bytes, so that a run which used the first one still means what it meant. */
export function correctUpload(db: Db, upload: Upload, reading: Reading): Promise<Upload> {
  return db
    .insertInto("uploads")
    .values({ ...upload, id: newId("file"), reading: storableJson(reading), created_at: undefined, used_at: undefined })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function deleteUploads(db: Db, ids: readonly string[]): Promise<void> {
  await db.deleteFrom("uploads").where(sql<boolean>`id = any(${ids})`).execute();
}

/** Deletes those last used before `unusedSince`, and a visitor's after a day, but for the ids that `spared` select. */
export async function pruneUploads(db: Db, unusedSince: Date, spared: Expression<unknown>[]): Promise<void> {
  await db
    .deleteFrom("uploads")
    .where((eb) => eb.and(spared.map((ids) => sql<boolean>`id not in (${ids})`)))
    .where((eb) =>
      eb("used_at", "<", unusedSince).or(
        sql<boolean>`link_token is not null and created_at < now() - interval '1 day'`,
      ),
    )
    .execute();
}
