import { z } from "zod";
import { checkedEditionSchema, checkRunSchema, checkSummarySchema } from "../../../shared/checks/check-run.ts";
import { aboutApp, memberProcedure, router, type TokenSubject } from "../../platform/rpc/index.ts";
import { aboutRun } from "../runs/index.ts";
import { cancelCheckRun } from "./advance-check-run.ts";
import {
  editionSummaries,
  editionSummarySchema,
  latestCheckRun,
  latestSchema,
  proposalSummary,
} from "./latest-results.ts";
import { checkRunAfterWaiting, requireCheckRun } from "./read-check-run.ts";
import { runOutputSchema, runOutputs } from "./run-outputs.ts";
import { checkRequestSchema, startCheckRun } from "./start-check-run.ts";

const ABOUT_CHECK_RUN: TokenSubject = {
  key: "id",
  part: {
    noun: "check run",
    belongsTo: async (db, appId, id) =>
      (await db.selectFrom("check_runs").select("app_id").where("id", "=", id).executeTakeFirst())?.app_id === appId,
  },
};

const byId = z.object({ id: z.string() });
const waitShape = { wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for it to end") };
const MOST_SUMMARIES = 100;

export const checksRouter = router({
  run: memberProcedure
    .meta({
      token: ["run", aboutApp("id")],
      rest: { method: "POST", path: "/api/apps/:id/checks/run", status: 201, summary: "Run an App's examples" },
    })
    .input(checkRequestSchema.extend(waitShape))
    .output(checkRunSchema)
    .mutation(async ({ ctx, input: { wait, ...request } }) =>
      checkRunAfterWaiting(ctx, await startCheckRun(ctx, ctx.actor, request), wait),
    ),

  get: memberProcedure
    .meta({
      token: ["read", ABOUT_CHECK_RUN],
      rest: { method: "GET", path: "/api/check-runs/:id", summary: "Read a check run" },
    })
    .input(byId.extend(waitShape))
    .output(checkRunSchema)
    .query(({ ctx, input }) => checkRunAfterWaiting(ctx, input.id, input.wait)),

  cancel: memberProcedure
    .meta({
      token: ["run", ABOUT_CHECK_RUN],
      rest: { method: "POST", path: "/api/check-runs/:id/cancel", summary: "Cancel a check run" },
    })
    .input(byId)
    .output(checkRunSchema)
    .mutation(async ({ ctx, input }) => {
      await cancelCheckRun(ctx, (await requireCheckRun(ctx.db, ctx.actor, input.id)).id);
      return checkRunAfterWaiting(ctx, input.id);
    }),

  latest: memberProcedure
    .meta({
      token: ["read", aboutApp("id")],
      rest: { method: "GET", path: "/api/apps/:id/checks/latest", summary: "Read your latest check of a version" },
    })
    .input(byId.extend({ version: checkedEditionSchema }))
    .output(z.object({ latest: latestSchema }))
    .query(async ({ ctx, input }) => ({ latest: await latestCheckRun(ctx, ctx.actor, input.id, input.version) })),

  summaries: memberProcedure
    .meta({
      token: ["read", aboutApp("id")],
      rest: { method: "GET", path: "/api/apps/:id/checks", summary: "Count how the latest versions did" },
    })
    .input(
      byId.extend({ limit: z.int().min(0).max(MOST_SUMMARIES).default(30).describe("Versions, besides the draft") }),
    )
    .output(z.array(editionSummarySchema))
    .query(({ ctx, input }) => editionSummaries(ctx, ctx.actor, input.id, input.limit)),

  ofProposal: memberProcedure
    .meta({
      rest: { method: "GET", path: "/api/proposals/:id/checks", summary: "Count how a proposal did in its fork" },
    })
    .input(byId)
    .output(z.object({ summary: checkSummarySchema.nullable() }))
    .query(async ({ ctx, input }) => ({ summary: await proposalSummary(ctx, ctx.actor, input.id) })),

  outputs: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: "/api/app-executions/:id/outputs", summary: "List a run's artifacts, to compare" },
    })
    .input(byId)
    .output(z.array(runOutputSchema))
    .query(({ ctx, input }) => runOutputs(ctx.db, ctx.actor, input.id)),
});
