import { sql } from "kysely";
import { runsView } from "../../kernel/queries.ts";
import { enqueueGrading } from "../../kernel/queue.ts";
import { type Db, sweep } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/add-job.ts";

export const ADVANCE_CHECK_RUN = "advance_check_run";

/** A pubsub channel. It carries the check run's id. */
export const CHECK_RUN_ENDED = "check_run_ended";

export async function enqueueCheckRun(db: Db, id: string): Promise<void> {
  await addJob(db, ADVANCE_CHECK_RUN, { id }, 0, id);
}

/** Advancing is idempotent and cheap. Grading may pay a model, so its job is replaced only once it is surely lost. */
export async function replaceLostCheckJobs(db: Db): Promise<void> {
  const running = await db.selectFrom("check_runs").select("id").where("status", "=", "running").execute();
  await sweep(running, async ({ id }) => {
    await enqueueCheckRun(db, id);
    const ungraded = await db
      .selectFrom("check_cases")
      .innerJoin(runsView, "runs.id", "run_id")
      .select("runs.id")
      .where((eb) => eb.and({ check_run_id: id, "check_cases.status": "running" }))
      .where("ended_at", "is not", null)
      .where(sql<boolean>`not exists (
        select from graphile_worker.jobs
        where key = 'grade:' || runs.id and (locked_at is null or locked_at > now() - interval '10 minutes')
      )`)
      .execute();
    for (const run of ungraded) await enqueueGrading(db, run.id);
  });
}
