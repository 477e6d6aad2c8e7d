import { findRun } from "../../kernel/queries.ts";
import type { RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";
import { scheduleOfRun } from "../schedules/result-emails.ts";

export interface UnattendedRoot {
  appId: string;
  version: number;
  /** Its schedule's, if it has one. */
  timezone: string | null;
}

/** The run at the top of this one, if a schedule or a webhook started it. */
export async function unattendedRoot(db: Db, run: RunRow): Promise<UnattendedRoot | undefined> {
  const root = run.parent_run_id ? await findRun(db, run.root_run_id) : run;
  if (!root?.app_version || (root.trigger !== "schedule" && root.trigger !== "webhook")) return undefined;
  return { appId: root.app_id, version: root.app_version, timezone: (await scheduleOfRun(db, root))?.timezone ?? null };
}
