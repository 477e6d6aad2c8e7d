import type { RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";

export interface UnattendedRoot {
  appId: string;
  version: number;
  /** Its schedule's, if it has one. */
  timezone: string | null;
}

/** The run at the top of this one, if a schedule or a webhook started it. */
export async function unattendedRoot(db: Db, run: RunRow): Promise<UnattendedRoot | undefined> {
  return db
    .selectFrom("runs")
    .leftJoin("schedule_ticks", "run_id", "runs.id")
    .leftJoin("schedules", "schedules.id", "schedule_id")
    .select(["runs.app_id as appId", "app_version as version", "timezone"])
    .where("runs.id", "=", run.root_run_id)
    .where("trigger", "in", ["schedule", "webhook"])
    .$narrowType<{ version: number }>()
    .executeTakeFirst();
}
