import type { Run } from "../../../shared/run/run.ts";
import { findArtifacts } from "../../kernel/run-artifacts.ts";
import { loadStages } from "../../kernel/run-change.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import type { RunRow } from "../../kernel/tables.ts";
import { toArtifact, toGate, toStageLog } from "../../kernel/views.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { findApp } from "../apps/access.ts";
import { type AppReply, factsOf } from "../apps/app-reply.ts";
import { editedOutputs } from "./revisions.ts";
import { isReviewer, isRunner } from "./run-access.ts";
import { selectSummaries, toSummary } from "./run-summaries.ts";

/** The run at one moment. Anyone but its runner gets it without its data. A root's gates include its children's. */
export function readRun(db: Db, actor: Actor, id: string): Promise<Run> {
  return db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (trx) => {
      const row = await selectSummaries(trx).where("runs.id", "=", id).executeTakeFirstOrThrow();
      const logs = (await loadStages(trx, id)).map(toStageLog);
      const gates = await trx
        .selectFrom("gates")
        .selectAll()
        .where(row.parent_run_id ? "run_id" : "root_run_id", "=", id)
        .orderBy("created_at")
        .execute();
      if (!isRunner(actor, row)) {
        return {
          ...toSummary(row, actor),
          input: {},
          files: [],
          error: row.error && { ...row.error, message: `Only ${row.runner_name}, who ran it, can see why it failed.` },
          stage_logs: logs.map((log) => ({ ...log, goal_expanded: null, error: null })),
          gates: gates.filter((gate) => isReviewer(actor, gate)).map(toGate),
          artifacts: [],
          edited_artifacts: [],
        };
      }
      const artifacts = (await findArtifacts(trx, { run_id: id, role: "output" })).map(toArtifact);
      return {
        ...toSummary(row, actor),
        input: row.input,
        files: row.files ?? [],
        error: row.error,
        stage_logs: logs,
        gates: gates.map(toGate),
        artifacts,
        edited_artifacts: await editedOutputs(trx, row),
      };
    });
}

/** A run outlasts its runner's right to open its App. They then learn nothing of what has been done to it since. */
export async function appOfRun(db: Db, actor: Actor, run: RunRow): Promise<AppReply> {
  const ran = { ...(await runDefinition(db, run)), editors: [], warnings: [] };
  const open = await findApp(db, actor, run.app_id);
  if (open) return { ...factsOf(open, actor), ...ran, version: run.app_version ?? open.current_version };
  const app = await db
    .selectFrom("apps")
    .innerJoin("users", "users.id", "apps.owner_id")
    .selectAll("apps")
    .select("users.name as owner_name")
    .where("apps.id", "=", run.app_id)
    .executeTakeFirstOrThrow();
  return {
    ...factsOf({ ...app, is_editor: false }, actor),
    ...ran,
    version: run.app_version ?? 1,
    visibility: "private",
    run_role: "everyone",
    can: { run: false, edit: false, own: false },
    forked_from: null,
    published: false,
    updated_at: run.created_at.toISOString(),
  };
}
