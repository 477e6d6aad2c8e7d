import { buffer } from "node:stream/consumers";
import { Zip, ZipPassThrough } from "fflate";
import type { FileField } from "../../../shared/app/field.ts";
import { isZipName } from "../../../shared/files.ts";
import { FILES_TOO_LARGE, LIMITS, TOO_MANY_FILES } from "../../../shared/limits.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { putBlob, readBlob } from "../../platform/blobs/index.ts";
import {
  damagedZip,
  distinctNames,
  languagesIn,
  listZip,
  loadedSize,
  type NamedBytes,
  type PackedFile,
  type StoredContent,
  storeFile,
} from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { memory } from "../../platform/memory/index.ts";
import { findUpload, findUploads, markUsed, NO_SUCH_UPLOAD, type Upload } from "./uploads.ts";

/** Fixed, so that the same files give the same bytes, and so one blob. */
const PACKED_AT = new Date(2000, 0, 1);
const SLICE_BYTES = 1024 * 1024;

/** A file's comment is its uploader's languages, which are needed when its turn comes to be read. */
type Source = Pick<PackedFile, "name" | "size" | "bytes" | "comment">;

class DamagedZip extends Error {}

/** Reads an upload as a file field's content, and stores that. Each issue names the file. */
export async function storeUpload(
  db: Db,
  ownerId: string,
  uploadId: string,
  field: FileField,
): Promise<Result<StoredContent>> {
  const upload = await findUpload(db, ownerId, uploadId);
  if (!upload) return refused(wholeIssue(NO_SUCH_UPLOAD));
  const { id, format = "file", columns, schema } = field;
  const stored = await storeFile(db, upload, { id, format, columns, schema }, ownerId);
  if (!stored.ok) return naming(upload.name, stored);
  await markUsed(db, [upload.id]);
  return stored;
}

/**
 * Stores the files of a `multiple` field as one uncompressed zip, with uploaded zips unpacked into it. Nothing is read
 * yet: a file that cannot be read is to fail alone, when its turn comes.
 */
export async function storeUploads(
  db: Db,
  ownerId: string,
  ids: string[],
  field: FileField,
): Promise<Result<StoredContent>> {
  const uploads = await findUploads(db, ownerId, ids);
  if (uploads.length < ids.length) return refused(wholeIssue(NO_SUCH_UPLOAD));
  if (sizeOf(uploads) > LIMITS.fieldBytes) return refused(wholeIssue(FILES_TOO_LARGE));
  const bytes = loadedSize({ format: "file", size: sizeOf(uploads) });
  return memory.using(bytes, { owner: ownerId, level: "job" }, () => storePacked(db, uploads, field));
}

async function storePacked(db: Db, uploads: Upload[], field: FileField): Promise<Result<StoredContent>> {
  const sources: Source[] = [];
  for (const upload of uploads) {
    const inside = await sourcesIn(db, upload);
    if (!inside.ok) return naming(upload.name, inside);
    sources.push(...inside.value);
    if (sources.length > LIMITS.filesInAField) return refused(wholeIssue(TOO_MANY_FILES));
  }
  if (sizeOf(sources) > LIMITS.fieldBytes) return refused(wholeIssue(FILES_TOO_LARGE));
  try {
    const { hash, size } = await putBlob(db, pack(sources));
    await markUsed(
      db,
      uploads.map(({ id }) => id),
    );
    return ok({ format: "file", name: `${field.id}.zip`, mime: "application/zip", rows: null, size, blob_hash: hash });
  } catch (error) {
    if (error instanceof DamagedZip) return naming(error.message, damagedZip(error.cause));
    throw error;
  }
}

/** Files that are at hand, as a field of many holds them. */
export function packFiles(files: NamedBytes[]): Promise<Uint8Array> {
  return buffer(
    pack(files.map(({ name, bytes }) => ({ name, size: bytes.length, comment: "", bytes: async () => bytes }))),
  );
}

function sizeOf(files: { size: number }[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function naming(name: string, result: Result<unknown>): Result<never> {
  return refused(...(result.ok ? [] : result.issues).map(({ message }) => wholeIssue(`${name}: ${message}`)));
}

async function sourcesIn(db: Db, upload: Upload): Promise<Result<Source[]>> {
  const bytes = (): Promise<Uint8Array> => readBlob(db, upload.blob_hash);
  if (!isZipName(upload.name))
    return ok([{ name: upload.name, size: upload.size, comment: upload.languages ?? "", bytes }]);
  const listed = await listZip(await bytes());
  if (!listed.ok) return listed;
  const blame = (cause: unknown): Promise<never> => Promise.reject(new DamagedZip(upload.name, { cause }));
  return ok(
    listed.value.map((file) => ({
      ...file,
      comment: upload.languages ?? languagesIn(file.comment) ?? "",
      bytes: () => file.bytes().catch(blame),
    })),
  );
}

/** Holds one file at a time, and gives the event loop a turn after each slice. */
async function* pack(sources: Source[]): AsyncGenerator<Uint8Array> {
  const written: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    written.push(chunk);
  });
  const names = distinctNames(sources.map(({ name }) => name));
  for (const [index, source] of sources.entries()) {
    const entry = Object.assign(new ZipPassThrough(names[index] ?? source.name), {
      mtime: PACKED_AT,
      comment: source.comment,
    });
    zip.add(entry);
    const bytes = await source.bytes();
    for (let start = 0; start === 0 || start < bytes.length; start += SLICE_BYTES) {
      entry.push(bytes.subarray(start, start + SLICE_BYTES), start + SLICE_BYTES >= bytes.length);
      yield Buffer.concat(written.splice(0));
    }
  }
  zip.end();
  yield Buffer.concat(written);
}
