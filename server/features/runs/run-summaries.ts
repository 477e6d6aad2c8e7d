import { type SelectQueryBuilder, sql } from "kysely";
import type { RunSummary } from "../../../shared/run/run.ts";
import type { RunScope } from "../../../shared/run/run-filter.ts";
import { labelOf } from "../../../shared/run/run-title.ts";
import { gatesView, IS_ASLEEP, type RunRow, runDuration, runsView, UNMET } from "../../kernel/index.ts";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { isAppAccount, usersView } from "../accounts/index.ts";
import { APP_NAME_OF_RUN, appsView } from "../apps/index.ts";
import { isRunner, type Viewer } from "./run-access.ts";

// biome-ignore format: a list of names
const SUMMARY_COLUMNS = [
  "id", "app_id", "app_version", "runner_id", "trigger", "status", "title", "files", "is_test", "dry_run", "left_out",
  "usage", "prior_run_id", "parent_run_id", "automation_id", "started_by", "created_at", "ended_at",
] as const;

type SummaryRow = Pick<RunRow, (typeof SUMMARY_COLUMNS)[number]> & {
  app_name: string;
  app_archived: boolean;
  runner_name: string;
  starter_name: string | null;
  waiting: boolean;
  asleep: boolean;
  unmet: RunSummary["unmet"];
};

/** A gate of the run is pending or, for a root, of any run under it. */
export const IS_WAITING = sql<boolean>`runs.ended_at is null and exists (
  select from ${gatesView} where gates.status = 'pending' and gates.root_run_id = runs.root_run_id
    and runs.id in (gates.run_id, gates.root_run_id)
)`;

export const IS_ARCHIVED = sql<boolean>`apps.archived_at is not null`;

export type RunQuery = SelectQueryBuilder<Database, "runs", object>;

export function selectSummaries(db: Db): SelectQueryBuilder<Database, "runs" | "apps" | "users", SummaryRow> {
  return db
    .selectFrom(runsView)
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .innerJoin(usersView, "users.id", "runs.runner_id")
    .select(SUMMARY_COLUMNS.map((column) => `runs.${column}` as const))
    .select([
      APP_NAME_OF_RUN.as("app_name"),
      "users.name as runner_name",
      sql<string | null>`(select name from ${usersView} where id = runs.started_by)`.as("starter_name"),
      IS_ARCHIVED.as("app_archived"),
      IS_WAITING.as("waiting"),
      IS_ASLEEP.as("asleep"),
      UNMET.as("unmet"),
    ]);
}

export function toSummary(row: SummaryRow, reader: Viewer): RunSummary {
  const { id, app_id, app_name, app_version, status, left_out, waiting, is_test, dry_run, usage } = row;
  const can_open = isRunner(reader, row);
  return {
    id,
    app_id,
    ...labelOf(can_open ? row : { title: null, files: null }),
    app_name,
    app_archived: row.app_archived,
    app_version,
    status,
    left_out,
    waiting,
    asleep: row.asleep,
    unmet: row.unmet,
    is_test,
    dry_run,
    runner: { id: row.runner_id, name: row.runner_name },
    belongs_to_app: isAppAccount(row.runner_id),
    can_open,
    started_by: can_open && row.started_by ? { id: row.started_by, name: row.starter_name ?? "" } : null,
    trigger: row.trigger,
    automation_id: can_open ? row.automation_id : null,
    created_at: row.created_at.toISOString(),
    ended_at: row.ended_at?.toISOString() ?? null,
    duration_ms: runDuration(row),
    usage,
    prior_execution_id: row.prior_run_id,
    parent_execution_id: row.parent_run_id,
  };
}

/** The caller's last run of each App, test runs aside. */
export async function latestRuns(db: Db, actor: Actor): Promise<RunSummary[]> {
  const latest = sql<string>`(
    select last.id from ${appsView} cross join lateral (
      select id from ${runsView} where runner_id = ${actor.id} and app_id = apps.id and not is_test order by created_at desc limit 1
    ) as last
  )`;
  const viewer = { ...actor, accounts: [actor.id] };
  return (await selectSummaries(db).where("runs.id", "in", latest).execute()).map((row) => toSummary(row, viewer));
}

/** Newest first, which is the order of every index that a filter can use. */
export function runsWithin(db: Db, { runner_id, trigger, automation_id, since, before }: RunScope): RunQuery {
  let query = db.selectFrom(runsView).orderBy("runs.created_at", "desc").orderBy("runs.id", "desc");
  if (runner_id !== undefined) query = query.where("runs.runner_id", "=", storableText(runner_id));
  if (trigger) query = query.where("runs.trigger", "=", trigger);
  if (automation_id !== undefined)
    query = query.where("runs.automation_id", "=", storableText(automation_id)).where("runs.parent_run_id", "is", null);
  if (since) query = query.where("runs.created_at", ">=", new Date(since));
  if (before) query = query.where("runs.created_at", "<", new Date(before));
  return query;
}
