import { sql } from "kysely";
import type { Feature } from "../../platform/rpc/index.ts";
import { variablesInVersions } from "../apps/index.ts";
import { EMAIL_TASKS } from "../mail/index.ts";
import type { VariableUse } from "../variables/index.ts";
import { handOverSchedules, schedulesOfMember } from "./inherited-schedules.ts";
import { scheduleOverview } from "./overview.ts";
import { emailResults, queueResultEmails } from "./result-emails.ts";
import { brokenSchedules } from "./save-schedule.ts";
import { scheduleOfRun } from "./scheduled-runs.ts";
import { distrustSchedules, scheduleAutomations } from "./schedules.ts";
import { schedulesRouter } from "./schedules-router.ts";
import { tickSchedules } from "./tick-schedules.ts";

export { scheduleName } from "./overview.ts";
export { scheduleOfRun };

export const schedulesFeature = {
  topic: "Schedules",
  routers: { schedules: schedulesRouter },
  jobs: (services) => ({
    [EMAIL_TASKS.results]: (payload, { signal }) => emailResults(services, payload, signal),
  }),
  sweeps: (services) => [{ everyMs: 1000, run: (stopping) => tickSchedules(services, stopping) }],
  onRunEnded: queueResultEmails,
  scheduleOfRun,
  uploadsInUse: () => sql`select unnest(upload_ids) from schedules`,
  async prune(db, logsSince): Promise<void> {
    // A tick that started a run goes with that run.
    await db.deleteFrom("schedule_ticks").where("run_id", "is", null).where("created_at", "<", logsSince).execute();
  },
  automations: scheduleAutomations,
  versionWarnings: brokenSchedules,
  async variableUses(db): Promise<VariableUse[]> {
    const pinned = await db
      .selectFrom("schedules")
      .select(["app_id", "pinned_version as version"])
      .where("pinned_version", "is not", null)
      .$narrowType<{ version: number }>()
      .execute();
    return variablesInVersions(db, pinned);
  },
  onRestored: distrustSchedules,
  dependents: schedulesOfMember,
  onMemberRemoved: handOverSchedules,
  overview: scheduleOverview,
} satisfies Feature;
