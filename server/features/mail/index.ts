import { LOST, type LostKey } from "../../platform/config/index.ts";
import { dropRestoredJobs } from "../../platform/jobs/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { emailGate, queueGateEmails } from "./gate-emails.ts";
import { mailRouter } from "./mail-router.ts";
import { adoptMailSetting, EMAIL_TASKS } from "./send-mail.ts";

export { WATCHED_MS } from "./gate-emails.ts";
export {
  EMAIL_ATTEMPTS,
  EMAIL_TASKS,
  emailMember,
  findMailServer,
  type Letter,
  queueEmail,
  sendMail,
} from "./send-mail.ts";

export const mailFeature = {
  start: (services, roles) => adoptMailSetting(services, roles.web),
  otherTopics: { "Account and tokens": /preferences/ },
  routers: { mail: mailRouter },
  jobs: (services) => ({
    [EMAIL_TASKS.gate]: (payload, { signal }) => emailGate(services, payload, signal),
  }),
  onGateOpened: queueGateEmails,
  // The Inbox has what they would say.
  onRestored: (trx) => dropRestoredJobs(trx, EMAIL_TASKS.gate),
  async lostKeys(db): Promise<LostKey[]> {
    const lost = await db
      .selectFrom("mail_servers")
      .select("host")
      .where((eb) => eb.and({ source: "settings", sealed_password: LOST }))
      .execute();
    return lost.map(({ host }) => ({
      kind: "mail",
      name: `The password of the mail server ${host}`,
      path: "/settings/email",
    }));
  },
} satisfies Feature;
