import { sql } from "kysely";
import { StartupError } from "../../platform/config/index.ts";
import { type Db, MIGRATION_LOCK } from "../../platform/db/index.ts";
import { PUBSUB_APPLICATION } from "../../platform/pubsub/pubsub.ts";

/** Refuses while a server or worker runs, and keeps any from starting until the transaction ends. */
export async function requireAlone(db: Db): Promise<void> {
  await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(db);
  const { rows } = await sql`
    select from pg_stat_activity where datname = current_database() and application_name = ${PUBSUB_APPLICATION}
  `.execute(db);
  if (rows.length === 0) return;
  throw new StartupError("Stagecraft is running on this database. Stop every server and worker, then try again.");
}
