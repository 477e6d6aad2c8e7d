import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { tokenScopeSchema } from "../../../shared/team/token-scope.ts";
import { type Db, newId, view } from "../../platform/db/index.ts";
import { type Actor, Refusal, type TokenLimits, timestampSchema } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { announceSignOut } from "./identify.ts";
import { revokeInvitations } from "./invitations.ts";

export const tokenLimitsSchema = z.object({
  scope: tokenScopeSchema,
  app_id: z.string().nullable(),
  expires_at: timestampSchema.nullable(),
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

// biome-ignore format: a list of names
export const tokensView = view("api_tokens", [
  "id", "user_id", "name", "start", "scope", "app_id", "parent_id", "created_at", "expires_at", "last_used_at",
]);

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
