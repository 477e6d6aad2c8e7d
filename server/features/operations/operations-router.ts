import { z } from "zod";
import { adminProcedure, memberProcedure, router } from "../../platform/rpc/index.ts";
import { readStatus, statusSchema } from "./read-status.ts";
import { listLostKeys, lostKeySchema } from "./workspace-secret.ts";

export const operationsRouter = router({
  status: adminProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/operations", summary: "See the workers, the queue and the database" },
    })
    .output(statusSchema)
    .query(({ ctx }) => readStatus(ctx.db)),

  lostKeys: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/lost-keys", summary: "List the keys that a restore left for you to enter" },
    })
    .output(z.array(lostKeySchema))
    .query(async ({ ctx }) => {
      const { id, role } = ctx.actor;
      return (await listLostKeys(ctx)).filter(({ user_id }) => (user_id ? user_id === id : role === "admin"));
    }),
});
