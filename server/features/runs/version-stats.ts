import { sql } from "kysely";
import { z } from "zod";
import type { RunScope } from "../../../shared/run/run-filter.ts";
import { gatesView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { requireApp, rightsOver } from "../apps/index.ts";
import { runsWithin } from "./run-summaries.ts";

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
  incomplete: z.number().describe("Of the completed runs, those that left items out"),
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
    .select(["status", "left_out", "usage", WORKED_MS.as("ms")])
    .where((eb) => eb.and({ app_id: app.id, is_test: false, dry_run: false }))
    .where("app_version", "=", sql.ref<number>("versions.version"))
    .where("status", "in", ["completed", "failed"])
    .$if(!rightsOver(app, actor).edit, (runs) => runs.where("runner_id", "=", actor.id))
    .limit(RUNS_OF_EACH);
  const { rows } = await sql<VersionStats>`
    select version, figures.* from generate_series(${app.current_version}::int, 1, -1) with ordinality as versions (version, age) cross join lateral (
      select
        count(*) filter (where status = 'completed')::int as completed,
        count(*) filter (where status = 'completed' and left_out > 0)::int as incomplete,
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
