import { z } from "zod";
import { formatSchema, refinementShape } from "../../../shared/app/data-type.ts";
import { readingSchema } from "../../../shared/table/reading.ts";
import { readUploadText } from "../../platform/content/read-texts.ts";
import { memberProcedure, router } from "../../platform/rpc/index.ts";
import { previewUpload, uploadPreviewSchema } from "./preview-upload.ts";
import { correctUpload, requireUpload, uploadSchema } from "./uploads.ts";

export const filesRouter = router({
  // A mutation only so that it is a POST: a field's columns and schema can outgrow a URL.
  preview: memberProcedure
    .meta({
      token: ["run", "any"],
      rest: { method: "POST", path: "/api/files/:id/preview", summary: "See how a field would read an upload" },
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

  text: memberProcedure
    .meta({ rest: { method: "GET", path: "/api/files/:id/text", summary: "Read an upload of up to 5 MB as text" } })
    .input(z.object({ id: z.string() }))
    .output(z.object({ text: z.string() }))
    .query(async ({ ctx, input }) => ({
      text: await readUploadText(ctx.db, await requireUpload(ctx.db, ctx.actor.id, input.id)),
    })),

  correct: memberProcedure
    .meta({
      token: ["run", "any"],
      rest: { method: "POST", path: "/api/files/:id/correct", summary: "Copy an upload, to be read another way" },
    })
    .input(z.object({ id: z.string(), reading: readingSchema }))
    .output(uploadSchema)
    .mutation(async ({ ctx, input }) => {
      const original = await requireUpload(ctx.db, ctx.actor.id, input.id);
      const { id, name, size } = await correctUpload(ctx.db, original, input.reading);
      return { id, name, size };
    }),
});
