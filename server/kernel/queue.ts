import { sql } from "kysely";
import type { Db } from "../platform/db/index.ts";
import { addJob } from "../platform/jobs/add-job.ts";
import type { RunChange } from "./run-change.ts";

export const ADVANCE_RUN = "advance_run";
export const GRADE_CHECK_CASE = "grade_check_case";

/**
 * Asks for a worker to advance the run. A run has at most one job in the queue, so a wide run takes turns with the
 * others, and each person's oldest queued run goes ahead of everyone's backlog.
 */
export async function enqueueRun(change: RunChange, delayMs: number = 0): Promise<void> {
  const { id, runner_id } = change.run;
  await sql`
    with due as (update runs set due_at = now() where id = ${id} returning created_at)
    select graphile_worker.add_job(
      ${ADVANCE_RUN},
      json_build_object('run_id', ${id}::text),
      run_at => now() + ${delayMs} * interval '1 millisecond',
      job_key => ${id},
      job_key_mode => 'preserve_run_at',
      priority => exists(
        select from runs where runner_id = ${runner_id} and due_at is not null and created_at < due.created_at
      )::integer
    ) from due
  `.execute(change.db);
  change.run.due_at = new Date();
}

/** Asks for a worker to judge the checks of a run that has ended. */
export async function enqueueGrading(db: Db, runId: string): Promise<void> {
  await addJob(db, GRADE_CHECK_CASE, { id: runId }, 0, `grade:${runId}`);
}
