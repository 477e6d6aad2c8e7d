import { z } from "zod";
import { tokenScopeSchema } from "../../../shared/team/token-scope.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, memberRoute, router, type TokenLimits, timestampSchema } from "../../platform/rpc/index.ts";
import { createToken, revokeToken, tokenLimitsSchema, tokensView } from "../accounts/index.ts";
import { auditedApp, requireApp, visibleApps } from "../apps/index.ts";
import { audited } from "../audit/index.ts";

const tokenSummarySchema = tokenLimitsSchema.extend({
  id: z.string(),
  name: z.string(),
  start: z.string().describe("Its first characters"),
  app_name: z.string().nullable().describe("Null too when you can no longer see the App"),
  parent_id: z.string().nullable().describe("The token that made it. Revoking that one revokes this one too"),
  created_at: timestampSchema,
  last_used_at: timestampSchema.nullable().describe("To the minute"),
});

const DAY_MS = 24 * 60 * 60 * 1000;

// Strict, so that a misspelt limit cannot make a wider token than was meant.
const newTokenSchema = z.strictObject({
  name: z.string().trim().min(1, "Give the token a name.").max(100, "Use at most 100 characters."),
  scope: tokenScopeSchema.default("write").describe("`run` includes `read`, and `write` includes both"),
  app_id: z.string().nullable().default(null).describe("The one App that it reaches; null for all"),
  days: z.int().min(1).max(3650).nullable().default(null).describe("Until it expires; null for never"),
});

export const tokensRouter = router({
  list: memberRoute("GET", "/api/tokens", "List your API tokens")
    .output(z.array(tokenSummarySchema))
    .query(({ ctx }) => listTokens(ctx.db, ctx.actor)),

  create: memberRoute("POST", "/api/tokens", "Make a token, which cannot outlive yours", { status: 201 })
    .input(newTokenSchema)
    .output(tokenLimitsSchema.extend({ id: z.string(), token: z.string().describe("Shown only this once") }))
    .mutation(({ ctx, input }) => issueToken(ctx.db, ctx.actor, input)),

  revoke: memberRoute("DELETE", "/api/tokens/:id", "Revoke a token, and those that it made")
    .input(z.object({ id: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => revokeToken(ctx.db, ctx.actor, input.id)),
});

/** Only a write token for all Apps gets this far, so a new token need only end when that one does. */
async function issueToken(
  db: Db,
  actor: Actor,
  { name, scope, app_id, days }: z.output<typeof newTokenSchema>,
): Promise<TokenLimits & { id: string; token: string }> {
  if (app_id !== null) await requireApp(db, actor, app_id, "read");
  const end = Math.min(Date.now() + (days ?? Infinity) * DAY_MS, actor.token?.expires_at?.getTime() ?? Infinity);
  const limits = { scope, app_id, expires_at: Number.isFinite(end) ? new Date(end) : null };
  const detail = { name, scope, expires_at: limits.expires_at?.toISOString() };
  const made = await audited(
    db,
    { actor, action: "token.created", app: app_id ? auditedApp(app_id) : undefined, detail },
    (trx) => createToken(trx, actor.id, storableText(name), { ...limits, parent_id: actor.token?.id }),
  );
  return { ...made, ...limits };
}

function listTokens(db: Db, actor: Actor): Promise<z.input<typeof tokenSummarySchema>[]> {
  return db
    .selectFrom(tokensView)
    .leftJoin(visibleApps(db, actor).as("seen"), "seen.id", "api_tokens.app_id")
    .select(["api_tokens.id", "api_tokens.name", "start", "scope", "app_id", "seen.name as app_name"])
    .select(["parent_id", "api_tokens.created_at", "expires_at", "last_used_at"])
    .where("user_id", "=", actor.id)
    .orderBy("api_tokens.created_at", "desc")
    .execute();
}
