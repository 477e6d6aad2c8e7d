import type { Expression } from "kysely";
import { type Resource, type RunRow, runsView, type StageRow, stagesView } from "../../kernel/index.ts";
import type { StoredContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/index.ts";
import { fingerprint } from "../../platform/json/index.ts";

/** What the engine must know of the check that a run is part of. */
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

/** How a saved example's run answered a review: its note, and what was edited or written for this item. */
export async function findRecordedReview(
  db: Db,
  review: { example_id: string; stage_uid: string; item: number },
): Promise<{ response: string | null; files: (StoredContent & { def_uid: string })[] } | undefined> {
  const example = await db
    .selectFrom("saved_examples")
    .select("reviews")
    .where("id", "=", review.example_id)
    .executeTakeFirst();
  const recorded = example?.reviews.find(({ stage_uid }) => stage_uid === review.stage_uid);
  if (!recorded) return undefined;
  const files = await db
    .selectFrom("saved_example_files")
    .selectAll()
    .where((eb) => eb.and(review))
    .execute();
  return { response: recorded.response, files };
}

export async function noteUses(db: Db, { check_run_id }: CheckCase, uses: Resource[]): Promise<void> {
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
