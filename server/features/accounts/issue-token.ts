import { z } from "zod";
import { tokenScopeSchema } from "../../../shared/team/token-scope.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import type { Actor, TokenLimits } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/access.ts";
import { audited } from "../audit/record-audit.ts";
import { createToken } from "./tokens.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

// Strict, so that a misspelt limit cannot make a wider token than was meant.
export const newTokenSchema = z.strictObject({
  name: z.string().trim().min(1, "Give the token a name.").max(100, "Use at most 100 characters."),
  scope: tokenScopeSchema.default("write").describe("`run` includes `read`, and `write` includes both"),
  app_id: z.string().nullable().default(null).describe("The one App that it reaches; null for all"),
  days: z.int().min(1).max(3650).nullable().default(null).describe("Until it expires; null for never"),
});

/** Only a write token for all Apps gets this far, so a new token need only end when that one does. */
export async function issueToken(
  db: Db,
  actor: Actor,
  { name, scope, app_id, days }: z.output<typeof newTokenSchema>,
): Promise<TokenLimits & { id: string; token: string }> {
  if (app_id !== null) await requireApp(db, actor, app_id, "read");
  const end = Math.min(Date.now() + (days ?? Infinity) * DAY_MS, actor.token?.expires_at?.getTime() ?? Infinity);
  const limits = { scope, app_id, expires_at: Number.isFinite(end) ? new Date(end) : null };
  const detail = { name, scope, expires_at: limits.expires_at?.toISOString() };
  const made = await audited(db, { actor, action: "token.created", app_id: app_id ?? undefined, detail }, (trx) =>
    createToken(trx, actor.id, storableText(name), { ...limits, parent_id: actor.token?.id }),
  );
  return { ...made, ...limits };
}
