import { codeExtension } from "../../../shared/code-extension.ts";
import { sizeOf } from "../../../shared/table/operations/typed-table.ts";
import { ROWS_A_STEP } from "../../../shared/table/steps.ts";
import { csvInParts, readStoredChunks } from "../../../shared/table/stored-csv.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { StoredContent, Content } from "./content.ts";
import { blobChunks, putBlob, hashOf, isSmallBlob, type StoredBlob, slices } from "../blobs/blobs.ts";
import { type Db, storableText } from "../db/index.ts";
import { concatInTurns } from "../json/in-turns.ts";
import { jsonChunks } from "../json/json-parts.ts";
import { readJsonChunks } from "../json/json-reader.ts";
import { decodeContent, describeText, type EncodedContent, encodeContent } from "./encode-content.ts";
import { setImmediate } from "node:timers/promises";

const LONG_TABLE_BYTES = 1024 * 1024;

/** Stores the bytes, and gives what an artifact or a pin records of them. `language` names a file of code. */
export async function storeContent(db: Db, content: Content, defId: string, language?: string): Promise<StoredContent> {
  const stored = await storeEncoded(db, { format: content.format, ...(await encode(content, defId)) }, defId, language);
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
  const bytes = encoded.bytes instanceof Uint8Array ? encoded.bytes : await collect(encoded.bytes);
  const blob = { hash: await hashOf(bytes), size: bytes.length };
  const stored = describeStored({ format: content.format, ...encoded }, blob, defId, language);
  return { stored: { ...stored, languages: content.format === "file" ? content.languages : undefined }, bytes };
}

/** `loadContent`, from bytes in hand. */
export async function contentFromBytes(stored: StoredContent, bytes: Uint8Array): Promise<Content> {
  if (isSmallBlob(bytes.length)) return decodeContent({ ...stored, bytes });
  return parseChunks(stored, inTurn(slices(bytes)));
}

async function* inTurn(chunks: Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for (const chunk of chunks) yield setImmediate(chunk);
}

async function collect(source: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of source) chunks.push(chunk);
  return concatInTurns(chunks);
}

type Encoded = Omit<EncodedContent, "bytes"> & { bytes: Uint8Array | AsyncIterable<Uint8Array> };

export async function storeEncoded(
  db: Db,
  encoded: Encoded & Pick<StoredContent, "format">,
  defId: string,
  language?: string,
): Promise<StoredContent> {
  return describeStored(encoded, await putBlob(db, encoded.bytes), defId, language);
}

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
  return decodeContent({ ...stored, bytes: await collect(chunks) });
}
