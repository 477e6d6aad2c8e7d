import type { Feature } from "../../platform/rpc/index.ts";
import { EMAIL_TASKS } from "../notices/queue-email.ts";
import { queueResultEmails } from "./ended-runs.ts";
import { emailResultsUnlessHeld } from "./held-emails.ts";
import { schedulesRouter } from "./schedules-router.ts";
import { tickSchedules } from "./tick-schedules.ts";

export const schedulesFeature = {
  routers: { schedules: schedulesRouter },
  jobs: (services) => ({
    [EMAIL_TASKS.results]: (payload, { signal }) => emailResultsUnlessHeld(services, payload, signal),
  }),
  sweeps: (services) => [{ everyMs: 1000, run: (stopping) => tickSchedules(services, stopping) }],
  onRunEnded: queueResultEmails,
} satisfies Feature;
