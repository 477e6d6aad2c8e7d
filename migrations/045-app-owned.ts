import { type Kysely, sql } from "kysely";

/** History stays with whoever owned a schedule or a trigger at the time, so each row of it names them. */
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table schedules add edits integer not null default 0;
    alter table webhooks
      add revision integer not null default 0, add former_owner_id text, add handed_over_at timestamptz;
    alter table triggers add held_from integer, add read_as text;
    alter table runs add started_by text;

    alter table schedule_ticks add owner_id text, add recipients text[];
    update schedule_ticks set owner_id = schedules.owner_id from schedules where schedules.id = schedule_id;
    alter table schedule_ticks alter owner_id set not null;

    alter table trigger_events add owner_id text;
    update trigger_events set owner_id = triggers.owner_id from triggers where triggers.id = trigger_id;
    alter table trigger_events alter owner_id set not null;

    -- An heir may come to have two plain webhooks of one App.
    drop index triggers_app_id_owner_id_idx;
  `.execute(db);
}
