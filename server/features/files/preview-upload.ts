import { z } from "zod";
import type { DataType } from "../../../shared/app/data-type.ts";
import { readingSchema } from "../../../shared/table/reading.ts";
import { isZipName } from "../../../shared/zip-name.ts";
import { readBlob } from "../../platform/blobs/blobs.ts";
import { listZip } from "../../platform/content/many/list-zip.ts";
import { isLabelledText, parseUpload } from "../../platform/content/read-upload.ts";
import type { FileTable } from "../../platform/content/reading/read-table-file.ts";
import type { Db } from "../../platform/db/index.ts";
import { issueSchema } from "../../platform/rpc/index.ts";
import { type Upload, uploadSchema } from "./uploads.ts";

const PREVIEW_ROWS = 5;

const foundSchema = z
  .object({ table: z.object({ columns: z.array(z.string()), rows: z.array(z.array(z.string())) }), row_count: z.int() })
  .and(z.custom<Omit<FileTable, "issues">>());

export const uploadPreviewSchema = uploadSchema.extend({
  reading: readingSchema,
  issues: z.array(issueSchema).describe("What would stop a run"),
  notes: z.array(z.string()).describe("What would not, but should be known"),
  file_count: z.int().nullable().describe("How many files a zip holds, for a field of many files"),
  decoded: z
    .object({ encoding: z.string(), excerpt: z.string() })
    .optional()
    .describe("How a text file was read, where another encoding would read it differently"),
  found: foundSchema.nullable().describe("How a table was read, with its first rows"),
});
export type UploadPreview = z.output<typeof uploadPreviewSchema>;

async function previewZip(db: Db, upload: Upload, plain: UploadPreview): Promise<UploadPreview> {
  const files = await listZip(await readBlob(db, upload.blob_hash));
  return files.ok ? { ...plain, file_count: files.value.length } : { ...plain, issues: files.issues };
}

/** Reads an upload just as the start of a run would. */
export async function previewUpload(db: Db, upload: Upload, type: DataType): Promise<UploadPreview> {
  const { id, name, size, reading } = upload;
  const plain: UploadPreview = { id, name, size, reading, issues: [], notes: [], file_count: null, found: null };
  if (type.multiple) return isZipName(name) ? previewZip(db, upload, plain) : plain;
  if (type.format === "file") {
    const asText = isLabelledText(upload) ? await parseUpload(db, upload, { format: "code" }, 0) : undefined;
    return asText?.kind === "content" ? { ...plain, decoded: asText.decoded } : plain;
  }
  const read = await parseUpload(db, upload, type, PREVIEW_ROWS);
  switch (read.kind) {
    case "unreadable":
      return { ...plain, issues: read.issues };
    case "content":
      return { ...plain, notes: read.notes, decoded: read.decoded };
    case "table": {
      const { issues, ...found } = read.found;
      return { ...plain, issues, found: { ...found, row_count: read.row_count } };
    }
  }
}
