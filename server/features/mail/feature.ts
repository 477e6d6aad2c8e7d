import type { Feature } from "../../platform/rpc/index.ts";
import { EMAIL_TASKS } from "../notices/queue-email.ts";
import { queueGateEmails } from "./gate-emails.ts";
import { mailRouter } from "./mail-router.ts";
import { emailGate, emailNotice } from "./notice-emails.ts";

export const mailFeature = {
  routers: { mail: mailRouter },
  jobs: (services) => ({
    [EMAIL_TASKS.notice]: (payload, { signal }) => emailNotice(services, payload, signal),
    [EMAIL_TASKS.gate]: (payload, { signal }) => emailGate(services, payload, signal),
  }),
  onGateOpened: queueGateEmails,
} satisfies Feature;
