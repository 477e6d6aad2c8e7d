import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table runs add inherited_from text;
    alter table triggers add paused_for text;
    alter table notices alter app_id drop not null;

    create table handovers (
      member_id text primary key references users,
      heir_id text not null references users,
      items json not null,
      created_at timestamptz not null default now()
    );

    create table stored_table_former_editors (
      user_id text not null references users,
      table_id text not null references stored_tables on delete cascade,
      primary key (user_id, table_id)
    );
    create index on stored_table_former_editors (table_id);
  `.execute(db);
}
