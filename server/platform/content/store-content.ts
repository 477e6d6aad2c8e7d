import { setImmediate } from "node:timers/promises";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { codeExtension } from "../../../shared/files.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { sizeOf } from "../../../shared/table/operations/typed-table.ts";
import { ROWS_A_STEP } from "../../../shared/table/steps.ts";
import { csvInParts, readStoredChunks } from "../../../shared/table/stored-csv.ts";
import type { Table } from "../../../shared/table/table.ts";
import { blobChunks, hashOf, isSmallBlob, putBlob, putFile, type StoredBlob } from "../blobs/index.ts";
import { type Db, storableText } from "../db/index.ts";
import { collectChunks, concatInTurns, jsonChunks, readJsonChunks, slicesInTurns } from "../json/index.ts";
import { type Thread, withThread } from "../threads/index.ts";
import {
  type Content,
  decodeContent,
  describeText,
  type EncodedContent,
  encodeContent,
  parsingSize,
  type StoredContent,
} from "./content.ts";
import { contentFromText } from "./parse-content.ts";
import type readText from "./read-text.thread.ts";

const LONG_TABLE_BYTES = 1024 * 1024;

/** Stores the bytes, and gives what an artifact or a pin records of them. `language` names a file of code. */
export async function storeContent(db: Db, content: Content, defId: string, language?: string): Promise<StoredContent> {
  const encoded = await encode(content, defId);
  const stored = describeStored(
    { format: content.format, ...encoded },
    await putBlob(db, encoded.bytes),
    defId,
    language,
  );
  return { ...stored, languages: content.format === "file" ? content.languages : undefined };
}

/**
 * What `storeContent` would record, and the bytes, without touching the database. The caller stores them: with
 * `putSmallBlobs` if `isSmallBlob(stored.size)`, and otherwise with `putBlob`.
 */
export async function prepareContent(
  content: Content,
  defId: string,
  language?: string,
): Promise<{ stored: StoredContent; bytes: Uint8Array }> {
  const encoded = await encode(content, defId);
  const bytes = encoded.bytes instanceof Uint8Array ? encoded.bytes : await collectChunks(encoded.bytes);
  const blob = { hash: await hashOf(bytes), size: bytes.length };
  const stored = describeStored({ format: content.format, ...encoded }, blob, defId, language);
  return { stored: { ...stored, languages: content.format === "file" ? content.languages : undefined }, bytes };
}

/** `loadContent`, from bytes in hand. */
export async function contentFromBytes(stored: StoredContent, bytes: Uint8Array): Promise<Content> {
  if (isSmallBlob(bytes.length)) return decodeContent({ ...stored, bytes });
  return parseChunks(stored, slicesInTurns(bytes));
}

type Encoded = Omit<EncodedContent, "bytes"> & { bytes: Uint8Array | AsyncIterable<Uint8Array> };

function describeStored(
  { format, mime, name, rows }: Pick<StoredContent, "format" | "mime" | "name" | "rows">,
  { hash, size }: StoredBlob,
  defId: string,
  language?: string,
): StoredContent {
  const fileName = format === "code" ? `${defId}.${codeExtension(language)}` : storableText(name);
  return { format, name: fileName, mime, rows, size, blob_hash: hash };
}

/** `encodeContent`, in steps for what may be long. */
async function encode(content: Content, defId: string): Promise<Encoded> {
  if (content.format === "json")
    return {
      ...describeText("json", defId),
      bytes: await concatInTurns(await jsonChunks(content.value, 2)),
      rows: null,
    };
  if (content.format !== "csv" || !isLongTable(content.table)) return encodeContent(content, defId);
  return {
    ...describeText("csv", defId),
    bytes: encodeParts(csvInParts(content.table)),
    rows: content.table.rows.length,
  };
}

function isLongTable({ rows }: Table): boolean {
  return rows.length > ROWS_A_STEP || rows.reduce((size, row) => size + sizeOf(row), 0) > LONG_TABLE_BYTES;
}

async function* encodeParts(parts: Iterable<string>): AsyncGenerator<Uint8Array> {
  for (const part of parts) yield setImmediate(Buffer.from(part));
}

/** A table or JSON is parsed chunk by chunk as it arrives, so that a long one never blocks for long. */
export function loadContent(db: Db, stored: StoredContent): Promise<Content> {
  return parseChunks(stored, blobChunks(db, stored.blob_hash));
}

async function parseChunks(stored: StoredContent, chunks: AsyncIterable<Uint8Array>): Promise<Content> {
  if (stored.format === "json") return { format: "json", value: await readJsonChunks(chunks) };
  if (stored.format === "csv") return { format: "csv", table: await readStoredChunks(chunks) };
  return decodeContent({ ...stored, bytes: await collectChunks(chunks) });
}

/** In characters. Text this short is read in less time than starting a thread takes. */
const INLINE_TEXT = 256 * 1024;
const TEXT_SLICE = 1024 * 1024;

/** Checks what a person wrote against its type and stores it, without blocking the event loop however long it is. */
export async function storeText(db: Db, text: string, def: ArtifactDef): Promise<Result<StoredContent>> {
  if (text.length <= INLINE_TEXT) {
    const content = await contentFromText(text, def);
    return content.ok ? ok(await storeContent(db, content.value, def.id, def.language)) : content;
  }
  return withThread(
    "read-text",
    { bytes: parsingSize(def.format, text.length) },
    async (thread: Thread<typeof readText>) => {
      const [path, output] = [await thread.file(utf16Slices(text)), await thread.file()];
      const facts = await thread.run({ path, output, def: stringifyJson(def) });
      if (!facts) return refused(wholeIssue("This is too complex to read. Make it shorter."));
      return facts.ok ? ok(describeStored(facts.value, await putFile(db, output), def.id, def.language)) : facts;
    },
  );
}

function* utf16Slices(text: string): Generator<Uint8Array> {
  for (let at = 0; at < text.length; at += TEXT_SLICE) yield Buffer.from(text.slice(at, at + TEXT_SLICE), "utf16le");
}
