import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`alter table apps add live_version integer check (live_version between 1 and current_version)`.execute(db);
}
