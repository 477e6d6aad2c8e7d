import { z } from "zod";
import { type DataType, formatSchema, refinementShape } from "../../../shared/app/data-type.ts";
import { isZipName } from "../../../shared/files.ts";
import { readingSchema } from "../../../shared/table/reading.ts";
import { readBlob } from "../../platform/blobs/index.ts";
import { type FileTable, isLabelledText, listZip, loadedSize, previewFile } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { memory } from "../../platform/memory/index.ts";
import { issueSchema, memberRoute, router } from "../../platform/rpc/index.ts";
import { readUploadText } from "./read-texts.ts";
import { correctUpload, requireUpload, type Upload, uploadSchema } from "./uploads.ts";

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
  const files = await memory.using(
    loadedSize({ format: "file", size: upload.size }),
    { owner: upload.owner_id, level: "job" },
    async () => listZip(await readBlob(db, upload.blob_hash)),
  );
  return files.ok ? { ...plain, file_count: files.value.length } : { ...plain, issues: files.issues };
}

/** Reads an upload just as the start of a run would. */
export async function previewUpload(db: Db, upload: Upload, type: DataType): Promise<UploadPreview> {
  const { id, name, size, reading } = upload;
  const plain: UploadPreview = { id, name, size, reading, issues: [], notes: [], file_count: null, found: null };
  if (type.multiple) return isZipName(name) ? previewZip(db, upload, plain) : plain;
  if (type.format === "file") {
    const asText = isLabelledText(upload)
      ? await previewFile(db, upload, { format: "code" }, 0, upload.owner_id)
      : undefined;
    return asText?.kind === "content" ? { ...plain, decoded: asText.decoded } : plain;
  }
  const read = await previewFile(db, upload, type, PREVIEW_ROWS, upload.owner_id);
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

export const filesRouter = router({
  // A mutation only so that it is a POST: a field's columns and schema can outgrow a URL.
  preview: memberRoute("POST", "/api/files/:id/preview", "See how a field would read an upload", {
    token: ["run", "any"],
  })
    .input(
      z.object({
        id: z.string(),
        format: formatSchema.default("csv"),
        ...refinementShape,
        multiple: z.boolean().optional(),
      }),
    )
    .output(uploadPreviewSchema)
    .mutation(async ({ ctx, input: { id, ...type } }) =>
      previewUpload(ctx.db, await requireUpload(ctx.db, ctx.actor.id, id), type),
    ),

  text: memberRoute("GET", "/api/files/:id/text", "Read an upload of up to 5 MB as text")
    .input(z.object({ id: z.string() }))
    .output(z.object({ text: z.string() }))
    .query(async ({ ctx, input }) => ({
      text: await readUploadText(ctx.db, await requireUpload(ctx.db, ctx.actor.id, input.id)),
    })),

  correct: memberRoute("POST", "/api/files/:id/correct", "Copy an upload, to be read another way", {
    token: ["run", "any"],
  })
    .input(z.object({ id: z.string(), reading: readingSchema }))
    .output(uploadSchema)
    .mutation(async ({ ctx, input }) => {
      const original = await requireUpload(ctx.db, ctx.actor.id, input.id);
      const { id, name, size } = await correctUpload(ctx.db, { ...original, owner_id: ctx.actor.id }, input.reading);
      return { id, name, size };
    }),
});
