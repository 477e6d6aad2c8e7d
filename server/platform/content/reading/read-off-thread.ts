import iconv from "iconv-lite";
import type { DataType } from "../../../../shared/app/data-type.ts";
import { type Issue, ok, type Result, refused } from "../../../../shared/result.ts";
import type { ToolFile } from "../../../../shared/run/tool-file.ts";
import { SizeGuard } from "../../../../shared/table/size-guard.ts";
import { layoutOf } from "../../../../shared/table/split-file.ts";
import { readStoredChunks } from "../../../../shared/table/stored-csv.ts";
import { blobChunks, fileChunks, putBlob, putFile, type StoredBlob } from "../../blobs/index.ts";
import type { Db } from "../../db/index.ts";
import { collectChunks, readJsonChunks, slicesInTurns } from "../../json/index.ts";
import { memory, type Requester } from "../../memory/index.ts";
import { type Thread, withThread } from "../../threads/index.ts";
import { bytesToText } from "../bytes-to-text.ts";
import {
  type Content,
  encodeContent,
  type FileFacts,
  loadedSize,
  parsingSize,
  type StoredContent,
} from "../content.ts";
import { cleanMime, fromToolFile, mimeOfName } from "../named-file.ts";
import { contentFromValue } from "../parse-content.ts";
import type { PackedFile } from "../zip.ts";
import { imageMime, isPacked, isZip } from "./file-kind.ts";
import type readInThread from "./read-file.thread.ts";
import type { ThreadJob } from "./read-file.thread.ts";
import { type ReadFile, type ReadJob, readFile, unreadable } from "./read-file.ts";
import { isMarkup } from "./read-table-file.ts";

/** A file as its sender described it. */
interface FileLabel extends Pick<ReadJob, "reading" | "languages"> {
  name: string;
  mime: string;
}

interface StoredFile extends FileLabel {
  size: number;
  blob_hash: string;
}

/** Text this short is parsed in less time than starting a thread takes. */
const INLINE_BYTES = 128 * 1024;
const PARSED_BYTES_A_TURN = 256 * 1024;
/** An Office file is compressed XML. */
const BYTES_IN_MEMORY_IF_ZIPPED = 40;
const TOO_COMPLEX = unreadable(
  "This file is too complex to read. Split it into parts, or save it as CSV or plain text.",
);

/** Reads a file for a text format without blocking the event loop. */
export function readOffThread({ bytes, ...job }: ReadJob, requester: Requester = {}): Promise<ReadFile> {
  if (bytes.length <= INLINE_BYTES && !isPacked(bytes)) return readFile({ ...job, bytes });
  return parse(job, { size: bytes.length, start: bytes, chunks: slicesInTurns(bytes) }, requester, takeOver);
}

/** Reads a stored file as a field of that type would. Of a table, only the first rows come back. */
export async function previewFile(
  db: Db,
  file: StoredFile,
  type: DataType,
  firstRows: number,
  owner: string,
): Promise<ReadFile> {
  const source = await sourceOf(db, file);
  const job = { type, reading: file.reading, languages: file.languages, firstRows };
  if (needsThread(source, type)) return parse(job, source, { owner }, takeOver);
  return withBytes(source, owner, async (bytes) => keptAsItIs(file, bytes, type) ?? readFile({ ...job, bytes }));
}

/** Reads a stored file as a field's content, and stores that. */
export async function storeFile(
  db: Db,
  file: StoredFile,
  field: DataType & { id: string },
  owner: string,
): Promise<Result<StoredContent>> {
  const { id: fieldId, ...type } = field;
  const source = await sourceOf(db, file);
  const job = { type, reading: file.reading, languages: file.languages };
  const stored = (facts: FileFacts, { hash, size }: StoredBlob): Result<StoredContent> =>
    ok({ ...facts, size, blob_hash: hash });
  if (needsThread(source, type)) {
    return parse({ ...job, fieldId }, source, { owner }, async (read, written) => {
      const content = contentOf(read);
      if (!content.ok) return content;
      if (!written) throw new Error("The reader wrote nothing.");
      return stored(written.facts, await putFile(db, written.path));
    });
  }
  return withBytes(source, owner, async (whole) => {
    const content = contentOf(keptAsItIs(file, whole, type) ?? (await readFile({ ...job, bytes: whole })));
    if (!content.ok) return content;
    const { bytes, ...facts } = encodeContent(content.value, fieldId);
    return stored({ format: content.value.format, ...facts }, await putBlob(db, bytes));
  });
}

/** Reads one of a field's files, just as a field of that type would read it alone. */
export async function readPacked(file: PackedFile, type: DataType, requester?: Requester): Promise<Result<Content>> {
  const { name, comment } = file;
  const label = { name, mime: cleanMime(mimeOfName(name)), reading: {}, languages: comment || null };
  const bytes = await file.bytes();
  const job = { bytes, type, reading: label.reading, languages: label.languages };
  return contentOf(keptAsItIs(label, bytes, type) ?? (await readOffThread(job, requester)));
}

/** The file itself as an `image` or a `file`. For any other format it is read, as an upload would be. */
export async function contentFromToolFile(
  toolFile: ToolFile,
  type: DataType,
  requester?: Requester,
): Promise<Result<Content>> {
  const file = fromToolFile(toolFile);
  if (type.format === "image" || type.format === "file") return contentFromValue(file, type);
  return contentOf(await readOffThread({ bytes: file.bytes, type, reading: {} }, requester));
}

