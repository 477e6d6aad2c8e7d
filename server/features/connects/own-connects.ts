import { z } from "zod";
import type { Actor } from "../../platform/rpc/actor.ts";
import type { Context } from "../../platform/rpc/context.ts";
import { Refusal } from "../../platform/rpc/refusal.ts";
import { audited } from "../audit/record-audit.ts";
import { ConnectFault } from "./calls/connect-fault.ts";
import { connectKey } from "./calls/credential.ts";
import { ProviderApi } from "./calls/provider-api.ts";
import { loadClient, requireProvider } from "./providers/load-providers.ts";
import { type Provider, permissionsWithin } from "./providers/provider.ts";
import { type Tokens, tokensSchema } from "./request-tokens.ts";
import { TokenStore } from "./token-store.ts";

export type Person = Pick<Context, "db" | "secrets"> & { actor: Actor };

const TIMEOUT_MS = 15_000;

/** For tokens that are not, or no longer, in the store. */
export function apiWith(provider: Provider, { access, refresh }: Tokens, ...otherSecrets: string[]): ProviderApi {
  const bearer = {
    secrets: [access, refresh ?? "", ...otherSecrets],
    token: async () => access,
    replace: (_: string, why: string) =>
      Promise.reject(new ConnectFault(`${provider.name} does not accept this token: ${why}`)),
  };
  return new ProviderApi(provider, bearer, AbortSignal.timeout(TIMEOUT_MS));
}

export function keepConnect(
  { db, secrets, actor }: Person,
  provider: Provider,
  tokens: Tokens,
  facts: { account: string | null; scopes: string[] | null },
): Promise<void> {
  const detail = {
    provider: provider.id,
    permissions: facts.scopes ? permissionsWithin(provider, facts.scopes) : "a pasted key",
  };
  return audited(db, { actor, action: "connect.authorized", detail }, async (trx) => {
    await new TokenStore({ db: trx, secrets }).write({ userId: actor.id, key: connectKey(provider.id) }, tokens);
    const row = { ...facts, lapsed: false, created_at: new Date() };
    await trx
      .insertInto("connects")
      .values({ user_id: actor.id, provider_id: provider.id, ...row })
      .onConflict((conflict) => conflict.columns(["user_id", "provider_id"]).doUpdateSet(row))
      .execute();
  });
}

/** A key is tried first where the provider has a way, so that a slip shows here and not in a run. */
export async function pasteKey(person: Person, providerId: string, key: string): Promise<void> {
  const provider = await requireProvider(person.db, providerId);
  if (!provider.key) throw new Refusal("invalid", `${provider.name} takes no pasted key. Authorize it instead.`);
  const tokens = { access: key };
  const account = await provider.account?.(apiWith(provider, tokens)).catch((error: unknown) => {
    if (!(error instanceof ConnectFault)) throw error;
    throw new Refusal("invalid", error.message, [{ path: "key", message: error.message }]);
  });
  await keepConnect(person, provider, tokens, { account: account ?? null, scopes: null });
}

/** Forgets the tokens whatever the provider says. A pasted key may have other uses, so it is left alive there. */
export async function revokeConnect(
  { db, secrets, actor }: Person,
  providerId: string,
): Promise<{ revoked_at_provider: boolean }> {
  const provider = await requireProvider(db, providerId);
  const event = { actor, action: "connect.revoked", detail: { provider: provider.id } } as const;
  let tokens: Tokens | undefined;
  const { scopes } = await audited(db, event, async (trx) => {
    const slot = { userId: actor.id, key: connectKey(provider.id) };
    await new TokenStore({ db: trx, secrets }).update(slot, tokensSchema, async (current) => {
      tokens = current;
      return undefined;
    });
    return trx
      .deleteFrom("connects")
      .where((eb) => eb.and({ user_id: actor.id, provider_id: provider.id }))
      .returning("scopes")
      .executeTakeFirstOrThrow(() => new Refusal("not_found", `You have no ${provider.name} connect.`));
  });
  if (!tokens || scopes === null || !provider.revocation) return { revoked_at_provider: false };
  try {
    const client = await loadClient({ db, secrets }, provider.id);
    await apiWith(provider, tokens, client.secret).ask(provider.revocation(tokens, client), z.unknown());
    return { revoked_at_provider: true };
  } catch (error) {
    if (error instanceof ConnectFault) return { revoked_at_provider: false };
    throw error;
  }
}
