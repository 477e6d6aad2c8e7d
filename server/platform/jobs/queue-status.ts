import { type Expression, type RawBuilder, sql } from "kysely";
import { z } from "zod";

export const taskStatusSchema = z.object({
  task: z.string(),
  running: z.number(),
  due: z.number().describe("Waiting for a free worker"),
  later: z.number().describe("Waiting for their time, as a retry does"),
  given_up: z.number(),
  longest_wait_ms: z.number().describe("Of those that are due"),
});

/** An array with a `taskStatusSchema` for each task that has jobs. `others` selects more: task, state and due time. */
export function queueStatus(others: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
  array(
    select json_build_object(
      'task', task_identifier,
      'running', count(*) filter (where state = 'running'),
      'due', count(*) filter (where state = 'due'),
      'later', count(*) filter (where state = 'later'),
      'given_up', count(*) filter (where state = 'given_up'),
      'longest_wait_ms', coalesce(round(1000 * extract(epoch from now() - min(run_at) filter (where state = 'due'))), 0)
    )
    from (
      select task_identifier, case
        when locked_at is not null then 'running'
        when attempts >= max_attempts then 'given_up'
        when run_at <= now() then 'due'
        else 'later'
      end as state, run_at from graphile_worker.jobs
      union all ${others}
    ) as job
    group by task_identifier order by task_identifier
  )
`;
}

/** How many jobs a worker is running. */
export function jobsLockedBy(poolIds: Expression<unknown>): RawBuilder<number> {
  return sql`(select count(*) from graphile_worker.jobs where locked_by = any(${poolIds}))`;
}
