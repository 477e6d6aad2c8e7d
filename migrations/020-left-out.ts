import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table runs add column left_out integer not null default 0;

    -- A reused stage had no count of items, so it takes that of the run in which it ran.
    with recursive gaps as (
      select run_id, stage_uid, items from run_stages where status = 'completed' and (items ->> 'failed')::int > 0
      union all
      select later.run_id, later.stage_uid, gaps.items
      from gaps
      join runs on runs.prior_run_id = gaps.run_id
      join run_stages as later on (later.run_id, later.stage_uid) = (runs.id, gaps.stage_uid)
      where later.status = 'reused' and not later.pinned
    )
    update run_stages set items = gaps.items from gaps
    where (run_stages.run_id, run_stages.stage_uid) = (gaps.run_id, gaps.stage_uid) and status = 'reused';

    -- Each loop's gaps count for its run, for the runs above it, and for re-runs that reused a stage on the way up.
    with recursive gaps as (
      select run_id, stage_uid, (items ->> 'total')::int - (items ->> 'completed')::int as count, false as of_child
      from run_stages join runs on runs.id = run_id
      where (items ->> 'total')::int > (items ->> 'completed')::int
        and (run_stages.status in ('completed', 'reused') or (run_stages.status, runs.status) = ('failed', 'completed'))
      union all
      select next.run_id, next.stage_uid, count, true from gaps cross join lateral (
        select parent.run_id, parent.stage_uid
        from runs as child
        join run_stages as parent on (parent.run_id, parent.stage_id) = (child.parent_run_id, child.parent_stage_id)
        where child.id = gaps.run_id and child.status = 'completed' and parent.status = 'completed'
        union all
        select later.run_id, later.stage_uid
        from runs join run_stages as later on (later.run_id, later.stage_uid) = (runs.id, gaps.stage_uid)
        where of_child and runs.prior_run_id = gaps.run_id and later.status = 'reused' and not later.pinned
      ) as next
    )
    update runs set left_out = sums.count
    from (select run_id, sum(count) as count from gaps group by run_id) as sums
    where id = run_id and ended_at is not null;

    -- A run's page is built from its events. They are edited as text, since Postgres cannot parse the escape of NUL.
    update run_events set body = (left(body::text, -1) || ',"left_out":' || left_out || '}')::json
    from runs where runs.id = run_id and left_out > 0 and body::text like '{"type":"done"%';
  `.execute(db);
}
