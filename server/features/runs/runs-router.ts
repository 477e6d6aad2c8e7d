import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { fieldValueSchema } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { pathIn } from "../../../shared/run/path.ts";
import {
  artifactSchema,
  effectSchema,
  type Run,
  revisionSchema,
  runSchema,
  runSummarySchema,
} from "../../../shared/run/run.ts";
import { runScopeShape } from "../../../shared/run/run-filter.ts";
import { belongsToSchema } from "../../../shared/team/automation.ts";
import { effectsOf, findArtifacts, goOnNow, toArtifact, toEffect, wiredPorts } from "../../kernel/index.ts";
import { aboutApp, byId, invalidAt, memberRoute, pageOf, Refusal, router } from "../../platform/rpc/index.ts";
import { appReplySchema, belongingOf, listAutomations, runDefinition, storedDefinitionSchema } from "../apps/index.ts";
import { listRevisions } from "./artifacts.ts";
import { filledFormSchema, inputOfRun, lastInput } from "./earlier-input.ts";
import { type ShownPort, shownPortSchema } from "./gates.ts";
import { listRuns, runFilterSchema, versionStats, versionStatsSchema } from "./list-runs.ts";
import { appOfRun, readRun, runAfterWaiting, waitShape } from "./read-run.ts";
import { aboutRun, requireKnownRun, requireOwnRun, viewerOfAll } from "./run-access.ts";
import { requireStage } from "./run-source.ts";
import { latestRuns } from "./run-summaries.ts";
import { previewRerun, rerunPreviewSchema, rerunQuerySchema, startRequestSchema, startRun } from "./start-run.ts";

const RUNS = "/api/app-executions";

const iterationShape = {
  iteration: z.string().max(1000).optional().describe("A round or an item of a frame, as its logs and gates name it"),
};