export function isLabelledText({ mime }: Pick<FileLabel, "mime">): boolean {
  return /^text\/|^application\/(json|xml)/.test(mime);
}

function contentOf(read: ReadFile): Result<Content> {
  if (read.kind === "unreadable") return refused(...read.issues);
  if (read.kind === "content") return ok(read.content);
  const { table, issues } = read.found;
  return issues.length > 0 ? refused(...issues) : ok({ format: "csv", table });
}

/** The outcome, where there is nothing to parse. */
function keptAsItIs(label: FileLabel, bytes: Uint8Array, { format }: DataType): ReadFile | undefined {
  const { name, reading, languages } = label;
  if (bytes.length === 0 && format !== "file") return unreadable("The file is empty.");
  if (format !== "image" && format !== "file") return undefined;

  const mime = format === "image" ? imageMime(bytes) : label.mime;
  if (!mime) return unreadable("This is not a PNG, JPEG, GIF, WebP or SVG image.");
  // Whoever reads a plain file guesses its encoding, so one that a person has named is put beyond guessing.
  const text =
    format === "file" && reading.encoding && isLabelledText(label) ? bytesToText(bytes, reading.encoding) : undefined;
  return {
    kind: "content",
    content: { format, name, mime, bytes: text ? Buffer.from(text.text) : bytes, languages: languages ?? undefined },
    notes: [],
  };
}

/** A file of which only the start has been fetched. `chunks` has all of it. */
interface Source {
  size: number;
  start: Uint8Array;
  chunks: AsyncIterable<Uint8Array>;
}

async function sourceOf(db: Db, { size, blob_hash }: StoredFile): Promise<Source> {
  const rest = blobChunks(db, blob_hash);
  const start: Uint8Array = (await rest.next()).value;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield start;
    yield* rest;
  }
  return { size, start, chunks: chunks() };
}

function needsThread({ size, start }: Source, { format }: DataType): boolean {
  return format !== "image" && format !== "file" && (size > INLINE_BYTES || isPacked(start));
}

/** What is parsed here is too small to count, so only this one reservation is held. */
function withBytes<T>({ size, chunks }: Source, owner: string, work: (bytes: Uint8Array) => Promise<T>): Promise<T> {
  const bytes = loadedSize({ format: "file", size });
  return memory.using(bytes, { owner, level: "job" }, async () => work(await collectChunks(chunks)));
}

/** The content's stored bytes, which the thread left in a temporary file. */
interface Written {
  path: string;
  facts: FileFacts;
}

/** Stops fetching a table as soon as it passes a limit. */
function parse<T>(
  job: Omit<ThreadJob, "path" | "output">,
  { size, start, chunks }: Source,
  requester: Requester,
  finish: (read: ReadFile, written?: Written) => Promise<T>,
): Promise<T> {
  const bytes = isZip(start) ? size * BYTES_IN_MEMORY_IF_ZIPPED : parsingSize(job.type.format, size);
  return withThread("read-file", { ...requester, bytes }, async (thread: Thread<typeof readInThread>) => {
    const guard = tableGuard(job, size);
    let passed: Issue | undefined;
    async function* guarded(): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunks) {
        passed = guard(chunk);
        if (passed) return;
        yield chunk;
      }
    }
    const [path, output] = [await thread.file(guarded()), await thread.file()];
    if (passed) return finish(unreadable(passed.message));
    const answer = await thread.run({ ...job, path, output });
    return finish(answer?.read ?? TOO_COMPLEX, answer?.facts && { path: output, facts: answer.facts });
  });
}

/** Puts back what the thread left in a file. JSON comes as its text, in which an exact number stays one. */
async function takeOver(read: ReadFile, written?: Written): Promise<ReadFile> {
  if (!written || read.kind === "unreadable") return read;
  const chunks = fileChunks(written.path, PARSED_BYTES_A_TURN);
  if (read.kind === "content") return { ...read, content: { format: "json", value: await readJsonChunks(chunks) } };
  const { rows } = await readStoredChunks(chunks);
  return { ...read, found: { ...read.found, table: { ...read.found.table, rows } } };
}

/** A smaller file cannot hold too many rows, and is parsed quickly whatever it holds. */
const SMALL_BYTES = 1024 * 1024;
const START_BYTES = 32 * 1024;

/** Takes a file's chunks in order, and gives the limit that the table in it has passed. */
type TableGuard = (chunk: Uint8Array) => Issue | undefined;

type Job = Omit<ReadJob, "bytes">;

function unguarded(): undefined {}

/** Lets pass whatever is not delimited text for a table, since that is judged by its own reader. */
function tableGuard(job: Job, size: number): TableGuard {
  if (job.type.format !== "csv" || size <= SMALL_BYTES) return unguarded;
  let guard: TableGuard | undefined;
  return (chunk) => {
    guard ??= guardFrom(chunk.subarray(0, START_BYTES), job);
    return guard(chunk);
  };
}

/** The start may not show the code page, but quotes, delimiters and line breaks are the same in each. */
function guardFrom(start: Uint8Array, { type, reading }: Job): TableGuard {
  const decoded = isPacked(start) ? undefined : bytesToText(start, reading.encoding);
  if (!decoded || isMarkup(decoded.text)) return unguarded;
  const guard = new SizeGuard(layoutOf(decoded.text, type.columns ?? [], reading));
  const decoder = iconv.getDecoder(decoded.encoding);
  return (chunk) => guard.add(decoder.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)));
}
