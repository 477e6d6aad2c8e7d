import { z } from "zod";
import { memberProcedure, router } from "../../platform/rpc/index.ts";
import { listNotices, markRead, noticeSchema } from "./notices.ts";

export const noticesRouter = router({
  list: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/notices", summary: "List your notices, unread ones first" },
    })
    .output(z.array(noticeSchema))
    .query(({ ctx }) => listNotices(ctx.db, ctx.actor)),

  markRead: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/notices/read", summary: "Mark one notice as read, or all" } })
    .input(z.object({ id: z.string().optional() }))
    .output(z.array(noticeSchema))
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await markRead(db, actor, input.id);
      return listNotices(db, actor);
    }),
});
