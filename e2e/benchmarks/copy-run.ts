import { sql } from "kysely";
import type { Db } from "../../server/platform/db/database.ts";
import type { Run } from "../../shared/run/run.ts";

const RUN_COLUMNS: Record<string, string> = { runs: "id", steps: "lease_id" };

/** Copies a real run's rows, each copy a second older than the last. */
export async function copyRun(db: Db, run: Run, first: number, last: number, tables: string[]): Promise<void> {
  for (const table of tables) {
    const copyId = sql`${run.id}::text || '_' || n`;
    await sql`
      insert into ${sql.table(table)}
      select copy.* from ${sql.table(table)} original, generate_series(${first}::integer, ${last}::integer) n,
        jsonb_populate_record(original, jsonb_build_object(
          'id', ${copyId}, 'run_id', ${copyId}, 'root_run_id', ${copyId}, 'lease_id', ${copyId},
          'created_at', now() - n * interval '1 second'
        )) copy
      where ${sql.ref(`original.${RUN_COLUMNS[table] ?? "run_id"}`)} = ${run.id}`.execute(db);
  }
}
