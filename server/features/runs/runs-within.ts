import type { SelectQueryBuilder } from "kysely";
import type { RunScope } from "../../../shared/run/run-filter.ts";
import { runsView } from "../../kernel/queries.ts";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";

export type RunQuery = SelectQueryBuilder<Database, "runs", object>;

/** Newest first, which is the order of every index that a filter can use. */
export function runsWithin(db: Db, { runner_id, trigger, since, before }: RunScope): RunQuery {
  let query = db.selectFrom(runsView).orderBy("runs.created_at", "desc").orderBy("runs.id", "desc");
  if (runner_id !== undefined) query = query.where("runs.runner_id", "=", storableText(runner_id));
  if (trigger) query = query.where("runs.trigger", "=", trigger);
  if (since) query = query.where("runs.created_at", ">=", new Date(since));
  if (before) query = query.where("runs.created_at", "<", new Date(before));
  return query;
}
