import { type Expression, sql } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Obstacle, Verdict } from "../../../shared/checks/check-run.ts";
import { type Kernel, type Resource, type RunRow, runsView, type StageRow, stagesView } from "../../kernel/index.ts";
import { type Db, isConnectionLoss, storableJson, storableText } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findUser } from "../accounts/index.ts";
import { findApp, loadDefinition, rightsOver } from "../apps/index.ts";
import { type Launch, launchRun, prepareInput } from "../runs/index.ts";
import { answersOf } from "./example-form.ts";
import type { CaseRow, CheckRunRow } from "./tables.ts";

/** Few enough that a cancel or a spent budget stops most of the cost, and that a model server is not flooded. */
const CASES_AT_ONCE = 4;

export interface Outcome {
  verdicts: Verdict[];
  error?: string;
  /** Why some of the checks, or with an `error` all of them, could not run. */
  obstacle?: Obstacle;
  outputs_hash?: string;
}

export const ADVANCE_CHECK_RUN = "advance_check_run";

/** A pubsub channel. It carries the check run's id. */
export const CHECK_RUN_ENDED = "check_run_ended";

/** Starts cases while there is room, and completes the check run when none is left. It can be run twice at once. */
export async function advanceCheckRun(services: Services, id: string): Promise<void> {
  const { db, kernel } = services;
  const row = await db.selectFrom("check_runs").selectAll().where("id", "=", id).executeTakeFirst();
  if (row?.status !== "running" || (await waitsForEarlier(db, row))) return;
  const runner = await entitledRunner(db, row);
  if (!runner) return cancelCheckRun(services, id);

  const next = await db
    .selectFrom("check_cases")
    .selectAll()
    .where((eb) => eb.and({ check_run_id: id, status: "pending" }))
    .orderBy("position")
    .limit(Math.max(0, CASES_AT_ONCE - (await countCases(db, id, ["running"]))))
    .execute();
  for (const pending of next) {
    const definition = row.draft ?? (await loadDefinition(db, row.app_id, row.app_version ?? 0));
    await startCase(services, runner, row, definition, pending);
  }
  await changeCheckRun(db, id, async (trx, current) => {
    if ((await countCases(trx, id, ["pending", "running"])) === 0) await endCheckRun(trx, kernel, current, "completed");
  });
}

export function cancelCheckRun({ db, kernel }: Pick<Services, "db" | "kernel">, id: string): Promise<void> {
  return changeCheckRun(db, id, (trx, row) => endCheckRun(trx, kernel, row, "cancelled"));
}

/** With no whole run, no check can pass. They fail, unless an obstacle kept the App from being put to the test. */
export function unjudgedOutcome({ example }: CaseRow, error: string, obstacle?: Obstacle): Outcome {
  const verdicts = example.checks.map(
    (check): Verdict => ({
      ...check,
      passed: false,
      model_graded: false,
      ...(obstacle ? { could_not_run: true, reason: "" } : { reason: "The run did not complete." }),
    }),
  );
  return { verdicts, error, obstacle };
}

/** Stores a case's outcome, once, if its status is still the one that was read. */
export function endCase(db: Db, row: CaseRow, { verdicts, error, obstacle, outputs_hash }: Outcome): Promise<void> {
  const marks =
    verdicts.length > 0 ? verdicts : [{ passed: error === undefined, could_not_run: obstacle !== undefined }];
  const passed = marks.filter((mark) => mark.passed).length;
  const couldNotRun = marks.filter((mark) => mark.could_not_run).length;
  const failed = marks.length - passed - couldNotRun;
  return changeCheckRun(db, row.check_run_id, async (trx, { id, obstacles }) => {
    const ended = await trx
      .updateTable("check_cases")
      .set({
        status: failed > 0 ? "failed" : couldNotRun > 0 ? "could_not_run" : "passed",
        verdicts: storableJson(verdicts),
        error: error && storableText(error),
        outputs_hash,
      })
      .where((eb) => eb.and({ id: row.id, status: row.status }))
      .returning("id")
      .executeTakeFirst();
    if (!ended) return;
    const counts = {
      passed: sql<number>`passed + ${passed}`,
      failed: sql<number>`failed + ${failed}`,
      could_not_run: sql<number>`could_not_run + ${couldNotRun}`,
      obstacles: obstacle && !obstacles.includes(obstacle) ? [...obstacles, obstacle] : obstacles,
    };
    await trx.updateTable("check_runs").set(counts).where("id", "=", id).execute();
    await enqueueCheckRun(trx, id);
  });
}

export async function enqueueCheckRun(db: Db, id: string): Promise<void> {
  await addJob(db, ADVANCE_CHECK_RUN, { id }, 0, id);
}

/** Two editions that are checked together take turns, so that the second can reuse what the first paid for. */
async function waitsForEarlier(db: Db, { id, reuse, runner_id, app_id }: CheckRunRow): Promise<boolean> {
  if (!reuse) return false;
  const first = await db
    .selectFrom("check_runs")
    .select("id")
    .where((eb) => eb.and({ runner_id, app_id, status: "running" }))
    .orderBy("created_at")
    .limit(1)
    .executeTakeFirst();
  return first?.id !== id;
}

/** Nobody, once the person has been removed or has lost the rights that they started it with. */
async function entitledRunner(db: Db, { runner_id, app_id, by_editor }: CheckRunRow): Promise<Actor | undefined> {
  const runner = await findUser(db, { id: runner_id });
  const app = runner && (await findApp(db, runner, app_id));
  return app && rightsOver(app, runner)[by_editor ? "edit" : "run"] ? runner : undefined;
}

async function countCases(db: Db, id: string, statuses: CaseRow["status"][]): Promise<number> {
  const { count } = await db
    .selectFrom("check_cases")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("check_run_id", "=", id)
    .where("status", "in", statuses)
    .executeTakeFirstOrThrow();
  return count;
}

