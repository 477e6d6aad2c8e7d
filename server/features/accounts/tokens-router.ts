import { z } from "zod";
import { memberProcedure, router } from "../../platform/rpc/index.ts";
import { issueToken, newTokenSchema } from "./issue-token.ts";
import { listTokens, revokeToken, tokenLimitsSchema, tokenSummarySchema } from "./tokens.ts";

export const tokensRouter = router({
  list: memberProcedure
    .meta({ rest: { method: "GET", path: "/api/tokens", summary: "List your API tokens" } })
    .output(z.array(tokenSummarySchema))
    .query(({ ctx }) => listTokens(ctx.db, ctx.actor)),

  create: memberProcedure
    .meta({
      rest: { method: "POST", path: "/api/tokens", status: 201, summary: "Make a token, which cannot outlive yours" },
    })
    .input(newTokenSchema)
    .output(tokenLimitsSchema.extend({ id: z.string(), token: z.string().describe("Shown only this once") }))
    .mutation(({ ctx, input }) => issueToken(ctx.db, ctx.actor, input)),

  revoke: memberProcedure
    .meta({ rest: { method: "DELETE", path: "/api/tokens/:id", summary: "Revoke a token, and those that it made" } })
    .input(z.object({ id: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => revokeToken(ctx.db, ctx.actor, input.id)),
});
