import { type Expression, type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { RunSummary } from "../../../shared/run/run.ts";
import { LONGEST_SEARCH, type RunScope, runScopeShape, statusFilterSchema } from "../../../shared/run/run-filter.ts";
import { belongsToSchema } from "../../../shared/team/automation.ts";
import { gatesView, latestRun, runsView, UNMET } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, invalidAt, type Page, pageInput, toPage } from "../../platform/rpc/index.ts";
import { belongingOf, editableAppIds, findApp, requireApp, rightsOver } from "../apps/index.ts";
import { type Viewer, viewerOfAll } from "./run-access.ts";
import { IS_WAITING, type RunQuery, runsWithin, selectSummaries, toSummary } from "./run-summaries.ts";
import { parseSearch, type Search } from "./search/words.ts";

export const runFilterSchema = z.object({
  app_id: z.string().optional(),
  q: z
    .string()
    .max(LONGEST_SEARCH)
    .optional()
    .describe("Words in the answers, file names or results of the runs that you can open"),
  belongs_to: belongsToSchema
    .optional()
    .describe("Only your own runs, or only those that belong to Apps that you edit"),
  status: statusFilterSchema.optional(),
  waiting: z.boolean().optional().describe("Whether a gate is pending. `status=running` alone lists both kinds"),
  version: z.int32().min(1).optional().describe("Needs app_id"),
  ...runScopeShape,
  include_tests: z.boolean().default(true),
  ...pageInput,
});
type RunFilter = z.output<typeof runFilterSchema>;

/** How many of the latest runs a search reads before it turns to the index. */
const RECENT = 1000;

/** Newest first. */
export async function listRuns(db: Db, actor: Actor, filter: RunFilter): Promise<Page<RunSummary>> {
  const { app_id, version, limit } = filter;
  if (app_id !== undefined) await requireListable(db, actor, app_id);
  else if (version !== undefined) {
    throw invalidAt("version", "A version belongs to one App. Give app_id as well.");
  }
  const search = parseSearch(filter.q ?? "");
  const all = await viewerOfAll(db, actor);
  const isWanted = (owner_id: string): boolean => !filter.belongs_to || belongingOf({ owner_id }) === filter.belongs_to;
  const viewer = { ...all, accounts: all.accounts.filter(isWanted) };
  const ids = search ? await found(db, viewer, filter, search) : newest(db, viewer, filter);
  const rows = await selectSummaries(db)
    .where("runs.id", "in", ids)
    .orderBy("runs.created_at", "desc")
    .orderBy("runs.id", "desc")
    .execute();
  const summaries = rows.map((row) => toSummary(row, viewer));
  return toPage(summaries, limit, ({ id }) => id);
}

/** A run stays its runner's when its App is archived, or is no longer shared with them. */
async function requireListable(db: Db, actor: Actor, appId: string): Promise<void> {
  if (await findApp(db, actor, appId)) return;
  if (await latestRun(db, { runner_id: actor.id, app_id: storableText(appId) })) return;
  await requireApp(db, actor, appId, "read");
}

/**
 * The caller's own runs and, of the Apps that they edit, other people's too. An `or` of the two would walk the table,
 * so a page is read from an index for each of the caller's accounts and for each App, and the newest of those are kept.
 */
function newest(db: Db, viewer: Viewer, filter: RunFilter): RawBuilder<string> {
  const { app_id, limit } = filter;
  const page = matching(db, filter)
    .select(["runs.id", "runs.created_at"])
    .limit(limit + 1);
  const own = ofEachAccount(viewer, page);
  const edited = editableAppIds(db, viewer)
    .where(sql.lit(!filter.belongs_to))
    .$if(app_id !== undefined, (apps) => apps.where("id", "=", app_id ?? ""));
  const ofApp = page.where("runs.is_test", "=", false).where("runs.app_id", "=", sql.ref<string>("edited.id"));
  return sql`(
    select id from (${own} union select page.* from ${edited} as edited cross join lateral ${ofApp} as page) as found
    order by created_at desc, id desc limit ${limit + 1}
  )`;
}

function ofEachAccount({ accounts }: Viewer, runs: RunQuery): RawBuilder<unknown> {
  const ofOne = runs.where("runs.runner_id", "=", sql.ref<string>("runners.id"));
  return sql`(select page.* from unnest(${accounts}::text[]) as runners (id) cross join lateral ${ofOne} as page)`;
}

/**
 * Only the runs that the caller can open, since a hit tells what a run holds. A common word fills a page from the latest runs, and
 * a rare one is quick in the index. The planner cannot tell which a word is, so each way is fenced and tried in turn.
 */
