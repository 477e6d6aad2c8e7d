import { z } from "zod";
import { dropRestoredJobs } from "../../platform/jobs/index.ts";
import { type Feature, memberRoute, router } from "../../platform/rpc/index.ts";
import { EMAIL_TASKS } from "../mail/index.ts";
import { emailNotice, listNotices, markRead, noticeSchema } from "./notices.ts";
import { noticeStop } from "./stopped-automations.ts";

export { type News, NOTICES_CHANNEL, notify, resolveNotices, retractNotices } from "./notices.ts";
export { noticeTaking } from "./taken-automations.ts";

const noticesRouter = router({
  list: memberRoute("GET", "/api/notices", "List your notices, unread ones first", { token: ["read"] })
    .output(z.array(noticeSchema))
    .query(({ ctx }) => listNotices(ctx.db, ctx.actor)),

  markRead: memberRoute("POST", "/api/notices/read", "Mark one notice as read, or all")
    .input(z.object({ id: z.string().optional() }))
    .output(z.array(noticeSchema))
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await markRead(db, actor, input.id);
      return listNotices(db, actor);
    }),
});

export const noticesFeature = {
  topic: "Account and tokens",
  routers: { notices: noticesRouter },
  jobs: (services) => ({ [EMAIL_TASKS.notice]: (payload, { signal }) => emailNotice(services, payload, signal) }),
  async prune(db, logsSince): Promise<void> {
    await db.deleteFrom("notices").where("read_at", "<", logsSince).execute();
  },
  // The Inbox has what they would say.
  onRestored: (trx) => dropRestoredJobs(trx, EMAIL_TASKS.notice),
  onAutomationAffected: noticeStop,
} satisfies Feature;
