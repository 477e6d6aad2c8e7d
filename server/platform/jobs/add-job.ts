import { sql } from "kysely";
import type { Json } from "../../../shared/json.ts";
import type { Db } from "../db/index.ts";

/** In a transaction, the job exists only once that commits. One with a `key` replaces any that waits with it. */
export async function addJob(db: Db, task: string, payload: Json, delayMs: number = 0, key?: string): Promise<void> {
  await sql`
    select graphile_worker.add_job(
      ${task}, ${JSON.stringify(payload)}::json, run_at => now() + ${delayMs} * interval '1 millisecond',
      job_key => ${key ?? null}
    )
  `.execute(db);
}
