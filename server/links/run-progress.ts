import { z } from "zod";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { stageName } from "../../shared/app/stage.ts";
import { artifactSchema, leftOutSchema, runSchema, runStatusSchema } from "../../shared/run/run.ts";
import type { Db } from "../db/database.ts";
import type { RunRow } from "../db/tables/runs.ts";
import { loadStages } from "../engine/run-change.ts";
import { toArtifact } from "../engine/views.ts";
import { finalArtifacts } from "../runs/final-artifacts.ts";
import { selectSummaries } from "../runs/run-summaries.ts";

const { status, items } = runSchema.shape.stage_logs.element.shape;

/** All that is told of a run to someone who may not read its App. */
export const progressSchema = z.object({
  status: runStatusSchema,
  left_out: leftOutSchema,
  waiting: z.boolean().describe("It waits for a person"),
  created_at: z.string(),
  stages: z.array(z.object({ id: z.string(), name: z.string(), status, items })),
  results: z.array(z.object({ title: z.string(), artifact: artifactSchema })),
});
export type RunProgress = z.output<typeof progressSchema>;

export async function readProgress(db: Db, run: RunRow, definition: AppDefinition): Promise<RunProgress> {
  const rows = new Map((await loadStages(db, run.id)).map((row) => [row.stage_id, row]));
  const { waiting } = await selectSummaries(db).where("runs.id", "=", run.id).executeTakeFirstOrThrow();
  const results = await finalArtifacts(db, run, definition);
  return {
    status: run.status,
    left_out: run.left_out,
    waiting,
    created_at: run.created_at.toISOString(),
    stages: graphOf(definition).order.map((stage) => {
      const { status = "pending", items = null } = rows.get(stage.id) ?? {};
      return { id: stage.id, name: stageName(stage), status, items };
    }),
    results: results.map(({ title, artifact }) => ({ title, artifact: toArtifact(artifact) })),
  };
}
