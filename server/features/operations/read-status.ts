import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";

const workerSchema = z.object({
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

const taskSchema = z.object({
  task: z.string(),
  running: z.number(),
  due: z.number().describe("Waiting for a free worker"),
  later: z.number().describe("Waiting for their time, as a retry does"),
  given_up: z.number(),
  longest_wait_ms: z.number().describe("Of those that are due"),
});

export const statusSchema = z.object({
  workers: z.array(workerSchema),
  queue: z.array(taskSchema),
  pending_gates: z.number(),
  database: z.object({ version: z.string(), bytes: z.number(), connections: z.number(), max_connections: z.number() }),
});

export type Status = z.output<typeof statusSchema>;

/** The whole workspace, whichever process is asked. Its cost does not grow with the number of past runs. */
export async function readStatus(db: Db): Promise<Status> {
  const { rows } = await sql`
    select
      array(
        select about::jsonb || jsonb_build_object(
          'id', pool_id,
          'is_answering', beat_at > now() - interval '5 seconds',
          'jobs', (select count(*) from graphile_worker.jobs where locked_by = pool_id)
        )
        from workers where about is not null and beat_at > now() - interval '30 seconds'
        order by about ->> 'started_at'
      ) as workers,
      array(
        select json_build_object(
          'task', task_identifier,
          'running', count(*) filter (where state = 'running'),
          'due', count(*) filter (where state = 'due'),
          'later', count(*) filter (where state = 'later'),
          'given_up', count(*) filter (where state = 'given_up'),
          'longest_wait_ms', coalesce(round(1000 * extract(epoch from now() - min(run_at) filter (where state = 'due'))), 0)
        )
        from graphile_worker.jobs, lateral (
          select case
            when locked_at is not null then 'running'
            when attempts >= max_attempts then 'given_up'
            when run_at <= now() then 'due'
            else 'later'
          end as state
        ) as job
        group by task_identifier order by task_identifier
      ) as queue,
      (select count(*) from gates where status = 'pending') as pending_gates,
      json_build_object(
        'version', split_part(current_setting('server_version'), ' ', 1),
        'bytes', pg_database_size(current_database()),
        'connections', (select count(*) from pg_stat_activity where datname is not null),
        'max_connections', current_setting('max_connections')::integer
      ) as database
  `.execute(db);
  return statusSchema.parse(rows[0]);
}
