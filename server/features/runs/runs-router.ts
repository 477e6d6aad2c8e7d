import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { fieldValueSchema } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { revisionSchema } from "../../../shared/run/revision.ts";
import { artifactSchema, effectSchema, type Run, runSchema, runSummarySchema } from "../../../shared/run/run.ts";
import { runScopeShape } from "../../../shared/run/run-filter.ts";
import { effectsOf, findArtifacts, toArtifact, toEffect, wiredPorts } from "../../kernel/index.ts";
import { aboutApp, memberProcedure, pageOf, router } from "../../platform/rpc/index.ts";
import { appReplySchema, runDefinition, storedDefinitionSchema } from "../apps/index.ts";
import { type ShownPort, shownPortSchema } from "./gates.ts";
import { filledFormSchema, inputOfRun } from "./input-of-run.ts";
import { lastInput } from "./last-input.ts";
import { listRuns, runFilterSchema } from "./list-runs.ts";
import { appOfRun, readRun } from "./read-run.ts";
import { previewRerun, rerunPreviewSchema, rerunQuerySchema } from "./rerun-request.ts";
import { listRevisions } from "./revisions.ts";
import { aboutRun, requireKnownRun, requireOwnRun } from "./run-access.ts";
import { runAfterWaiting, waitShape } from "./run-after-waiting.ts";
import { requireStage } from "./run-source.ts";
import { latestRuns } from "./run-summaries.ts";
import { startRequestSchema, startRun } from "./start-run.ts";
import { versionStats, versionStatsSchema } from "./version-stats.ts";

const RUNS = "/api/app-executions";
const byId = z.object({ id: z.string() });

export const runsRouter = router({
  start: memberProcedure
    .meta({
      token: ["run", aboutApp("app_id")],
      rest: {
        method: "POST",
        path: "/api/apps/:app_id/run",
        status: 201,
        summary: "Start a run, or re-run one",
        headers: { "Idempotency-Key": "idempotency_key" },
      },
    })
    .input(startRequestSchema.extend(waitShape))
    .output(runSchema)
    .mutation(async ({ ctx, input: { wait, ...request } }) => {
      const trigger = ctx.actor.token ? "api" : "manual";
      return runAfterWaiting(ctx, await startRun(ctx, ctx.actor, request, trigger), wait);
    }),

  list: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: { method: "GET", path: RUNS, paged: true, summary: "List runs, newest first" },
    })
    .input(runFilterSchema)
    .output(pageOf(runSummarySchema))
    .query(({ ctx, input }) => listRuns(ctx.db, ctx.actor, input)),

  stats: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: { method: "GET", path: "/api/apps/:app_id/stats", summary: "Success rate, duration and cost by version" },
    })
    .input(z.object({ app_id: z.string(), ...runScopeShape }))
    .output(z.array(versionStatsSchema))
    .query(({ ctx, input: { app_id, ...scope } }) => versionStats(ctx.db, ctx.actor, app_id, scope)),

  lastInput: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: { method: "GET", path: "/api/apps/:app_id/last-input", summary: "Read your last answers to a form" },
    })
    .input(z.object({ app_id: z.string(), version: z.int32().min(1) }))
    .output(z.record(z.string(), fieldValueSchema))
    .query(({ ctx, input }) => lastInput(ctx.db, ctx.actor, input.app_id, input.version)),

  inputOf: memberProcedure
    .meta({
      rest: { method: "POST", path: `${RUNS}/:id/input`, summary: "Turn a run's answers into input for another" },
    })
    .input(byId)
    .output(filledFormSchema)
    .mutation(({ ctx, input }) => inputOfRun(ctx.db, ctx.actor, input.id)),

  latest: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: `${RUNS}/latest`, summary: "List your latest run of each App" },
    })
    .output(z.array(runSummarySchema))
    .query(({ ctx }) => latestRuns(ctx.db, ctx.actor)),

  get: memberProcedure
    .meta({ token: ["read", aboutRun("id")], rest: { method: "GET", path: `${RUNS}/:id`, summary: "Read a run" } })
    .input(byId.extend(waitShape))
    .output(runSchema)
    .query(async ({ ctx, input }) =>
      runAfterWaiting(ctx, (await requireKnownRun(ctx.db, ctx.actor, input.id)).id, input.wait),
    ),

  definition: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/definition`, summary: "Read the definition that a run ran" },
    })
    .input(byId)
    .output(storedDefinitionSchema)
    .query(
      async ({ ctx, input }): Promise<AppDefinition> =>
        runDefinition(ctx.db, await requireOwnRun(ctx.db, ctx.actor, input.id)),
    ),

  app: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/app`, summary: "Read a run's App as it ran, even once it is archived" },
    })
    .input(byId)
    .output(appReplySchema)
    .query(async ({ ctx: { db, actor }, input }) => appOfRun(db, actor, await requireOwnRun(db, actor, input.id))),

  cancel: memberProcedure
    .meta({
      token: ["run", aboutRun("id")],
      rest: { method: "POST", path: `${RUNS}/:id/cancel`, summary: "Cancel a run and its child runs" },
    })
    .input(byId)
    .output(runSchema)
    .mutation(async ({ ctx: { db, kernel, actor }, input: { id } }): Promise<Run> => {
      await requireOwnRun(db, actor, id);
      await kernel.cancel(db, id);
      return readRun(db, actor, id);
    }),

  artifacts: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/artifacts`, summary: "List a run's artifacts, or one item's" },
    })
    .input(byId.extend({ stage_id: z.string().optional(), item: z.int32().min(0).optional() }))
    .output(z.array(artifactSchema))
    .query(async ({ ctx: { db, actor }, input: { id, ...filter } }) => {
      await requireOwnRun(db, actor, id);
      const role = filter.stage_id === FORM ? "input" : filter.item === undefined ? "output" : "item";
      return (await findArtifacts(db, { run_id: id, role, ...filter })).map(toArtifact);
    }),

  revisions: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/revisions`, summary: "List the edited copies of a run's artifacts" },
    })
    .input(byId)
    .output(z.array(revisionSchema))
    .query(async ({ ctx: { db, actor }, input }) => listRevisions(db, (await requireOwnRun(db, actor, input.id)).id)),

  effects: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/effects`, summary: "List what a run sent, or would have sent" },
    })
    .input(byId)
    .output(z.array(effectSchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      (await effectsOf(db, (await requireOwnRun(db, actor, input.id)).id)).map(toEffect),
    ),

  stageInputs: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/stages/:stage_id/inputs`, summary: "List what a stage took" },
    })
    .input(byId.extend({ stage_id: z.string() }))
    .output(z.array(shownPortSchema))
    .query(async ({ ctx: { db, actor }, input }): Promise<ShownPort[]> => {
      const definition = await runDefinition(db, await requireOwnRun(db, actor, input.id));
      const ports = await wiredPorts(db, input.id, definition, requireStage(definition, "stage_id", input.stage_id));
      return ports.map(({ port, type, artifact }) => ({ port_id: port.id, type, artifact: toArtifact(artifact) }));
    }),

  previewRerun: memberProcedure
    .meta({
      token: ["read", aboutRun("id")],
      rest: { method: "GET", path: `${RUNS}/:id/rerun`, summary: "See what a re-run would reuse and repeat" },
    })
    .input(byId.extend(rerunQuerySchema.shape))
    .output(rerunPreviewSchema)
    .query(({ ctx, input: { id, ...choice } }) => previewRerun(ctx, ctx.actor, id, choice)),
});
