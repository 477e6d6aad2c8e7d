import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table shared_connects (
      id text primary key references users,
      name text not null,
      provider_id text not null,
      created_at timestamptz not null default now()
    );
    create unique index on shared_connects (lower(name));

    create table shared_grants (
      id text primary key,
      app_id text not null references apps on delete cascade,
      provider_id text not null,
      connect_id text references shared_connects,
      revoked_name text,
      for_runs boolean not null,
      for_alerts boolean not null,
      reach json not null,
      watches text[] not null,
      runners text not null,
      versions json not null,
      told text,
      granted_by text not null references users,
      granted_at timestamptz not null default now(),
      unique (app_id, provider_id),
      check ((connect_id is null) <> (revoked_name is null))
    );
    create index on shared_grants (connect_id);

    create table grant_requests (
      app_id text not null references apps on delete cascade,
      provider_id text not null,
      requested_by text not null references users,
      note text not null,
      for_runs boolean not null,
      for_alerts boolean not null,
      watches text[] not null,
      with_draft boolean not null,
      requested_at timestamptz not null default now(),
      primary key (app_id, provider_id)
    );

    alter table runs add shared_grants json;
  `.execute(db);
}
