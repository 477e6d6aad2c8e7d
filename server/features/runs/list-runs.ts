import { type Expression, type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { RunSummary } from "../../../shared/run/run.ts";
import { LONGEST_SEARCH, runScopeShape, statusFilterSchema } from "../../../shared/run/run-filter.ts";
import { latestRun, runsView } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, type Page, pageInput, Refusal, toPage } from "../../platform/rpc/index.ts";
import { editableAppIds, findApp, requireApp } from "../apps/index.ts";
import { IS_WAITING, type RunQuery, runsWithin, selectSummaries, toSummary } from "./run-summaries.ts";
import { parseSearch, type Search } from "./search/words.ts";

export const runFilterSchema = z.object({
  app_id: z.string().optional(),
  q: z.string().max(LONGEST_SEARCH).optional().describe("Words in the answers, file names or results of your own runs"),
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
    const message = "A version belongs to one App. Give app_id as well.";
    throw new Refusal("invalid", message, [{ path: "version", message }]);
  }
  const search = parseSearch(filter.q ?? "");
  const ids = search ? await found(db, actor, filter, search) : newest(db, actor, filter);
  const rows = await selectSummaries(db)
    .where("runs.id", "in", ids)
    .orderBy("runs.created_at", "desc")
    .orderBy("runs.id", "desc")
    .execute();
  const summaries = rows.map((row) => toSummary(row, actor));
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
 * so a page is read from an index for the caller and one for each App, and the newest of those are kept.
 */
function newest(db: Db, actor: Actor, filter: RunFilter): RawBuilder<string> {
  const { app_id, limit } = filter;
  const page = matching(db, filter)
    .select(["runs.id", "runs.created_at"])
    .limit(limit + 1);
  const own = page.where("runs.runner_id", "=", actor.id);
  const edited = editableAppIds(db, actor).$if(app_id !== undefined, (apps) => apps.where("id", "=", app_id ?? ""));
  const ofApp = page.where("runs.is_test", "=", false).where("runs.app_id", "=", sql.ref<string>("edited.id"));
  return sql`(
    select id from (${own} union select page.* from ${edited} as edited cross join lateral ${ofApp} as page) as found
    order by created_at desc, id desc limit ${limit + 1}
  )`;
}

/**
 * Only the caller's own runs, since a hit tells what a run holds. A common word fills a page from the latest runs, and
 * a rare one is quick in the index. The planner cannot tell which a word is, so each way is fenced and tried in turn.
 */
async function found(db: Db, actor: Actor, filter: RunFilter, search: Search): Promise<RawBuilder<string>> {
  const { query, terms, reference } = search;
  const own = matching(db, filter).select(["runs.id", "runs.created_at"]).where("runs.runner_id", "=", actor.id);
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
  const recent = await firstOf(own.limit(RECENT));
  const indexed = sql<boolean>`runs.id = any(array(
    select run_id from run_texts where ${hasWords} and runner_id = ${actor.id}
  ))`;
  const ids = recent.length > filter.limit ? recent : await firstOf(own.where(indexed).offset(0));
  return sql`(select unnest(${ids}::text[]))`;
}

function matching(db: Db, filter: RunFilter): RunQuery {
  const { app_id, status, waiting, version, include_tests, cursor } = filter;
  let query = runsWithin(db, filter);
  if (app_id !== undefined) query = query.where("runs.app_id", "=", app_id);
  if (version !== undefined) query = query.where("runs.app_version", "=", version);
  if (status) query = query.where("runs.status", "=", status === "waiting" ? "running" : status);
  if (status === "waiting" || waiting) query = query.where(IS_WAITING);
  if (waiting === false) query = query.where(sql<boolean>`not (${IS_WAITING})`);
  if (!include_tests) query = query.where("runs.is_test", "=", false);
  if (!cursor) return query;
  const last = sql`(select created_at, id from ${runsView} where id = ${storableText(cursor)})`;
  return query.where(sql<boolean>`(runs.created_at, runs.id) < ${last}`);
}
