import { z } from "zod";
import type { TraceLine } from "../../../shared/run/run-view.ts";
import { memberProcedure, publicProcedure, router } from "../../platform/rpc/index.ts";
import { openShare, readShare, readSharedTrace, sharedSchema } from "./open-share.ts";
import {
  createShare,
  listShares,
  newShareSchema,
  revokeShare,
  shareListSchema,
  shareSchema,
  subjectSchema,
} from "./shares.ts";

const SHARES = "/api/shares";
const byId = z.object({ id: z.string() });

const traceLineSchema = z.object({ seq: z.int(), at: z.string(), item: z.int().nullable() }).and(z.custom<TraceLine>());

export const sharesRouter = router({
  list: memberProcedure
    .meta({ rest: { method: "GET", path: SHARES, summary: "List the links to one of your runs or artifacts" } })
    .input(subjectSchema)
    .output(shareListSchema)
    .query(({ ctx, input }) => listShares(ctx, input)),

  create: memberProcedure
    .meta({ rest: { method: "POST", path: SHARES, status: 201, summary: "Share a run or an artifact by a link" } })
    .input(newShareSchema)
    .output(shareSchema)
    .mutation(({ ctx, input }) => createShare(ctx, input)),

  revoke: memberProcedure
    .meta({ rest: { method: "DELETE", path: `${SHARES}/:id`, summary: "Revoke a link" } })
    .input(byId)
    .output(byId)
    .mutation(async ({ ctx, input }) => {
      await revokeShare(ctx, input.id);
      return input;
    }),

  open: publicProcedure
    .meta({ rest: { method: "GET", path: `${SHARES}/:id`, summary: "Read what a link shares" } })
    .input(byId)
    .output(sharedSchema)
    .query(async ({ ctx: { db, actor }, input }) => readShare(db, await openShare(db, actor, input.id))),

  trace: memberProcedure
    .meta({
      rest: { method: "GET", path: `${SHARES}/:id/stages/:stage_id/trace`, summary: "Read a shared stage's trace" },
    })
    .input(byId.extend({ stage_id: z.string(), cursor: z.int32().min(0).nullish() }))
    .output(z.object({ lines: z.array(traceLineSchema), next: z.int().nullable().describe("The next `cursor`") }))
    .query(async ({ ctx: { db, actor }, input }) =>
      readSharedTrace(db, await openShare(db, actor, input.id), input.stage_id, input.cursor ?? 0),
    ),
});
