import { type Kysely, sql } from "kysely";

// The runs that exist are put in the indexer's queue, which also gives them their titles.
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table runs add column title text, add column files json;

    create table run_texts (
      run_id text primary key references runs on delete cascade,
      runner_id text not null,
      text text not null,
      words tsvector not null
    );
    create index on run_texts using gin (words);

    create table unindexed_runs (
      seq bigint generated always as identity primary key,
      run_id text not null
    );
    insert into unindexed_runs (run_id) select id from runs order by created_at;
  `.execute(db);
}
