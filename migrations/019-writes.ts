import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table run_effects add column attempt integer not null default 1;
    update run_effects set attempt = 0 where inherited;
    update run_effects set attempt = run_units.attempt
    from run_units
    where (run_units.run_id, run_units.stage_id, run_units.item)
        = (run_effects.run_id, run_effects.stage_id, run_effects.item)
      and run_units.attempt > 1 and not inherited;
    create index on run_effects (run_id, stage_id, item);

    create table run_write_memos (
      run_id text not null references runs on delete cascade,
      stage_id text not null,
      item integer not null,
      position integer not null,
      key text not null,
      attempt integer not null,
      memo json not null,
      primary key (run_id, stage_id, item, position)
    );
  `.execute(db);
}
