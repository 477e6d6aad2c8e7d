import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table idempotent_requests (
      hash text primary key,
      encrypted_reply text,
      created_at timestamptz not null default now()
    );
    create index on idempotent_requests (created_at);
  `.execute(db);
}
