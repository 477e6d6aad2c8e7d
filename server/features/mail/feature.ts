import type { Feature } from "../../platform/rpc/index.ts";
import { emailGate, queueGateEmails } from "./gate-emails.ts";
import { mailRouter } from "./mail-router.ts";
import { EMAIL_TASKS } from "./queue-email.ts";

export const mailFeature = {
  routers: { mail: mailRouter },
  jobs: (services) => ({
    [EMAIL_TASKS.gate]: (payload, { signal }) => emailGate(services, payload, signal),
  }),
  onGateOpened: queueGateEmails,
} satisfies Feature;
