import { sql } from "kysely";
import type { Verdict } from "../../../shared/checks/check-run.ts";
import type { Obstacle } from "../../../shared/checks/obstacle.ts";
import { cancelRun } from "../../kernel/end-run.ts";
import { type Db, storableJson, storableText } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/pubsub.ts";
import { CHECK_RUN_ENDED, enqueueCheckRun } from "./check-queue.ts";
import type { CaseRow, CheckRunRow } from "./tables.ts";

/** Runs `body` under the check run's row lock, unless it has ended. Its cases change only here. */
export function changeCheckRun(db: Db, id: string, body: (trx: Db, row: CheckRunRow) => Promise<void>): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const row = await trx.selectFrom("check_runs").selectAll().where("id", "=", id).forNoKeyUpdate().executeTakeFirst();
    if (row?.status === "running") await body(trx, row);
  });
}

export async function endCheckRun(trx: Db, row: CheckRunRow, status: "completed" | "cancelled"): Promise<void> {
  const { id, runner_id, app_id } = row;
  const unfinished = await trx
    .updateTable("check_cases")
    .set({ status: "cancelled" })
    .where("check_run_id", "=", id)
    .where("status", "in", ["pending", "running"])
    .returning("run_id")
    .execute();
  for (const { run_id } of unfinished) if (run_id) await cancelRun(trx, run_id);
  await trx.updateTable("check_runs").set({ status, ended_at: new Date(), draft: null }).where("id", "=", id).execute();
  await publish(trx, CHECK_RUN_ENDED, id);
  const waiting = await trx
    .selectFrom("check_runs")
    .select("id")
    .where((eb) => eb.and({ runner_id, app_id, status: "running" }))
    .execute();
  for (const next of waiting) await enqueueCheckRun(trx, next.id);
}

export function cancelCheckRun(db: Db, id: string): Promise<void> {
  return changeCheckRun(db, id, (trx, row) => endCheckRun(trx, row, "cancelled"));
}

export interface Outcome {
  verdicts: Verdict[];
  error?: string;
  /** Why some of the checks, or with an `error` all of them, could not run. */
  obstacle?: Obstacle;
  outputs_hash?: string;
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
