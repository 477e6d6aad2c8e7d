import { type Kysely, sql } from "kysely";

// A call of a plain webhook from before there were triggers has no event, and is older than the trigger that it became.
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table runs add automation_id text;

    with recursive started (id, automation_id) as (
      select run_id, schedule_id from schedule_ticks where run_id is not null
      union all
      select run_id, trigger_id from trigger_events where run_id is not null and outcome = 'started'
      union all
      select runs.id, triggers.id from triggers join runs on (runs.app_id, runner_id) = (triggers.app_id, owner_id)
      where is_plain and trigger = 'webhook' and runs.created_at < triggers.created_at and parent_run_id is null
      union all
      select id, 'link_' || substring(app_id from 5) from runs where trigger = 'public_link' and parent_run_id is null
      union all
      select runs.id, started.automation_id from started join runs on runs.prior_run_id = started.id
      where parent_run_id is null and not is_test and not dry_run
    )
    update runs set automation_id = started.automation_id from started where runs.root_run_id = started.id;

    create index on runs (automation_id, created_at desc, id desc)
      where automation_id is not null and parent_run_id is null;
    create index on runs (automation_id, created_at desc, id desc)
      where automation_id is not null and parent_run_id is null and status = 'failed';

    insert into spending (scope, subject_id, month, cost_usd)
    select 'automation', automation_id, to_char(now() at time zone 'UTC', 'YYYY-MM'), sum((usage ->> 'cost_usd')::numeric)
    from runs
    where automation_id is not null and parent_run_id is null and created_at >= date_trunc('month', now(), 'UTC')
    group by automation_id having sum((usage ->> 'cost_usd')::numeric) > 0;

    create table automation_standings (
      automation_id text primary key,
      app_id text not null references apps on delete cascade,
      version integer,
      problem text,
      lacks text,
      stamp text not null,
      mark text collate "C" not null
    );
    create index on audit_log (id) where action <> 'connect.used';
    create index on webhook_deliveries (webhook_id, created_at) where status = 'failed';

    create table expected_runs (
      automation_id text primary key,
      app_id text not null references apps on delete cascade,
      minutes integer not null,
      since timestamptz not null
    );

    create table alert_settings (
      app_id text primary key references apps on delete cascade,
      editors boolean not null,
      people text[] not null,
      slack_channel text,
      muted text[] not null,
      review_minutes integer not null,
      slack_error text
    );

    create table alerts (
      topic text primary key,
      kind text not null,
      app_id text references apps on delete cascade,
      owner_id text,
      automation_id text,
      title text not null,
      outline text not null,
      outline_path text not null,
      stamp text collate "C",
      ends_with text,
      is_open boolean not null,
      times integer not null default 1,
      raised_at timestamptz not null,
      cleared_at timestamptz,
      has_news boolean not null,
      posted_open boolean,
      posted_at timestamptz,
      posting_since timestamptz,
      retry_at timestamptz
    );
    create index on alerts (automation_id);

    alter table notices add resolved_at timestamptz;
  `.execute(db);
}
