import { z } from "zod";
import { storableText } from "../../platform/db/index.ts";
import { aboutApp, type Feature, memberRoute, router } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { settleClaims } from "./claims.ts";

export { claimRows, hasLostRows, inheritClaims } from "./claims.ts";

const PATH = "/api/apps/:app_id/stages/:stage_uid/kept-rows";
const byStage = z.object({ app_id: z.string(), stage_uid: z.string().transform(storableText) });

const keptRowsRouter = router({
  count: memberRoute("GET", PATH, "Count the rows that a table_keep_new stage remembers", {
    token: ["read", aboutApp("app_id")],
  })
    .input(byStage)
    .output(z.object({ count: z.int() }))
    .query(async ({ ctx: { db, actor }, input }) => {
      await requireApp(db, actor, input.app_id, "edit");
      return db
        .selectFrom("kept_rows")
        .select((eb) => eb.fn.countAll<number>().as("count"))
        .where((eb) => eb.and(input))
        .executeTakeFirstOrThrow();
    }),

  forget: memberRoute("DELETE", PATH, "Make a table_keep_new stage forget its rows, so that all are new again")
    .input(byStage)
    .output(z.object({ forgotten: z.int() }))
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await requireApp(db, actor, input.app_id, "edit");
      const { numDeletedRows } = await db
        .deleteFrom("kept_rows")
        .where((eb) => eb.and(input))
        .executeTakeFirst();
      return { forgotten: Number(numDeletedRows) };
    }),
});

export const keptRowsFeature = {
  topic: "Apps",
  routers: { keptRows: keptRowsRouter },
  onRunEnded: settleClaims,
} satisfies Feature;
