import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table reservations (
      id text primary key,
      accounts text[] not null,
      amount_usd double precision not null,
      payer json not null,
      quote json not null,
      output_tokens integer not null,
      written_off json,
      created_at timestamptz not null default clock_timestamp(),
      renewed_at timestamptz not null default clock_timestamp()
    );

    alter table public_links add column visitor_cost_percent integer not null default 20;

    alter table visits add column visitor text;
    create index on visits (run_id) where visitor is not null;
  `.execute(db);
}
