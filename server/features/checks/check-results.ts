import { type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { exampleName } from "../../../shared/app/example.ts";
import {
  type CheckedEdition,
  type CheckResult,
  type CheckRun,
  type CheckSummary,
  checkedEditionSchema,
  checkRunSchema,
  checkSummarySchema,
} from "../../../shared/checks/check-run.ts";
import { addUsage, NO_USAGE } from "../../../shared/run/usage.ts";
import { runDuration, runsView, stagesView } from "../../kernel/index.ts";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, type Context, Refusal, type Services } from "../../platform/rpc/index.ts";
import { type AppRow, requireApp, rightsOver, runningVersion } from "../apps/index.ts";
import { proposedDefinition } from "../forks/index.ts";
import { Workspace } from "../reruns/index.ts";
import { waitUntil } from "../runs/index.ts";
import { CHECK_RUN_ENDED } from "./advance-check-run.ts";
import { behaviourHash, exampleFor, examplesHash, loadEdition, loadSuite, type SuiteEntry } from "./suite.ts";
import type { CheckRunRow } from "./tables.ts";

/** Its reasons quote outputs, which may hold what the runner's connects read. So, like a run, it is theirs alone. */
export async function requireCheckRun(db: Db, actor: Actor, id: string): Promise<CheckRunRow> {
  return db
    .selectFrom("check_runs")
    .selectAll()
    .where((eb) => eb.and({ id: storableText(id), runner_id: actor.id }))
    .executeTakeFirstOrThrow(() => new Refusal("not_found", "There is no such check run, or it is not yours to see."));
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

async function describeCheckRun(db: Db, row: CheckRunRow): Promise<CheckRun> {
  const { id, app_id, app_version, repeats, reuse } = row;
  const results = await resultsOf(db, id);
  const usage = results.map((result) => result.usage).reduce(addUsage, NO_USAGE);
  const times = { created_at: row.created_at.toISOString(), duration_ms: runDuration(row) };
  return { id, app_id, app_version, ...countsOf(row), repeats, reuse, usage, ...times, results };
}

function countsOf({ status, passed, failed, could_not_run, obstacles }: CheckRunRow): CheckSummary {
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

const outdated = z
  .boolean()
  .describe("The App's examples, or a skill, model or child App that it used, have changed since");

export const editionSummarySchema = checkSummarySchema.extend({ version: checkedEditionSchema, outdated });
export const latestSchema = checkRunSchema.extend({ outdated }).nullable();

/** The caller's own latest check of an edition, or of any that behaves like it. */
export async function latestCheckRun(
  services: Services,
  actor: Actor,
  appId: string,
  version: CheckedEdition,
): Promise<z.output<typeof latestSchema>> {
  const { db } = services;
  const app = await requireApp(db, actor, appId, "read");
  const definition = await loadEdition(db, actor, app, version);
  const row = await newestFirst(db, app.id, definition).where("runner_id", "=", actor.id).executeTakeFirst();
  if (!row) return null;
  return {
    ...(await describeCheckRun(db, row)),
    outdated: isOutdated(row, await presentSuite(db, actor, app), definition) || (await outlivedIn(services)(row)),
  };
}

/** The counts of the draft, the latest versions and the live one, where they have been checked: by any of its editors for an editor, else by the caller. */
export async function editionSummaries(
  services: Services,
  actor: Actor,
  appId: string,
  limit: number,
): Promise<z.output<typeof editionSummarySchema>[]> {
  const { db } = services;
  const isOutlived = outlivedIn(services);
  const app = await requireApp(db, actor, appId, "read");
  const any = await db.selectFrom("check_runs").select("id").where("app_id", "=", app.id).limit(1).executeTakeFirst();
  if (!any) return [];
  const suite = await presentSuite(db, actor, app);
  const isEditor = rightsOver(app, actor).edit;
  const latest = Array.from({ length: Math.min(limit, app.current_version) }, (_, back) => app.current_version - back);
  const saved = new Set(limit > 0 ? [...latest, runningVersion(app)] : []);
  const versions: CheckedEdition[] = isEditor ? ["draft", ...saved] : [...saved];
  const whose = isEditor ? { by_editor: true } : { runner_id: actor.id };
  const summaries = [];
  for (const version of versions) {
    const definition = await loadEdition(db, actor, app, version);
    const row = await newestFirst(db, app.id, definition)
      .where((eb) => eb.and(whose))
      .where("status", "!=", "cancelled")
      .executeTakeFirst();
    if (row)
      summaries.push({
        ...countsOf(row),
        version,
        outdated: isOutdated(row, suite, definition) || (await isOutlived(row)),
      });
  }
  return summaries;
}

/** How the proposed definition did in the fork. The reviewer runs none of a stranger's stages to learn it. */
export async function proposalSummary(services: Services, actor: Actor, id: string): Promise<CheckSummary | null> {
  const { db } = services;
  const { fork_id, definition } = await proposedDefinition(db, actor, id);
  const row = await newestFirst(db, fork_id, definition)
    .where((eb) => eb.and({ by_editor: true, status: "completed" }))
    .executeTakeFirst();
  return row && !(await outlivedIn(services)(row)) ? countsOf(row) : null;
}

function newestFirst(
  db: Db,
  appId: string | null,
  definition: AppDefinition,
): SelectQueryBuilder<Database, "check_runs", CheckRunRow> {
  return db
    .selectFrom("check_runs")
    .selectAll()
    .where("app_id", "=", appId)
    .where("behaviour_hash", "=", behaviourHash(definition))
    .orderBy("created_at", "desc")
    .limit(1);
}

/** The examples that the Checks tab shows this person: an editor's are the draft's. */
async function presentSuite(db: Db, actor: Actor, app: AppRow): Promise<SuiteEntry[]> {
  const edition = rightsOver(app, actor).edit ? "draft" : runningVersion(app);
  return loadSuite(db, actor, app, await loadEdition(db, actor, app, edition));
}

function isOutdated(row: CheckRunRow, suite: SuiteEntry[], definition: AppDefinition): boolean {
  return row.examples_hash !== examplesHash(suite.map((entry) => exampleFor(entry, definition)));
}

/** Tells whether a skill, a model or a child App that a check run used has changed since. Make one for each request. */
function outlivedIn(services: Services): (row: CheckRunRow) => Promise<boolean> {
  const workspaces = new Map<string, Workspace>();
  return async ({ id, runner_id, status }) => {
    if (status === "running") return false;
    const used = await services.db
      .selectFrom("check_run_uses")
      .select("resource")
      .where("check_run_id", "=", id)
      .execute();
    const workspace = workspaces.get(runner_id) ?? (await Workspace.open(services, runner_id));
    workspaces.set(runner_id, workspace);
    return (await workspace.changeIn(used.map(({ resource }) => resource))) !== undefined;
  };
}
