import { dropRestoredJobs } from "../../platform/jobs/backup-jobs.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { EMAIL_TASKS } from "../mail/queue-email.ts";
import { emailNotice } from "./notices.ts";
import { noticesRouter } from "./notices-router.ts";
import { noticeTrouble } from "./troubled-runs.ts";

export const noticesFeature = {
  topic: "Account and tokens",
  routers: { notices: noticesRouter },
  onRunEnded: noticeTrouble,
  jobs: (services) => ({ [EMAIL_TASKS.notice]: (payload, { signal }) => emailNotice(services, payload, signal) }),
  async prune(db, logsSince): Promise<void> {
    await db.deleteFrom("notices").where("read_at", "<", logsSince).execute();
  },
  // The Inbox has what they would say.
  onRestored: (trx) => dropRestoredJobs(trx, EMAIL_TASKS.notice),
} satisfies Feature;
