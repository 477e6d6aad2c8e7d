import { setImmediate } from "node:timers/promises";
import type { Result } from "../../../../shared/result.ts";
import { readStoredChunks } from "../../../../shared/table/stored-csv.ts";
import { slices } from "../../blobs/blobs.ts";
import { readJsonChunks } from "../../json/json-reader.ts";
import { inWarmThread } from "../../threads/in-thread.ts";
import { type EncodedFile, encodeFile } from "./encode-file.ts";
import { isPacked } from "./file-kind.ts";
import { type ReadFile, type ReadJob, readFile, unreadable } from "./read-file.ts";
import { tableGuard } from "./table-guard.ts";

/** A table's rows come back as a stored csv: taking a million of them over from a thread would block for seconds. */
export interface ThreadRead {
  read: ReadFile;
  csv?: Uint8Array;
  /** So does a JSON value as its text, in which an exact number also stays one. */
  json?: Uint8Array;
}

/** Text this short is parsed in less time than starting a thread takes. */
const INLINE_BYTES = 128 * 1024;
const HEAVY_BYTES = 4_000_000;
const PARSED_BYTES_A_TURN = 256 * 1024;
const WORKER = "reading/read-worker.js";
const TOO_COMPLEX = unreadable(
  "This file is too complex to read. Split it into parts, or save it as CSV or plain text.",
);

function isQuick({ bytes }: ReadJob): boolean {
  return bytes.length <= INLINE_BYTES && !isPacked(bytes);
}

function askReader<Answer>(job: ReadJob, fieldId?: string): Promise<Answer | undefined> {
  return inWarmThread<Answer>(WORKER, { job, fieldId }, { isHeavy: job.bytes.length > HEAVY_BYTES });
}

async function* slicesInTurns(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  for (const slice of slices(bytes, PARSED_BYTES_A_TURN)) {
    yield slice;
    await setImmediate();
  }
}

async function refusalBySize(job: ReadJob): Promise<ReadFile | undefined> {
  const guard = tableGuard(job, job.bytes.length);
  for await (const slice of slicesInTurns(job.bytes)) {
    const issue = guard(slice);
    if (issue) return unreadable(issue.message);
  }
  return undefined;
}

async function withData({ read, csv, json }: ThreadRead): Promise<ReadFile> {
  if (read.kind === "content" && json)
    return { ...read, content: { format: "json", value: await readJsonChunks(slicesInTurns(json)) } };
  if (read.kind !== "table" || !csv) return read;
  const { rows } = await readStoredChunks(slicesInTurns(csv));
  return { ...read, found: { ...read.found, table: { ...read.found.table, rows } } };
}

/** Reads a file without blocking the event loop. */
export async function readOffThread(job: ReadJob): Promise<ReadFile> {
  return (isQuick(job) ? undefined : await refusalBySize(job)) ?? readGuarded(job);
}

/** The same, for an upload that passed `tableGuard` as it was fetched. */
export async function readGuarded(job: ReadJob): Promise<ReadFile> {
  return isQuick(job) ? readFile(job) : withData((await askReader<ThreadRead>(job)) ?? { read: TOO_COMPLEX });
}

/** Gives only the bytes to store, of an upload that passed `tableGuard` as it was fetched. */
export async function encodeOffThread(job: ReadJob, fieldId: string): Promise<Result<EncodedFile>> {
  if (isQuick(job)) return encodeFile(await readFile(job), fieldId);
  return (await askReader<Result<EncodedFile>>(job, fieldId)) ?? encodeFile(TOO_COMPLEX, fieldId);
}
