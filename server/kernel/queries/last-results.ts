import type { AliasedExpression, SelectQueryBuilder } from "kysely";
import type { Database, Db } from "../../platform/db/index.ts";
import type { ArtifactRow, RunRow } from "../tables.ts";

/** Keeps the look-up quick for an App that has run for years. */
const RECENT_RUNS = 100;

export interface Author {
  app_id: string;
  runner_id: string;
}

/** The newest run that matches. */
export function latestRun(
  db: Db,
  match: Author & Partial<Pick<RunRow, "trigger" | "is_test" | "is_public">>,
): Promise<RunRow | undefined> {
  return newestRun(db, match).executeTakeFirst();
}

/** The run named, or else the newest, if it has ended and was neither a test nor a dry run. */
export function endedRealRun(db: Db, match: Author & { id?: string }): Promise<RunRow | undefined> {
  return newestRun(db, { ...match, is_test: false, dry_run: false })
    .where("ended_at", "is not", null)
    .executeTakeFirst();
}

export function lastTestRun(db: Db, author: Author): Promise<RunRow | undefined> {
  return newestRun(db, { ...author, is_test: true, is_public: false })
    .where("trigger", "!=", "check")
    .where("parent_run_id", "is", null)
    .executeTakeFirst();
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

/** The latest runs in which any of these stages has a result of its own. */
export async function runsWithResults(db: Db, author: Author, stageUids: string[], limit: number): Promise<RunRow[]> {
  if (stageUids.length === 0) return [];
  const finished = db
    .selectFrom(recentRuns(db, author))
    .innerJoin("run_stages", "run_stages.run_id", "recent.id")
    .select("recent.id")
    .where("stage_uid", "in", stageUids)
    .where("status", "in", ["completed", "reused"])
    .where("pinned", "=", false);
  return db
    .selectFrom("runs")
    .selectAll()
    .where("id", "in", finished)
    .orderBy("created_at", "desc")
    .limit(limit)
    .execute();
}

function newestRun(
  db: Db,
  match: Partial<Pick<RunRow, keyof Author | "id" | "trigger" | "is_test" | "is_public" | "dry_run">>,
): SelectQueryBuilder<Database, "runs", RunRow> {
  return db
    .selectFrom("runs")
    .selectAll()
    .where((eb) => eb.and(match))
    .orderBy("created_at", "desc")
    .limit(1);
}

function recentRuns(db: Db, author: Author): AliasedExpression<Pick<RunRow, "id" | "created_at">, "recent"> {
  return db
    .selectFrom("runs")
    .select(["id", "created_at"])
    .where((eb) => eb.and({ ...author, is_public: false }))
    .where("trigger", "!=", "check")
    .orderBy("created_at", "desc")
    .limit(RECENT_RUNS)
    .as("recent");
}
