import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Db, isConnectionLoss } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findUser } from "../accounts/index.ts";
import { findApp, loadDefinition, rightsOver } from "../apps/index.ts";
import { type Launch, launchRun } from "../runs/launch-run.ts";
import { prepareInput } from "../runs/run-input.ts";
import { cancelCheckRun, changeCheckRun, endCase, endCheckRun, unjudgedOutcome } from "./end-check-run.ts";
import { answersOf } from "./example-form.ts";
import type { CaseRow, CheckRunRow } from "./tables.ts";

/** Few enough that a cancel or a spent budget stops most of the cost, and that a model server is not flooded. */
const CASES_AT_ONCE = 4;

/** Starts cases while there is room, and completes the check run when none is left. It can be run twice at once. */
export async function advanceCheckRun(services: Services, id: string): Promise<void> {
  const { db } = services;
  const row = await db.selectFrom("check_runs").selectAll().where("id", "=", id).executeTakeFirst();
  if (row?.status !== "running" || (await waitsForEarlier(db, row))) return;
  const runner = await entitledRunner(db, row);
  if (!runner) return cancelCheckRun(db, id);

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
    if ((await countCases(trx, id, ["pending", "running"])) === 0) await endCheckRun(trx, current, "completed");
  });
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
  { db, skills, log }: Services,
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
      const { id: run_id } = await launchRun({ db: trx, skills }, run);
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
