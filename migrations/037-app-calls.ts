import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table runs
      add column approve_writes boolean not null default false,
      add column counted_usage json;
    alter table run_effects
      add column child_app_id text,
      add column child_run_id text,
      add column in_child boolean not null default false;
  `.execute(db);
}