async function found(db: Db, viewer: Viewer, filter: RunFilter, search: Search): Promise<RawBuilder<string>> {
  const { query, terms, reference } = search;
  const runs = matching(db, filter).select(["runs.id", "runs.created_at"]);
  const hasWords = sql`words @@ ${query}::tsquery`;
  const hasTerms = sql.join(
    terms.map((term) => sql`strpos(text, ${term}) > 0`),
    sql` and `,
  );
  const matches = sql`${hasWords} and (${hasTerms} or '#' || right(run_id, 6) = ${reference ?? ""})`;
  async function firstOf(candidates: Expression<unknown>): Promise<string[]> {
    const { rows } = await sql<{ id: string }>`
      select id from ${candidates} as candidates
      where (select ${matches} from run_texts where run_id = id)
      order by created_at desc, id desc limit ${filter.limit + 1}
    `.execute(db);
    return rows.map(({ id }) => id);
  }
  const latest = ofEachAccount(viewer, runs.limit(RECENT));
  const recent = await firstOf(
    sql`(select * from ${latest} as latest order by created_at desc, id desc limit ${RECENT})`,
  );
  const indexed = sql<boolean>`runs.id = any(array(
    select run_id from run_texts where ${hasWords} and runner_id = any(${viewer.accounts})
  ))`;
  const ids = recent.length > filter.limit ? recent : await firstOf(runs.where(indexed).offset(0));
  return sql`(select unnest(${ids}::text[]))`;
}

/** `IS_WAITING`, put so that the planner can start from the gates, which may be few among many runs that wait for a time. */
const AT_A_GATE = sql<boolean>`runs.ended_at is null and runs.id in (
  select run_id from ${gatesView} where status = 'pending'
  union all select root_run_id from ${gatesView} where status = 'pending'
)`;

function matching(db: Db, filter: RunFilter): RunQuery {
  const { app_id, status, waiting, version, include_tests, cursor } = filter;
  let query = runsWithin(db, filter);
  if (app_id !== undefined) query = query.where("runs.app_id", "=", app_id);
  if (version !== undefined) query = query.where("runs.app_version", "=", version);
  if (status) query = query.where("runs.status", "=", status === "waiting" ? "running" : status);
  if (status === "waiting" || waiting) query = query.where(AT_A_GATE);
  if (waiting === false) query = query.where(sql<boolean>`not (${IS_WAITING})`);
  if (!include_tests) query = query.where("runs.is_test", "=", false);
  if (!cursor) return query;
  const last = sql`(select created_at, id from ${runsView} where id = ${storableText(cursor)})`;
  return query.where(sql<boolean>`(runs.created_at, runs.id) < ${last}`);
}

// Together they bound the work, however long the App has been in use.
const VERSIONS = 12;
const RUNS_OF_EACH = 1000;

/** Gates that were open together count once. Those of child runs count for the run at the top. */
const WAITED = sql`(
  select coalesce(sum(upper(wait) - lower(wait)), '0') from unnest((
    select range_agg(tstzrange(gates.created_at, greatest(gates.created_at, closed_at))) from ${gatesView} where gates.root_run_id = runs.root_run_id and runs.id in (gates.root_run_id, gates.run_id)
  )) as wait
)`;
const WORKED_MS = sql`extract(epoch from greatest(runs.ended_at - runs.created_at - ${WAITED}, '0'))::float8 * 1000`;

export const versionStatsSchema = z.object({
  version: z.number(),
  completed: z.number(),
  incomplete: z.number().describe("Of the completed runs, those that left items out, or went on at a loop's limit"),
  failed: z.number(),
  median_ms: z.number().nullable().describe("Of the completed runs, without the time spent waiting for people"),
  p95_ms: z.number().nullable(),
  mean_cost_usd: z.number().nullable().describe("Of the runs whose cost is known"),
});
type VersionStats = z.output<typeof versionStatsSchema>;

/** The latest versions that have run, oldest first. An editor's figures count everyone's runs; anyone else's, their own. */
export async function versionStats(db: Db, actor: Actor, appId: string, scope: RunScope): Promise<VersionStats[]> {
  const app = await requireApp(db, actor, appId, "read");
  const recent = runsWithin(db, scope)
    .select(["status", "left_out", "usage", UNMET.as("unmet"), WORKED_MS.as("ms")])
    .where((eb) => eb.and({ app_id: app.id, is_test: false, dry_run: false }))
    .where("app_version", "=", sql.ref<number>("versions.version"))
    .where("status", "in", ["completed", "failed"])
    .$if(!rightsOver(app, actor).edit, (runs) => runs.where("runner_id", "=", actor.id))
    .limit(RUNS_OF_EACH);
  const { rows } = await sql<VersionStats>`
    select version, figures.* from generate_series(${app.current_version}::int, 1, -1) with ordinality as versions (version, age) cross join lateral (
      select
        count(*) filter (where status = 'completed')::int as completed,
        count(*) filter (where status = 'completed' and (left_out > 0 or unmet is not null))::int as incomplete,
        count(*) filter (where status = 'failed')::int as failed,
        percentile_cont(0.5) within group (order by ms) filter (where status = 'completed') as median_ms,
        percentile_cont(0.95) within group (order by ms) filter (where status = 'completed') as p95_ms,
        avg((usage ->> 'cost_usd')::float8) as mean_cost_usd
      from ${recent} as recent
      having count(*) > 0
    ) as figures
    order by age limit ${VERSIONS}
  `.execute(db);
  return rows.toReversed();
}
