import { z } from "zod";
import { memberProcedure, router } from "../../platform/rpc/index.ts";
import { compareFork, forkComparisonSchema, forkStatusSchema, listForks } from "./fork-status.ts";

export const forksRouter = router({
  list: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/forks", summary: "List forks, with how far upstream has moved" },
    })
    .output(z.array(forkStatusSchema))
    .query(({ ctx }) => listForks(ctx.db, ctx.actor)),

  compare: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/apps/:id/upstream", summary: "Compare a fork with its upstream" },
    })
    .input(z.object({ id: z.string() }))
    .output(forkComparisonSchema)
    .query(({ ctx, input }) => compareFork(ctx, input.id)),
});
