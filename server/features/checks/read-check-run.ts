import { sql } from "kysely";
import { exampleName } from "../../../shared/app/example.ts";
import type { CheckResult, CheckRun, CheckSummary } from "../../../shared/checks/check-run.ts";
import { addUsage, NO_USAGE } from "../../../shared/run/usage.ts";
import { runDuration, runsView, stagesView } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, type Context, Refusal } from "../../platform/rpc/index.ts";
import { waitUntil } from "../runs/index.ts";
import { CHECK_RUN_ENDED } from "./advance-check-run.ts";
import type { CheckRunRow } from "./tables.ts";

/** Its reasons quote outputs, which may hold what the runner's connects read. So, like a run, it is theirs alone. */
export async function requireCheckRun(db: Db, actor: Actor, id: string): Promise<CheckRunRow> {
  const row = await db
    .selectFrom("check_runs")
    .selectAll()
    .where((eb) => eb.and({ id: storableText(id), runner_id: actor.id }))
    .executeTakeFirst();
  if (!row) throw new Refusal("not_found", "There is no such check run, or it is not yours to see.");
  return row;
}

export async function checkRunAfterWaiting(
  ctx: Context & { actor: Actor },
  id: string,
  seconds?: number,
): Promise<CheckRun> {
  const read = (): Promise<CheckRunRow> => requireCheckRun(ctx.db, ctx.actor, id);
  await waitUntil(ctx, { channel: CHECK_RUN_ENDED, id, seconds }, async () => (await read()).status !== "running");
  return describeCheckRun(ctx.db, await read());
}

export async function describeCheckRun(db: Db, row: CheckRunRow): Promise<CheckRun> {
  const { id, app_id, app_version, repeats, reuse } = row;
  const results = await resultsOf(db, id);
  const usage = results.map((result) => result.usage).reduce(addUsage, NO_USAGE);
  const times = { created_at: row.created_at.toISOString(), duration_ms: runDuration(row) };
  return { id, app_id, app_version, ...countsOf(row), repeats, reuse, usage, ...times, results };
}

export function countsOf({ status, passed, failed, could_not_run, obstacles }: CheckRunRow): CheckSummary {
  return { status, passed, failed, could_not_run, obstacles };
}

async function resultsOf(db: Db, id: string): Promise<CheckResult[]> {
  const rows = await db
    .selectFrom("check_cases")
    .leftJoin(runsView, "runs.id", "run_id")
    .select([
      "repeat",
      "check_cases.status",
      "check_cases.error",
      "run_id",
      "verdicts",
      "outputs_hash",
      "grading_usage",
    ])
    .select(["runs.usage", "runs.created_at", "runs.ended_at"])
    // An example's files are left in the database, since this is read again and again while it runs.
    .select([
      sql<string>`example ->> 'id'`.as("example_id"),
      sql<string>`example ->> 'uid'`.as("example_uid"),
      sql<string | null>`example ->> 'name'`.as("name"),
      sql<string[]>`array(
        select stage_id from ${stagesView} where run_stages.run_id = runs.id and status = 'reused' order by position
      )`.as("reused_stages"),
    ])
    .where("check_run_id", "=", id)
    .orderBy("position")
    .execute();
  return rows.map(({ name, run_id, verdicts, usage, grading_usage, created_at, ended_at, ...result }) => ({
    ...result,
    example_name: exampleName({ id: result.example_id, name: name ?? undefined }),
    execution_id: run_id,
    usage: addUsage(usage ?? NO_USAGE, grading_usage),
    duration_ms: created_at ? runDuration({ created_at, ended_at }) : 0,
    checks: verdicts,
  }));
}
