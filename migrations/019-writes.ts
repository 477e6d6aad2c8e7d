import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table run_effects
      add column attempt integer not null default 1,
      add column inputs text,
      add column item_fingerprint text;
    create index on run_effects (run_id, stage_id, item);
    update run_effects set attempt = 0 where inherited;
    -- An attempt that has no step yet has made no write, so those of its unit are an earlier attempt's.
    update run_effects as effect
    set item_fingerprint = unit.fingerprint,
      attempt = case when not inherited and exists (
        select from run_steps as step
        where (step.run_id, step.stage_id, step.item) = (unit.run_id, unit.stage_id, unit.item)
          and step.name like unit.attempt || ':%' and step.name <> unit.attempt || ':goal'
      ) then unit.attempt else effect.attempt end
    from run_units as unit
    where (unit.run_id, unit.stage_id, unit.item) = (effect.run_id, effect.stage_id, effect.item);
    -- A server error does not show that nothing happened. It is matched as text, since Postgres cannot parse the escape of NUL.
    update run_effects set status = 'sent' where status = 'failed' and result::text ~ '^\\{"status":5(?!01|05|11)\\d\\d,';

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