export const runsRouter = router({
  start: memberRoute("POST", "/api/apps/:app_id/run", "Start a run, or re-run one", {
    token: ["run", aboutApp("app_id")],
    status: 201,
    headers: { "Idempotency-Key": "idempotency_key" },
  })
    .input(startRequestSchema.extend(waitShape))
    .output(runSchema)
    .mutation(async ({ ctx, input: { wait, ...request } }) => {
      const trigger = ctx.actor.token ? "api" : "manual";
      return runAfterWaiting(ctx, await startRun(ctx, ctx.actor, request, trigger), wait, true);
    }),

  list: memberRoute("GET", RUNS, "List runs, newest first", { token: ["read", aboutApp("app_id")], paged: true })
    .input(runFilterSchema)
    .output(pageOf(runSummarySchema))
    .query(({ ctx, input }) => listRuns(ctx.db, ctx.actor, input)),

  stats: memberRoute("GET", "/api/apps/:app_id/stats", "Success rate, duration and cost by version", {
    token: ["read", aboutApp("app_id")],
  })
    .input(z.object({ app_id: z.string(), ...runScopeShape }))
    .output(z.array(versionStatsSchema))
    .query(({ ctx, input: { app_id, ...scope } }) => versionStats(ctx.db, ctx.actor, app_id, scope)),

  lastInput: memberRoute("GET", "/api/apps/:app_id/last-input", "Read your last answers to a form", {
    token: ["read", aboutApp("app_id")],
  })
    .input(z.object({ app_id: z.string(), version: z.int32().min(1) }))
    .output(z.record(z.string(), fieldValueSchema))
    .query(({ ctx, input }) => lastInput(ctx.db, ctx.actor, input.app_id, input.version)),

  inputOf: memberRoute("POST", `${RUNS}/:id/input`, "Turn a run's answers into input for another")
    .input(byId)
    .output(filledFormSchema)
    .mutation(({ ctx, input }) => inputOfRun(ctx.db, ctx.actor, input.id)),

  latest: memberRoute("GET", `${RUNS}/latest`, "List your latest run of each App", { token: ["read"] })
    .output(z.array(runSummarySchema))
    .query(({ ctx }) => latestRuns(ctx.db, ctx.actor)),

  starters: memberRoute("GET", `${RUNS}/starters`, "Name the schedules and triggers that your runs can come from")
    .input(z.object({ app_id: z.string().optional() }))
    .output(z.array(z.object({ id: z.string(), name: z.string(), path: z.string(), belongs_to: belongsToSchema })))
    .query(async ({ ctx, input }) => {
      const { accounts } = await viewerOfAll(ctx.db, ctx.actor);
      return (await listAutomations(ctx, input))
        .filter(({ kind, owner_id }) => (kind === "schedule" || kind === "trigger") && accounts.includes(owner_id))
        .map((automation) => ({ ...automation, belongs_to: belongingOf(automation) }));
    }),

  get: memberRoute("GET", `${RUNS}/:id`, "Read a run", { token: ["read", aboutRun("id")] })
    .input(byId.extend(waitShape))
    .output(runSchema)
    .query(async ({ ctx, input }) =>
      runAfterWaiting(ctx, (await requireKnownRun(ctx.db, ctx.actor, input.id)).id, input.wait),
    ),

  definition: memberRoute("GET", `${RUNS}/:id/definition`, "Read the definition that a run ran", {
    token: ["read", aboutRun("id")],
  })
    .input(byId)
    .output(storedDefinitionSchema)
    .query(
      async ({ ctx, input }): Promise<AppDefinition> =>
        runDefinition(ctx.db, await requireOwnRun(ctx.db, ctx.actor, input.id)),
    ),

  app: memberRoute("GET", `${RUNS}/:id/app`, "Read a run's App as it ran, even once it is archived", {
    token: ["read", aboutRun("id")],
  })
    .input(byId)
    .output(appReplySchema)
    .query(async ({ ctx: { db, actor }, input }) => appOfRun(db, actor, await requireOwnRun(db, actor, input.id))),

  cancel: memberRoute("POST", `${RUNS}/:id/cancel`, "Cancel a run and its child runs", {
    token: ["run", aboutRun("id")],
  })
    .input(byId)
    .output(runSchema)
    .mutation(async ({ ctx: { db, kernel, actor }, input: { id } }): Promise<Run> => {
      await requireOwnRun(db, actor, id);
      await kernel.cancel(db, id);
      return readRun(db, actor, id);
    }),

  goOn: memberRoute("POST", `${RUNS}/:id/stages/:stage_id/go-on`, "End a stage's wait now", {
    token: ["run", aboutRun("id")],
  })
    .input(byId.extend({ stage_id: z.string(), item: z.int32().min(0).optional(), ...iterationShape, ...waitShape }))
    .output(runSchema)
    .mutation(async ({ ctx, input: { id, wait, ...which } }): Promise<Run> => {
      const { db, actor } = ctx;
      requireStage(await runDefinition(db, await requireOwnRun(db, actor, id)), "stage_id", which.stage_id);
      if ((await goOnNow(db, id, which, actor.name)) === 0)
        throw new Refusal("conflict", "Nothing waits there for a time or a callback. It may have gone on already.");
      return runAfterWaiting(ctx, id, wait);
    }),

  artifacts: memberRoute("GET", `${RUNS}/:id/artifacts`, "List a run's artifacts, or one item's", {
    token: ["read", aboutRun("id")],
  })
    .input(byId.extend({ stage_id: z.string().optional(), item: z.int32().min(0).optional(), ...iterationShape }))
    .output(z.array(artifactSchema))
    .query(async ({ ctx: { db, actor }, input: { id, iteration, ...filter } }) => {
      await requireOwnRun(db, actor, id);
      if (iteration && filter.stage_id === undefined)
        throw invalidAt("stage_id", "Name the stage whose part in that iteration you want.");
      const whole = iteration ? "inner" : "output";
      const role = filter.stage_id === FORM ? "input" : filter.item === undefined ? whole : "item";
      const stage_id = filter.stage_id && pathIn(iteration, filter.stage_id);
      return (await findArtifacts(db, { run_id: id, role, ...filter, ...(stage_id && { stage_id }) })).map(toArtifact);
    }),

  revisions: memberRoute("GET", `${RUNS}/:id/revisions`, "List the edited copies of a run's artifacts", {
    token: ["read", aboutRun("id")],
  })
    .input(byId)
    .output(z.array(revisionSchema))
    .query(async ({ ctx: { db, actor }, input }) => listRevisions(db, (await requireOwnRun(db, actor, input.id)).id)),

  effects: memberRoute("GET", `${RUNS}/:id/effects`, "List what a run sent, or would have sent", {
    token: ["read", aboutRun("id")],
  })
    .input(byId)
    .output(z.array(effectSchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      (await effectsOf(db, (await requireOwnRun(db, actor, input.id)).id)).map(toEffect),
    ),

  stageInputs: memberRoute("GET", `${RUNS}/:id/stages/:stage_id/inputs`, "List what a stage took", {
    token: ["read", aboutRun("id")],
  })
    .input(byId.extend({ stage_id: z.string(), ...iterationShape }))
    .output(z.array(shownPortSchema))
    .query(async ({ ctx: { db, actor }, input }): Promise<ShownPort[]> => {
      const definition = await runDefinition(db, await requireOwnRun(db, actor, input.id));
      const ports = await wiredPorts(
        db,
        input.id,
        definition,
        requireStage(definition, "stage_id", input.stage_id),
        input.iteration,
      );
      return ports.map(({ port, type, artifact }) => ({ port_id: port.id, type, artifact: toArtifact(artifact) }));
    }),

  previewRerun: memberRoute("GET", `${RUNS}/:id/rerun`, "See what a re-run would reuse and repeat", {
    token: ["read", aboutRun("id")],
  })
    .input(byId.extend(rerunQuerySchema.shape))
    .output(rerunPreviewSchema)
    .query(({ ctx, input: { id, ...choice } }) => previewRerun(ctx, ctx.actor, id, choice)),
});
