import { z } from "zod";
import { formatSchema, refinementShape } from "../../../shared/app/data-type.ts";
import { readingSchema } from "../../../shared/table/reading.ts";
import { type Context, publicProcedure, router } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { correctUpload, uploadPreviewSchema } from "../files/index.ts";
import { expectedVersionSchema } from "../runs/index.ts";
import { type OpenLink, openLink, visitorKey } from "./open-link.ts";
import { progressSchema, readProgress } from "./run-progress.ts";
import {
  previewVisitorUpload,
  publicFormSchema,
  readForm,
  requireVisit,
  requireVisitorUpload,
  startVisit,
} from "./visits.ts";

const FORM = "/api/public/:token";
const byLink = z.object({ token: z.string() });
const byId = byLink.extend({ id: z.string() });

function open(context: Context, token: string): Promise<OpenLink> {
  const { db, http } = context;
  return openLink(db, token, visitorKey(context, http.address, http.headers.get("x-forwarded-for") ?? ""));
}

/** The visitor's side of a public link. The token is the only credential: being signed in changes nothing. */
export const visitsRouter = router({
  form: publicProcedure
    .meta({ rest: { method: "GET", path: FORM, summary: "Read a public link's form" } })
    .input(byLink)
    .output(publicFormSchema)
    .query(async ({ ctx, input }) => readForm(ctx, await open(ctx, input.token))),

  start: publicProcedure
    .meta({ rest: { method: "POST", path: `${FORM}/runs`, status: 201, summary: "Start a run as a visitor" } })
    .input(
      byLink.extend({ input: z.record(z.string(), z.unknown()).default({}), expected_version: expectedVersionSchema }),
    )
    .output(z.object({ id: z.string() }))
    .mutation(async ({ ctx, input: { token, input, expected_version } }) => ({
      id: await startVisit(ctx, await open(ctx, token), input, expected_version),
    })),

  get: publicProcedure
    .meta({ rest: { method: "GET", path: `${FORM}/runs/:id`, summary: "Read a visitor's progress and results" } })
    .input(byId)
    .output(progressSchema)
    .query(async ({ ctx, input }) => {
      const run = await requireVisit(ctx.db, await open(ctx, input.token), input.id);
      return readProgress(ctx.db, run, await runDefinition(ctx.db, run));
    }),

  previewFile: publicProcedure
    .meta({ rest: { method: "POST", path: `${FORM}/files/:id/preview`, summary: "Preview a visitor's upload" } })
    .input(byId.extend({ format: formatSchema.default("csv"), ...refinementShape, multiple: z.boolean().optional() }))
    .output(uploadPreviewSchema)
    .mutation(async ({ ctx, input: { token, id, ...type } }) =>
      previewVisitorUpload(ctx.db, await open(ctx, token), id, type),
    ),

  correctFile: publicProcedure
    .meta({
      rest: { method: "POST", path: `${FORM}/files/:id/correct`, summary: "Copy a visitor's upload, read another way" },
    })
    .input(byId.extend({ reading: readingSchema }))
    .output(z.object({ id: z.string(), name: z.string(), size: z.number() }))
    .mutation(async ({ ctx, input: { token, id, reading } }) =>
      correctUpload(ctx.db, await requireVisitorUpload(ctx.db, await open(ctx, token), id), reading),
    ),
});
