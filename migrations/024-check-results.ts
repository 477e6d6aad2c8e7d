import { type Kysely, sql } from "kysely";

/** Checks that could not run were counted as failed. They are told apart wherever their runs are still kept. */
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table check_runs
      add column could_not_run integer not null default 0,
      add column obstacles text[] not null default '{}';

    create temporary table hindered as
    select c.id, c.check_run_id, cause.obstacle, cause.message
    from check_cases c
    join runs r on r.id = c.run_id
    cross join lateral (
      select obstacle, error ->> 'message' as message
      from (
        select r.error
        union all
        select s.error from runs t join run_stages s on s.run_id = t.id
        where t.root_run_id = r.id and t.status = 'completed' and r.status = 'completed' and s.status = 'failed'
        union all
        select u.error from runs t join run_units u on u.run_id = t.id
        where t.root_run_id = r.id and t.status = 'completed' and r.status = 'completed' and u.status = 'failed'
      ) errors (stored)
      -- An error may quote a NUL or half a surrogate pair, which Postgres stores but refuses to read.
      cross join cast(regexp_replace(stored::text, 'u(0000|d[89a-f][0-9a-f]{2})', 'ufffd', 'g') as json) as error
      join (values
        ('budget_exceeded', 'budget'), ('model_not_configured', 'model'), ('model_error', 'model'),
        ('sandbox_unavailable', 'sandbox'), ('skill_not_installed', 'skill'), ('connect_unauthorized', 'connect'),
        ('worker_crashed', 'fault'), ('internal_error', 'fault')
      ) known (code, obstacle) on code = error ->> 'code'
      where code <> 'model_error'
        or error ->> 'message' !~ 'reply was cut off|declined to answer|input is too long|refused (the request|“)'
      limit 1
    ) cause
    where c.status in ('passed', 'failed');

    insert into hindered
    select id, check_run_id, case when error = 'Its run was cancelled.' then 'cancelled' else 'fault' end, error
    from check_cases
    where status = 'failed' and id not in (select id from hindered)
      and (error = 'Its run was cancelled.' or error like 'A fault in Stagecraft kept it%');

    insert into hindered
    select id, check_run_id, 'grading', null
    from check_cases
    where status = 'failed' and id not in (select id from hindered)
      and exists (select from json_array_elements(verdicts) v where v ->> 'reason' like 'It could not be graded.%');

    create temporary table recounted as
    select h.*,
      coalesce(json_agg(
        case when void then (v::jsonb || '{"passed": false, "could_not_run": true}')::json else v end order by n
      ) filter (where v is not null), '[]') as verdicts,
      count(*) filter (where void and passed) as was_passed,
      count(*) filter (where void and not passed) as was_failed,
      bool_or(not void and not passed) as still_fails
    from hindered h
    join check_cases c using (id)
    left join lateral json_array_elements(c.verdicts) with ordinality each (v, n) on true
    cross join lateral (
      select h.obstacle <> 'grading' or v ->> 'reason' like 'It could not be graded.%' as void,
        coalesce((v ->> 'passed')::boolean, c.status = 'passed') as passed
    ) mark
    group by h.id, h.check_run_id, h.obstacle, h.message;

    update check_cases c
    set status = case when still_fails then 'failed' else 'could_not_run' end, verdicts = r.verdicts, error = r.message
    from recounted r where r.id = c.id;

    update check_runs
    set passed = passed - was_passed, failed = failed - was_failed, could_not_run = was_passed + was_failed,
      obstacles = found
    from (
      select check_run_id, sum(was_passed) as was_passed, sum(was_failed) as was_failed,
        array_agg(distinct obstacle) as found
      from recounted group by check_run_id
    ) totals
    where id = check_run_id;

    drop table hindered, recounted;

    -- For the sweep that finds stages whose child run has been deleted.
    create index on run_stages (run_id) where status = 'waiting';
  `.execute(db);
}
