import { hasEnded } from "../../shared/run/run.ts";
import type { Log } from "../platform/config/index.ts";
import type { StageEnd } from "./run-stage.ts";
import type { RunRow } from "./tables.ts";
import { runDuration } from "./views.ts";

/** Ids and codes only: an error's message may quote the runner's data. */
export function logProgress(log: Log, run: RunRow, stage_id: string, end: StageEnd): void {
  const ids = { run_id: run.id, root_run_id: run.root_run_id, app_id: run.app_id };
  const code = end.status === "failed" ? end.error.code : undefined;
  log.info({ ...ids, stage_id, status: end.status, code }, "A stage was worked on");
  if (hasEnded(run.status)) log.info({ ...ids, status: run.status, duration_ms: runDuration(run) }, "A run ended");
}
