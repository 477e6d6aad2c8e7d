import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { appToolsOf } from "../../../shared/kinds/registry.ts";
import {
  artifactSchema,
  asleepSchema,
  leftOutSchema,
  runSchema,
  runStatusSchema,
  unmetSchema,
} from "../../../shared/run/run.ts";
import type { RunErrorCode } from "../../../shared/run/run-error.ts";
import { budgetCauseOf } from "../../../shared/run/run-error.ts";
import { itemsLeftOut } from "../../../shared/run/run-view.ts";
import { leftOutBelow, loadStages, type RunRow, toArtifact } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { finalArtifacts, selectSummaries } from "../runs/index.ts";

const { status, items } = runSchema.shape.stage_logs.element.shape;

/** All that is told of a run to someone who may not read its App. */
export const progressSchema = z.object({
  status: runStatusSchema,
  left_out: leftOutSchema,
  waiting: z.boolean().describe("It waits for a person"),
  asleep: asleepSchema,
  unmet: unmetSchema.nullable(),
  retry: z
    .enum(["now", "tomorrow", "after_change"])
    .nullable()
    .describe("For a failed run, when another could succeed: at once, after midnight UTC, or once the owner has acted"),
  created_at: z.string(),
  stages: z.array(
    z.object({ id: z.string(), name: z.string(), status, items, left_out: z.number(), round: z.int().optional() }),
  ),
  results: z.array(z.object({ title: z.string(), artifact: artifactSchema })),
});
export type RunProgress = z.output<typeof progressSchema>;

export async function readProgress(db: Db, run: RunRow, definition: AppDefinition): Promise<RunProgress> {
  const rows = new Map((await loadStages(db, run.id)).map((row) => [row.stage_id, row]));
  const { waiting, asleep, unmet } = await selectSummaries(db).where("runs.id", "=", run.id).executeTakeFirstOrThrow();
  const results = await finalArtifacts(db, run, definition);
  const stages: RunProgress["stages"] = [];
  for (const stage of graphOf(definition).order) {
    const { status = "pending", items = null, facts } = rows.get(stage.id) ?? {};
    const below = appToolsOf(stage).length > 0 ? (facts?.left_out ?? 0) : await leftOutBelow(db, run.id, stage);
    const left_out = itemsLeftOut({ status, items }) + below;
    stages.push({ id: stage.id, name: stageName(stage), status, items, left_out, round: facts?.round });
  }
  return {
    status: run.status,
    left_out: run.left_out,
    waiting,
    asleep,
    unmet,
    retry: retryOf(run),
    created_at: run.created_at.toISOString(),
    stages,
    results: results.map(({ title, artifact }) => ({ title, artifact: toArtifact(artifact) })),
  };
}

/** These last until somebody changes a setting. */
const LASTING: RunErrorCode[] = [
  "budget_exceeded",
  "model_not_configured",
  "connect_unauthorized",
  "skill_not_installed",
  "variable_missing",
  "sandbox_unavailable",
];

/** Of the causes, it gives away only the link's daily limit, which the form tells visitors too. */
function retryOf({ status, error, ended_at }: RunRow): RunProgress["retry"] {
  if (status !== "failed" || !error) return null;
  if (budgetCauseOf(error) !== "link") return LASTING.includes(error.code) ? "after_change" : "now";
  return ended_at && ended_at.getTime() < new Date().setUTCHours(0, 0, 0, 0) ? "now" : "tomorrow";
}
