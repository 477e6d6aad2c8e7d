import { sql } from "kysely";
import type { RunStatus, Unmet } from "../../../shared/run/run.ts";
import { FAILURE_DAYS, type ListedAutomation, MOST_FAILURES } from "../../../shared/team/automation-list.ts";
import { gatesView, IS_ASLEEP, runsView, UNMET } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { alertsView } from "../alerts/index.ts";
import { type Overview, ownerIdsOpenTo, rightsOver, type Standing, visibleApps } from "../apps/index.ts";
import { automationCosts } from "../budgets/index.ts";
import { IS_WAITING } from "../runs/index.ts";
import { type Subject, standingsOf } from "./standings.ts";

interface Figures {
  id: string;
  last_run: {
    id: string;
    at: string;
    status: RunStatus;
    left_out: number;
    asleep: boolean;
    unmet: Unmet | null;
    waiting: boolean;
    runner_id: string;
  } | null;
  /** Of the last run that completed or failed, if it failed. */
  last_failure: { runner_id: string; message: string } | null;
  failures: number;
  waiting_reviews: number;
  cost_usd: number;
  expect_every_minutes: number | null;
  /** Its latest open alert, apart from that of a failed run, which `last_failure` tells sooner. */
  alert: string | null;
}

/** All that is open to `actor`, with what needs attention first. The number of statements does not grow with it. */
export async function listOpenAutomations(services: Services, actor: Actor): Promise<ListedAutomation[]> {
  const { db, features } = services;
  const overviews: Overview[] = [];
  for (const feature of features)
    overviews.push(...((await feature.overview?.(services, ownerIdsOpenTo(db, actor))) ?? []));
  if (overviews.length === 0) return [];
  const rows = await visibleApps(db, actor)
    .where(sql<boolean>`apps.id = any(${[...new Set(overviews.map(({ app_id }) => app_id))]})`)
    .execute();
  const apps = new Map(rows.map((app) => [app.id, app]));
  const subjects = new Map(overviews.map((one) => [one.id, { ...one, app: apps.get(one.app_id) }]));
  const standings = await standingsOf(services, [...subjects.values()]);
  return (await figuresOf(db, overviews))
    .flatMap((figures) => {
      const subject = subjects.get(figures.id);
      return subject ? toListed(actor, subject, figures, standings.get(figures.id)) : [];
    })
    .sort(byUrgency);
}

/** Each figure comes from the head of an index, from the pending gates, or from a running total. */
async function figuresOf(db: Db, overviews: Overview[]): Promise<Figures[]> {
  const own = sql`${runsView} where runs.automation_id = listed.id and runs.parent_run_id is null`;
  const newest = sql`order by runs.created_at desc, runs.id desc`;
  const { rows } = await sql<Figures>`
    select listed.id, coalesce(waiting.count, 0) as waiting_reviews, coalesce(costs.cost_usd, 0) as cost_usd,
      expected_runs.minutes as expect_every_minutes,
      (
        select to_json(last) from (
          select runs.id, runs.created_at as at, runs.status, runs.left_out, runs.runner_id,
            ${IS_ASLEEP} as asleep, ${UNMET} as unmet, ${IS_WAITING} as waiting
          from ${own} ${newest} limit 1
        ) as last
      ) as last_run,
      (
        select json_build_object('runner_id', runner_id, 'message', left(error ->> 'message', 500))
        from (select * from (select runs.status, runs.runner_id, runs.error from ${own} ${newest} limit 100) as latest
          where status in ('completed', 'failed') limit 1) as ended
        where status = 'failed'
      ) as last_failure,
      (
        select count(*)::int from (
          select from ${own} and runs.status = 'failed' and runs.created_at > now() - ${FAILURE_DAYS} * interval '1 day'
          ${newest} limit ${sql.lit(MOST_FAILURES)}
        ) as failed
      ) as failures,
      (
        select title from ${alertsView}
        where is_open and (alerts.automation_id, alerts.owner_id) = (listed.id, listed.owner_id)
          and not starts_with(topic, 'failure:')
        order by raised_at desc limit 1
      ) as alert
    from unnest(${overviews.map(({ id }) => id)}::text[], ${overviews.map(({ owner_id }) => owner_id)}::text[])
      as listed (id, owner_id)
    left join expected_runs on expected_runs.automation_id = listed.id
    left join ${automationCosts()} as costs on costs.automation_id = listed.id
    left join (
      select (select automation_id from ${runsView} where runs.id = gates.root_run_id) as automation_id, count(*)::int
      from ${gatesView} where gates.status = 'pending' group by 1
    ) as waiting on waiting.automation_id = listed.id
  `.execute(db);
  return rows;
}

function toListed(
  actor: Actor,
  subject: Subject,
  { last_run, last_failure, alert, ...figures }: Figures,
  standing: (Standing & { is_stale: boolean }) | undefined,
): ListedAutomation {
  const { kind, name, description, app, app_id, owner_id, enabled, deliveries } = subject;
  const rights = app && rightsOver(app, actor);
  const belongs_to = owner_id === app_id ? "app" : owner_id === actor.id ? "me" : "owner";
  // Its earlier runs stay their runner's when it changes hands. An editor sees everyone's in outline.
  const isOpen = (runnerId: string): boolean => runnerId === actor.id || (runnerId === app_id && rights?.edit === true);
  const failure = last_failure && `Its last run failed. ${isOpen(last_failure.runner_id) ? last_failure.message : ""}`;
  const fault = standing?.problem ?? subject.fault;
  const isOn = enabled && !app?.archived_at;
  const retry = deliveries?.last?.status === "retrying" ? "Its last delivery failed, and is being tried again." : null;
  const problem = standing?.problem ?? standing?.lacks ?? fault ?? (isOn ? (alert ?? failure?.trim() ?? retry) : null);
  const lacksConnect = !standing?.problem && standing?.lacks;
  return {
    ...{ ...figures, kind, name, description, app_id, belongs_to, enabled, problem },
    path: app || kind !== "schedule" ? subject.path : `/schedules?schedule=${subject.id}`,
    app_name: app?.name ?? null,
    can_change: belongs_to === "me" || (belongs_to === "app" && rights?.run === true),
    state: !isOn ? "paused" : lacksConnect ? "lacks_connect" : fault ? "problem" : "active",
    needs_attention: isOn && problem !== null,
    version: standing?.version ?? null,
    is_stale: standing?.is_stale ?? false,
    last_run:
      last_run && (rights?.edit || isOpen(last_run.runner_id))
        ? { ...last_run, can_open: isOpen(last_run.runner_id), at: new Date(last_run.at).toISOString() }
        : null,
    last_delivery: deliveries?.last ? { status: deliveries.last.status, at: deliveries.last.at.toISOString() } : null,
    failures: deliveries?.failures ?? figures.failures,
    next_at: isOn && !standing?.problem ? (subject.next_at?.toISOString() ?? null) : null,
  };
}

const NAMES = new Intl.Collator("en", { numeric: true });

/** Pausing one that needs no attention leaves it where it is. */
function byUrgency(a: ListedAutomation, b: ListedAutomation): number {
  const rank = (one: ListedAutomation): number => (!one.needs_attention ? 2 : one.state === "active" ? 1 : 0);
  return (
    rank(a) - rank(b) ||
    NAMES.compare(a.app_name ?? "", b.app_name ?? "") ||
    NAMES.compare(a.name, b.name) ||
    NAMES.compare(a.id, b.id)
  );
}
