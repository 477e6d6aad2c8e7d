import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table drafts add column authors text[] not null default '{}';
    update drafts set authors = writers;
    alter table draft_revisions add column author_id text;

    create table draft_discards (
      id text primary key,
      app_id text not null references drafts (app_id) on delete cascade,
      discarded_by text not null,
      authors text[] not null,
      base_version integer not null,
      definition json not null,
      open_merges json not null,
      is_restored boolean not null default false,
      created_at timestamptz not null default now()
    );
    create index draft_discards_of_app on draft_discards (app_id, created_at);
  `.execute(db);
}
