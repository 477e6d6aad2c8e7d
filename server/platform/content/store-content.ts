import { codeExtension } from "../../../shared/code-extension.ts";
import { sizeOf } from "../../../shared/table/operations/typed-table.ts";
import { ROWS_A_STEP } from "../../../shared/table/steps.ts";
import { csvInParts, readStoredChunks } from "../../../shared/table/stored-csv.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { StoredContent } from "../../kernel/tables.ts";
import { blobChunks, putBlob, readBlob } from "../blobs/blobs.ts";
import { type Db, storableText } from "../db/index.ts";
import { concatInTurns } from "../json/in-turns.ts";
import { jsonChunks } from "../json/json-parts.ts";
import { readJsonChunks } from "../json/json-reader.ts";
import type { Content } from "./content.ts";
import { decodeContent, describeText, type EncodedContent, encodeContent } from "./encode-content.ts";

const LONG_TABLE_BYTES = 1024 * 1024;

/** Stores the bytes, and gives what an artifact or a pin records of them. `language` names a file of code. */
export async function storeContent(db: Db, content: Content, defId: string, language?: string): Promise<StoredContent> {
  const stored = await storeEncoded(db, { format: content.format, ...(await encode(content, defId)) }, defId, language);
  return { ...stored, languages: content.format === "file" ? content.languages : undefined };
}

type Encoded = Omit<EncodedContent, "bytes"> & { bytes: Uint8Array | AsyncIterable<Uint8Array> };

export async function storeEncoded(
  db: Db,
  { format, bytes, mime, name, rows }: Encoded & Pick<StoredContent, "format">,
  defId: string,
  language?: string,
): Promise<StoredContent> {
  const { hash, size } = await putBlob(db, bytes);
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
  for (const part of parts) yield Buffer.from(part);
}

/** A table or JSON is parsed chunk by chunk as it arrives, so that a long one never blocks for long. */
export async function loadContent(db: Db, stored: StoredContent): Promise<Content> {
  if (stored.format === "json")
    return { format: "json", value: await readJsonChunks(blobChunks(db, stored.blob_hash)) };
  if (stored.format !== "csv") return decodeContent({ ...stored, bytes: await readBlob(db, stored.blob_hash) });
  return { format: "csv", table: await readStoredChunks(blobChunks(db, stored.blob_hash)) };
}
