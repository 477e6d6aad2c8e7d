import { hash, randomBytes } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { tokenScopeSchema } from "../../../shared/team/token-scope.ts";
import { type Db, newId } from "../../platform/db/index.ts";
import { type Actor, type TokenLimits, Refusal, timestampSchema } from "../../platform/rpc/index.ts";
import { visibleApps } from "../apps/access.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { revokeInvitations } from "./invitations.ts";
import { announceSignOut } from "./sign-outs.ts";
import { ACTOR_COLUMNS } from "./users.ts";

export const tokenLimitsSchema = z.object({
  scope: tokenScopeSchema,
  app_id: z.string().nullable(),
  expires_at: timestampSchema.nullable(),
});

export const tokenSummarySchema = tokenLimitsSchema.extend({
  id: z.string(),
  name: z.string(),
  start: z.string().describe("Its first characters"),
  app_name: z.string().nullable().describe("Null too when you can no longer see the App"),
  parent_id: z.string().nullable().describe("The token that made it. Revoking that one revokes this one too"),
  created_at: timestampSchema,
  last_used_at: timestampSchema.nullable().describe("To the minute"),
});

/** Only its hash is kept, so this is the one time that the token can be read. With no limits it is a full token. */
export async function createToken(
  db: Db,
  userId: string,
  name: string,
  limits?: TokenLimits & { parent_id?: string },
): Promise<{ id: string; token: string }> {
  const id = newId("tok");
  const token = `sc_${randomBytes(24).toString("hex")}`;
  await db
    .insertInto("api_tokens")
    .values({ id, user_id: userId, name, hash: hash("sha256", token), start: token.slice(0, 9), ...limits })
    .execute();
  return { id, token };
}

export function listTokens(db: Db, actor: Actor): Promise<z.input<typeof tokenSummarySchema>[]> {
  return db
    .selectFrom("api_tokens as tokens")
    .leftJoin(visibleApps(db, actor).as("seen"), "seen.id", "tokens.app_id")
    .select(["tokens.id", "tokens.name", "start", "scope", "app_id", "seen.name as app_name"])
    .select(["parent_id", "tokens.created_at", "expires_at", "last_used_at"])
    .where("user_id", "=", actor.id)
    .orderBy("tokens.created_at", "desc")
    .execute();
}

/** Also revokes the tokens, invitations and password links that it made, and theirs: each is a way back in. */
export function revokeToken(db: Db, actor: Actor, id: string): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const own = await trx
      .selectFrom("api_tokens")
      .select(["id", "name", "parent_id"])
      .where("user_id", "=", actor.id)
      .forUpdate()
      .execute();
    const revoked = own.filter((token) => token.id === id);
    if (revoked.length === 0) throw new Refusal("not_found", "You have no such token.");
    // The loop also visits what it adds.
    for (const { id: token_id, name } of revoked) {
      revoked.push(...own.filter(({ parent_id }) => parent_id === token_id));
      await revokeInvitations(trx, actor, { token_id });
      await recordAudit(trx, { actor, action: "token.revoked", detail: { name } });
    }
    await trx.deleteFrom("api_tokens").where("id", "=", id).execute();
    await announceSignOut(trx, actor.id);
  });
}

/** Notes the use at most once a minute, so that a busy token costs one read and no write. */
export async function tokenOwner(db: Db, token: string): Promise<Actor | null> {
  const digest = hash("sha256", token);
  const found = await db
    .selectFrom("api_tokens")
    .innerJoin("users", "users.id", "api_tokens.user_id")
    .select([...ACTOR_COLUMNS, "api_tokens.id as token_id", "scope", "app_id", "expires_at"])
    .select(sql<boolean | null>`last_used_at > now() - interval '1 minute'`.as("noted"))
    .where("hash", "=", digest)
    .where("removed_at", "is", null)
    .where((eb) => eb("expires_at", "is", null).or("expires_at", ">", new Date()))
    .executeTakeFirst();
  if (!found) return null;
  const { noted, token_id, scope, app_id, expires_at, ...owner } = found;
  if (!noted) await db.updateTable("api_tokens").set({ last_used_at: sql`now()` }).where("hash", "=", digest).execute();
  return { ...owner, token: { id: token_id, scope, app_id, expires_at } };
}
