import { type Expression, sql } from "kysely";
import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { jobsLockedBy } from "../../platform/jobs/index.ts";

export const workerStatusSchema = z.object({
  id: z.string(),
  host: z.string(),
  pid: z.number(),
  release: z.string(),
  sandbox: z.string(),
  concurrency: z.number(),
  started_at: z.iso.datetime(),
  jobs: z.number().describe("How many it is working on"),
  is_answering: z.boolean(),
});

/** An array with a `workerStatusSchema` for each worker that was heard from lately. */
export const WORKER_STATUS = sql`
  array(
    select about::jsonb || jsonb_build_object(
      'id', id,
      'is_answering', beat_at > now() - interval '5 seconds',
      'jobs', ${jobsLockedBy(sql.ref("job_pools"))} + (select count(*) from leases where worker_id = workers.id)
    )
    from workers where about is not null and beat_at > now() - interval '30 seconds'
    order by about ->> 'started_at'
  )
`;

/** Runs and chat turns that are under way or due, as rows for `queueStatus`. */
export const LEASES_AS_JOBS = sql`
  select program, 'running', null::timestamptz from leases where worker_id is not null
  union all
  select program, case when due_at <= now() then 'due' else 'later' end, due_at
  from leases where due_at is not null and worker_id is null
`;

/** A restored workspace has none of the original's workers. */
export async function forgetWorkers(trx: Db): Promise<void> {
  await trx.deleteFrom("workers").execute();
}

/** Such a run asks before each write, and its emails and webhooks wait for its owner. `runIds` selects them. */
export async function markRestored(trx: Db, runIds: Expression<unknown>): Promise<void> {
  await sql`update runs set is_restored = true where id in (${runIds})`.execute(trx);
}
