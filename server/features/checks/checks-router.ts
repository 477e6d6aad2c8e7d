import { z } from "zod";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { checkedEditionSchema, checkRunSchema, checkSummarySchema } from "../../../shared/checks/check-run.ts";
import { artifactSchema } from "../../../shared/run/run.ts";
import { findArtifacts, toArtifact } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, aboutApp, byId, memberRoute, router, type TokenSubject } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { aboutRun, requireOwnRun } from "../runs/index.ts";
import { cancelCheckRun } from "./advance-check-run.ts";
import {
  checkRunAfterWaiting,
  editionSummaries,
  editionSummarySchema,
  latestCheckRun,
  latestSchema,
  proposalSummary,
  requireCheckRun,
} from "./check-results.ts";
import { checkRequestSchema, startCheckRun } from "./start-check-run.ts";

const runOutputSchema = z.object({
  uid: z.string().describe("The same in every version"),
  stage_name: z.string(),
  hash: z.string(),
  artifact: artifactSchema,
});

/** A run's artifacts, the latest stage's first, with what it takes to pair them with another run's. */
async function runOutputs(db: Db, actor: Actor, runId: string): Promise<z.output<typeof runOutputSchema>[]> {
  const run = await requireOwnRun(db, actor, runId);
  const outputs = await findArtifacts(db, { run_id: run.id, role: "output" });
  return graphOf(await runDefinition(db, run))
    .order.toReversed()
    .flatMap((stage) =>
      outputs
        .filter(({ stage_id }) => stage_id === stage.id)
        .map((row) => ({
          uid: row.def_uid,
          stage_name: stageName(stage),
          hash: row.blob_hash,
          artifact: toArtifact(row),
        })),
    );
}

const ABOUT_CHECK_RUN: TokenSubject = {
  key: "id",
  part: {
    noun: "check run",
    belongsTo: async (db, appId, id) =>
      (await db.selectFrom("check_runs").select("app_id").where("id", "=", id).executeTakeFirst())?.app_id === appId,
  },
};

const waitShape = { wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for it to end") };
const MOST_SUMMARIES = 100;

export const checksRouter = router({
  run: memberRoute("POST", "/api/apps/:id/checks/run", "Run an App's examples", {
    token: ["run", aboutApp("id")],
    status: 201,
  })
    .input(checkRequestSchema.extend(waitShape))
    .output(checkRunSchema)
    .mutation(async ({ ctx, input: { wait, ...request } }) =>
      checkRunAfterWaiting(ctx, await startCheckRun(ctx, ctx.actor, request), wait),
    ),

  get: memberRoute("GET", "/api/check-runs/:id", "Read a check run", { token: ["read", ABOUT_CHECK_RUN] })
    .input(byId.extend(waitShape))
    .output(checkRunSchema)
    .query(({ ctx, input }) => checkRunAfterWaiting(ctx, input.id, input.wait)),

  cancel: memberRoute("POST", "/api/check-runs/:id/cancel", "Cancel a check run", { token: ["run", ABOUT_CHECK_RUN] })
    .input(byId)
    .output(checkRunSchema)
    .mutation(async ({ ctx, input }) => {
      await cancelCheckRun(ctx, (await requireCheckRun(ctx.db, ctx.actor, input.id)).id);
      return checkRunAfterWaiting(ctx, input.id);
    }),

  latest: memberRoute("GET", "/api/apps/:id/checks/latest", "Read your latest check of a version", {
    token: ["read", aboutApp("id")],
  })
    .input(byId.extend({ version: checkedEditionSchema }))
    .output(z.object({ latest: latestSchema }))
    .query(async ({ ctx, input }) => ({ latest: await latestCheckRun(ctx, ctx.actor, input.id, input.version) })),

  summaries: memberRoute("GET", "/api/apps/:id/checks", "Count how the latest versions did", {
    token: ["read", aboutApp("id")],
  })
    .input(
      byId.extend({ limit: z.int().min(0).max(MOST_SUMMARIES).default(30).describe("Versions, besides the draft") }),
    )
    .output(z.array(editionSummarySchema))
    .query(({ ctx, input }) => editionSummaries(ctx, ctx.actor, input.id, input.limit)),

  ofProposal: memberRoute("GET", "/api/proposals/:id/checks", "Count how a proposal did in its fork")
    .input(byId)
    .output(z.object({ summary: checkSummarySchema.nullable() }))
    .query(async ({ ctx, input }) => ({ summary: await proposalSummary(ctx, ctx.actor, input.id) })),

  outputs: memberRoute("GET", "/api/app-executions/:id/outputs", "List a run's artifacts, to compare", {
    token: ["read", aboutRun("id")],
  })
    .input(byId)
    .output(z.array(runOutputSchema))
    .query(({ ctx, input }) => runOutputs(ctx.db, ctx.actor, input.id)),
});