async function startCase(
  { db, skills, kernel, log }: Services,
  runner: Actor,
  row: CheckRunRow,
  definition: AppDefinition,
  pending: CaseRow,
): Promise<void> {
  try {
    const run = await prepareRun(db, runner, row, definition, pending);
    await changeCheckRun(db, row.id, async (trx) => {
      const still = trx.selectFrom("check_cases").select("status").where("id", "=", pending.id).forUpdate();
      if ((await still.executeTakeFirst())?.status !== "pending") return;
      if ((await countCases(trx, row.id, ["running"])) >= CASES_AT_ONCE) return;
      const { id: run_id } = await launchRun({ db: trx, skills, kernel }, run);
      await trx.updateTable("check_cases").set({ status: "running", run_id }).where("id", "=", pending.id).execute();
    });
  } catch (error) {
    if (isConnectionLoss(error)) throw error;
    if (error instanceof Refusal) {
      const reason = `The example does not fit this version's form. ${error.message}`;
      return endCase(db, pending, unjudgedOutcome(pending, reason));
    }
    log.error({ err: error, check_run_id: row.id }, "An example could not be started");
    const reason = "A fault in Stagecraft kept it from starting. The server's log has the details.";
    await endCase(db, pending, unjudgedOutcome(pending, reason, "fault"));
  }
}

async function prepareRun(
  db: Db,
  runner: Actor,
  { app_id, app_version }: CheckRunRow,
  definition: AppDefinition,
  { example, saved_example_id }: CaseRow,
): Promise<Launch> {
  const answers = await answersOf(db, runner.id, definition, example, saved_example_id);
  const saved = await db
    .selectFrom("saved_examples")
    .select("is_public")
    .where("id", "=", saved_example_id)
    .executeTakeFirst();
  return {
    app_id,
    app_version,
    runner_id: runner.id,
    trigger: "check",
    is_test: true,
    dry_run: true,
    is_public: saved?.is_public,
    definition,
    ...(await prepareInput(db, runner, definition, answers)),
  };
}

/** Runs `body` under the check run's row lock, unless it has ended. Its cases change only here. */
function changeCheckRun(db: Db, id: string, body: (trx: Db, row: CheckRunRow) => Promise<void>): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const row = await trx.selectFrom("check_runs").selectAll().where("id", "=", id).forNoKeyUpdate().executeTakeFirst();
    if (row?.status === "running") await body(trx, row);
  });
}

async function endCheckRun(
  trx: Db,
  kernel: Kernel,
  row: CheckRunRow,
  status: "completed" | "cancelled",
): Promise<void> {
  const { id, runner_id, app_id } = row;
  const unfinished = await trx
    .updateTable("check_cases")
    .set({ status: "cancelled" })
    .where("check_run_id", "=", id)
    .where("status", "in", ["pending", "running"])
    .returning("run_id")
    .execute();
  for (const { run_id } of unfinished) if (run_id) await kernel.cancel(trx, run_id);
  await trx.updateTable("check_runs").set({ status, ended_at: new Date(), draft: null }).where("id", "=", id).execute();
  await publish(trx, CHECK_RUN_ENDED, id);
  const waiting = await trx
    .selectFrom("check_runs")
    .select("id")
    .where((eb) => eb.and({ runner_id, app_id, status: "running" }))
    .execute();
  for (const next of waiting) await enqueueCheckRun(trx, next.id);
}

/** What the kernel must know of the check that a run is part of. */
export interface CheckCase {
  check_run_id: string;
  reuse: boolean;
  compared_with: string | null;
  saved_example_id: string | null;
}

export function checkCaseOfRun(db: Db, rootRunId: string): Promise<CheckCase | undefined> {
  return db
    .selectFrom("check_cases")
    .innerJoin("check_runs", "check_runs.id", "check_run_id")
    .select(["check_run_id", "reuse", "compared_with", "saved_example_id"])
    .where("run_id", "=", rootRunId)
    .executeTakeFirst();
}

/** The latest stage of another check run that was stored under one of these keys. */
export function findCheckedStage(
  db: Db,
  { check_run_id }: CheckCase,
  reuseKeys: string[],
): Promise<Pick<StageRow, "run_id" | "stage_id" | "items"> | undefined> {
  return db
    .selectFrom(stagesView)
    .innerJoin(runsView, "runs.id", "run_stages.run_id")
    .innerJoin("check_cases", "check_cases.run_id", "runs.root_run_id")
    .select(["run_stages.run_id", "stage_id", "items"])
    .where("reuse_key", "in", reuseKeys)
    .where("check_run_id", "!=", check_run_id)
    .orderBy("started_at", "desc")
    .limit(1)
    .executeTakeFirst();
}

export async function noteUses(
  db: Db,
  { check_run_id }: Pick<CheckCase, "check_run_id">,
  uses: Resource[],
): Promise<void> {
  if (uses.length === 0) return;
  await db
    .insertInto("check_run_uses")
    .values(uses.map((resource) => ({ check_run_id, key: fingerprint(resource), resource: JSON.stringify(resource) })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function queueGrading(db: Db, run: RunRow): Promise<void> {
  if (run.trigger === "check") await addJob(db, GRADE_CHECK_CASE, { id: run.id }, 0, `grade:${run.id}`);
}

export function runsToGrade(db: Db): Expression<unknown> {
  return db
    .selectFrom("check_cases")
    .innerJoin("check_runs", "check_runs.id", "check_run_id")
    .select("run_id")
    .where("check_runs.status", "=", "running")
    .where("run_id", "is not", null);
}

export const GRADE_CHECK_CASE = "grade_check_case";
