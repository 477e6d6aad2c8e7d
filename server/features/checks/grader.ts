import type { Verdict } from "../../../shared/checks/check-run.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import type { Journal } from "../../agent/agent.ts";
import type { Models } from "../../agent/models/model.ts";
import type { RunRow } from "../../kernel/tables.ts";
import { TimeLimit } from "../../kernel/time-limit.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { runAllowances } from "../budgets/budgets.ts";
import { budgetOf } from "../budgets/reservations.ts";
import { type Grade, type Grading, gradeByRubric } from "./rubric.ts";

const TIMEOUT_MS = 180_000;

export interface Grader {
  db: Db;
  models: Models;
  caseId: string;
  /** Whose budgets the grading is charged to. */
  run: RunRow;
  reuse: boolean;
  signal: AbortSignal;
}

type Judgement = Pick<Verdict, "passed" | "reason" | "model_graded">;

/** A grade is stored as soon as it is given, so neither a job that is run again nor an unchanged output pays twice. */
export async function gradeOnce(grader: Grader, grading: Grading, blobHash: string): Promise<Judgement> {
  const { db, models, caseId, run, reuse } = grader;
  const time = new TimeLimit(TIMEOUT_MS, 0, () => new StageFailure("model_error", "The model did not answer in time."));
  const signal = AbortSignal.any([grader.signal, time.signal]);
  try {
    const model = await models.resolve({}, signal);
    const key = fingerprint([run.runner_id, run.app_id, model.origin, grading.rubric, grading.form, blobHash]);
    const known: Grade | undefined = await db
      .selectFrom("check_grades")
      .select(["passed", "reason"])
      .where((eb) => eb.and(reuse ? { key } : { key, case_id: caseId }))
      .orderBy("created_at", "desc")
      .limit(1)
      .executeTakeFirst();
    if (known) return { ...known, model_graded: true };
    const { passed, reason } = await gradeByRubric(grading, model, chargingJournal(grader, time, signal));
    await db
      .insertInto("check_grades")
      .values({ key, case_id: caseId, passed, reason: storableText(reason) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return { passed, reason, model_graded: true };
  } catch (error) {
    if (!(error instanceof StageFailure)) throw error;
    return { passed: false, reason: `It could not be graded. ${error.message}`, model_graded: false };
  } finally {
    time.stop();
  }
}

function chargingJournal({ db, run, caseId }: Grader, time: TimeLimit, signal: AbortSignal): Journal {
  const budget = budgetOf({
    db,
    payer: { kind: "grading", user_id: run.runner_id, run_id: run.id, case_id: caseId },
    signal,
    allowances: (from) => runAllowances(from, run),
    waiting: (wait) => time.excluding(() => wait(signal)),
  });
  return {
    ...budget,
    signal,
    async step<T>(_name: string, _schema: unknown, produce: () => Promise<{ value: T; usage?: Usage }>): Promise<T> {
      const { value, usage } = await produce();
      if (usage) await budget.charge(usage);
      return value;
    },
    trace: () => undefined,
  };
}
