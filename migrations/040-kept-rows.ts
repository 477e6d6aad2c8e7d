import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table kept_rows (
      app_id text not null references apps on delete cascade,
      stage_uid text not null,
      key uuid not null,
      token uuid not null,
      primary key (app_id, stage_uid, key)
    );
    create table row_claims (
      run_id text not null references runs on delete cascade,
      holder_uid text not null,
      key_root text not null,
      item integer not null,
      token uuid not null,
      app_id text not null,
      stage_uid text not null,
      keys uuid[] not null,
      is_owner boolean not null,
      primary key (run_id, holder_uid, key_root, item, token)
    );
    create table tried_rows (
      run_id text not null references runs on delete cascade,
      stage_uid text not null,
      key uuid not null,
      primary key (run_id, stage_uid, key)
    );
  `.execute(db);
}
