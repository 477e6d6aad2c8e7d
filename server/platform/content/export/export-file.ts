import type { Column } from "../../../../shared/app/data-type.ts";
import { EXPORTS, type ExportFormat } from "../../../../shared/export-formats.ts";
import type { Result } from "../../../../shared/result.ts";
import { readBlob } from "../../blobs/blobs.ts";
import type { Db } from "../../db/index.ts";
import { Refusal } from "../../rpc/index.ts";
import { inThread } from "../../threads/in-thread.ts";
import type { StoredContent } from "../content.ts";
import type { ExportJob } from "./write-export.ts";

const LARGEST_BYTES = 50 * 1024 * 1024;

export interface ExportedFile {
  name: string;
  mime: string;
  bytes: Buffer;
}

/** Converts stored content in a thread of its own. */
export async function exportFile(
  db: Db,
  file: Pick<StoredContent, "name" | "size" | "blob_hash"> & { columns?: Column[] },
  format: ExportFormat,
): Promise<ExportedFile> {
  const tooLarge = new Refusal("too_large", `${file.name} is too large to convert to ${format}. Download it as it is.`);
  if (file.size > LARGEST_BYTES) throw tooLarge;
  const title = file.name.replace(/\.\w+$/, "");
  const job: ExportJob = { format, title, bytes: await readBlob(db, file.blob_hash), columns: file.columns ?? [] };
  const written = await inThread<Result<Uint8Array>>("export/export-worker.js", job);
  if (!written) throw tooLarge;
  if (!written.ok) throw new Refusal("invalid", written.issues.map(({ message }) => message).join(" "));
  const { buffer, byteOffset, length } = written.value;
  return { name: `${title}.${format}`, mime: EXPORTS[format].mime, bytes: Buffer.from(buffer, byteOffset, length) };
}
