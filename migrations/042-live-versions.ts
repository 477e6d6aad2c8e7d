import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table apps add live_version integer check (live_version between 1 and current_version);

    create table live_changes (
      app_id text not null references apps on delete cascade,
      seq integer generated always as identity,
      version integer,
      ran_version integer not null,
      latest_version integer not null,
      changed_by text not null references users,
      created_at timestamptz not null default now(),
      primary key (app_id, seq)
    );

    alter table consents add earlier_versions json not null default '{}';
  `.execute(db);
}
