import { type Kysely, sql } from "kysely";

/** The default is set apart, so that stages stored before keep a null: what they used was not recorded. */
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table run_stages add column uses json;
    alter table run_stages alter column uses set default '[]';

    alter table check_runs add column compared_with text;

    create table check_run_uses (
      check_run_id text not null references check_runs on delete cascade,
      key text not null,
      resource json not null,
      primary key (check_run_id, key)
    );
  `.execute(db);
}
