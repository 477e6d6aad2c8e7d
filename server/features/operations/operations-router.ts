import { sql } from "kysely";
import { z } from "zod";
import { gatesView, LEASES_AS_JOBS, WORKER_STATUS, workerStatusSchema } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { queueStatus, taskStatusSchema } from "../../platform/jobs/index.ts";
import { adminProcedure, memberProcedure, router } from "../../platform/rpc/index.ts";
import { listLostKeys, lostKeySchema } from "./workspace-secret.ts";

const statusSchema = z.object({
  workers: z.array(workerStatusSchema),
  queue: z.array(taskStatusSchema),
  pending_gates: z.number(),
  database: z.object({ version: z.string(), bytes: z.number(), connections: z.number(), max_connections: z.number() }),
});

type Status = z.output<typeof statusSchema>;

/** The whole workspace, whichever process is asked. Its cost does not grow with the number of past runs. */
export async function readStatus(db: Db): Promise<Status> {
  const { rows } = await sql`
    select
      ${WORKER_STATUS} as workers,
      ${queueStatus(LEASES_AS_JOBS)} as queue,
      (select count(*) from ${gatesView} where status = 'pending') as pending_gates,
      json_build_object(
        'version', split_part(current_setting('server_version'), ' ', 1),
        'bytes', pg_database_size(current_database()),
        'connections', (select count(*) from pg_stat_activity where datname is not null),
        'max_connections', current_setting('max_connections')::integer
      ) as database
  `.execute(db);
  return statusSchema.parse(rows[0]);
}

export const operationsRouter = router({
  status: adminProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/operations", summary: "See the workers, the queue and the database" },
    })
    .output(statusSchema)
    .query(({ ctx }) => readStatus(ctx.db)),

  lostKeys: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/lost-keys", summary: "List the keys that a restore left for you to enter" },
    })
    .output(z.array(lostKeySchema))
    .query(async ({ ctx }) => {
      const { id, role } = ctx.actor;
      return (await listLostKeys(ctx)).filter(({ user_id }) => (user_id ? user_id === id : role === "admin"));
    }),
});
