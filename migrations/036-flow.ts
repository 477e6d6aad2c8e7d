import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table runs add column callback_secret text;
    alter table run_stages add column facts json;

    create table run_frame_stages (
      like run_stages including defaults,
      primary key (run_id, stage_id),
      foreign key (run_id) references runs on delete cascade
    );
    create index on run_frame_stages (run_id) where strpos(stage_id, '/') = 0;

    create table wait_ends (
      run_id text not null references runs on delete cascade,
      path text not null,
      cause text not null,
      decided_by text,
      event text,
      primary key (run_id, path)
    );
    create index on waits (run_id) where keeps_place;
    create index on run_frame_stages (run_id, stage_id collate "C");
    create index on gates (run_id, stage_id collate "C") where status = 'pending';
    create index on gates (root_run_id) where status = 'pending';
  `.execute(db);
}
