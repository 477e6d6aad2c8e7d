import { z } from "zod";
import { type FieldType, fieldValueSchema } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { artifactSchema, runSummarySchema } from "../../../shared/run/run.ts";
import { lastOutputs, lastTestRun, toArtifact } from "../../kernel/index.ts";
import { aboutApp, memberProcedure, Refusal, router } from "../../platform/rpc/index.ts";
import { editableAppIds, requireApp } from "../apps/index.ts";
import { chooseSource } from "./run-source.ts";
import { selectSummaries, toSummary } from "./run-summaries.ts";
import { answersOf, goalPreviewSchema, lastTable, lastTableSchema, previewGoal } from "./trials.ts";

const ofApp = z.object({ app_id: z.string() });

const MOST_UNDER_WAY = 20;

const lastTrialSchema = z.object({
  answers: z.array(
    z.object({ uid: z.string(), type: z.custom<FieldType>().meta({ type: "string" }), value: fieldValueSchema }),
  ),
  outputs: z.array(
    z.object({ run_id: z.string(), stage_uid: z.string(), def_uid: z.string(), artifact: artifactSchema }),
  ),
});

/** What the caller's own runs of an App have left for the editor to work with. */
export const trialsRouter = router({
  underWay: memberProcedure
    .meta({
      rest: { method: "GET", path: "/api/app-executions/tests", summary: "List your test runs that have not ended" },
    })
    .output(z.array(runSummarySchema))
    .query(async ({ ctx: { db, actor } }) => {
      const rows = await selectSummaries(db)
        .where("runs.runner_id", "=", actor.id)
        .where("runs.status", "in", ["pending", "running"])
        .where("runs.is_test", "=", true)
        // A check's runs show on the Checks tab, and a child run with its parent.
        .where("runs.trigger", "in", ["manual", "api"])
        .where("runs.app_id", "in", editableAppIds(db, actor))
        .orderBy("runs.created_at", "desc")
        .limit(MOST_UNDER_WAY)
        .execute();
      return rows.map((row) => toSummary(row, actor));
    }),

  last: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: {
        method: "GET",
        path: "/api/apps/:app_id/draft/last-results",
        summary: "Read your last test answers and results",
      },
    })
    .input(ofApp)
    .output(lastTrialSchema)
    .query(async ({ ctx: { db, actor }, input: { app_id } }) => {
      await requireApp(db, actor, app_id, "edit");
      const author = { app_id, runner_id: actor.id };
      const run = await lastTestRun(db, author);
      const outputs = await lastOutputs(db, author);
      return {
        answers: run ? await answersOf(db, run) : [],
        outputs: outputs.map((row) => {
          const { run_id, stage_uid, def_uid } = row;
          return { run_id, stage_uid, def_uid, artifact: toArtifact(row) };
        }),
      };
    }),

  table: memberProcedure
    .meta({
      rest: {
        method: "GET",
        path: "/api/apps/:app_id/draft/last-tables/:uid",
        summary: "Read the first rows that an artifact or a file field last held for you",
      },
    })
    .input(ofApp.extend({ uid: z.string() }))
    .output(z.object({ table: lastTableSchema.nullable() }))
    .query(async ({ ctx: { db, actor }, input: { app_id, uid } }) => {
      await requireApp(db, actor, app_id, "edit");
      return { table: await lastTable(db, { app_id, runner_id: actor.id }, uid) };
    }),

  goal: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: {
        method: "GET",
        path: "/api/apps/:app_id/draft/stages/:stage_uid/goal",
        summary: "Preview an agent's goal, filled in",
      },
    })
    .input(ofApp.extend({ stage_uid: z.string() }))
    .output(goalPreviewSchema)
    .query(async ({ ctx: { db, actor }, input: { app_id, stage_uid } }) => {
      const { definition } = await chooseSource(db, actor, app_id, undefined, true);
      const stage = modelCallOf(graphOf(definition).byUid.get(stage_uid));
      if (!stage) throw new Refusal("not_found", "The draft has no such agent stage.");
      return previewGoal(db, { app_id, runner_id: actor.id }, definition, stage);
    }),
});
