import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table run_stages add column wake_at timestamptz, add column rate_limits json;
    create index on run_stages (wake_at) where wake_at is not null and status = 'waiting';
  `.execute(db);
}
