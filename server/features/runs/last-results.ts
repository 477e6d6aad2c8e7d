import type { AliasedExpression } from "kysely";
import type { Answer } from "../../../shared/app/earlier-answers.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import type { ArtifactRow, RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";

/** Keeps the look-up quick for an App that has run for years. */
const RECENT_RUNS = 100;

export interface Author {
  app_id: string;
  runner_id: string;
}

export function lastTestRun(db: Db, author: Author): Promise<RunRow | undefined> {
  return db
    .selectFrom("runs")
    .selectAll()
    .where((eb) => eb.and({ ...author, is_test: true, is_public: false }))
    .where("trigger", "!=", "check")
    .where("parent_run_id", "is", null)
    .orderBy("created_at", "desc")
    .limit(1)
    .executeTakeFirst();
}

/** By uid, so that they still find their fields after a rename. */
export async function answersOf(db: Db, run: RunRow): Promise<Answer[]> {
  const values = new Map(Object.entries(run.input));
  return (await runDefinition(db, run)).input_schema.flatMap(({ id, uid, type }) => {
    const value = values.get(id);
    return value === undefined ? [] : [{ uid, type, value }];
  });
}

/** The newest of each artifact that a stage made for this person. What a pin gave is not a stage's own work. */
export function lastOutputs(db: Db, author: Author): Promise<(ArtifactRow & { stage_uid: string })[]> {
  return db
    .selectFrom(recentRuns(db, author))
    .innerJoin("run_stages", "run_stages.run_id", "recent.id")
    .innerJoin("artifacts", (join) =>
      join.onRef("artifacts.run_id", "=", "recent.id").onRef("artifacts.stage_id", "=", "run_stages.stage_id"),
    )
    .where("role", "=", "output")
    .where("pinned", "=", false)
    .distinctOn(["stage_uid", "def_uid"])
    .selectAll("artifacts")
    .select("stage_uid")
    .orderBy("stage_uid")
    .orderBy("def_uid")
    .orderBy("recent.created_at", "desc")
    .execute();
}

/** What this person last gave for a file field. */
export function lastUpload(db: Db, author: Author, fieldUid: string): Promise<ArtifactRow | undefined> {
  return db
    .selectFrom(recentRuns(db, author))
    .innerJoin("artifacts", "artifacts.run_id", "recent.id")
    .where("role", "=", "input")
    .where("def_uid", "=", fieldUid)
    .selectAll("artifacts")
    .orderBy("recent.created_at", "desc")
    .limit(1)
    .executeTakeFirst();
}

export function recentRuns(db: Db, author: Author): AliasedExpression<Pick<RunRow, "id" | "created_at">, "recent"> {
  return db
    .selectFrom("runs")
    .select(["id", "created_at"])
    .where((eb) => eb.and({ ...author, is_public: false }))
    .where("trigger", "!=", "check")
    .orderBy("created_at", "desc")
    .limit(RECENT_RUNS)
    .as("recent");
}
