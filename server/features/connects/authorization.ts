import { createHash, randomBytes } from "node:crypto";
import { z } from "zod";
import { CALLBACK_PATH } from "../../../shared/connects/integration.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { ConnectFault, TokenStore } from "../../tools/index.ts";
import { loadClient, requireIntegration } from "./integrations.ts";
import { apiWith, keepConnect, type Person } from "./own-connects.ts";
import { requestTokens } from "./request-tokens.ts";

const PATIENCE_MS = 15 * 60_000;

const pendingSchema = z.object({
  state: z.string(),
  verifier: z.string(),
  redirectUri: z.string(),
  scopes: z.array(z.string()),
  expiresAt: z.number(),
});
type Pending = z.output<typeof pendingSchema>;

export function pendingKey(integrationId: string): string {
  return `authorizing:${integrationId}`;
}

/** The address at which the person grants `permissions`, and nothing more. */
export async function beginAuthorization(
  person: Person,
  origin: string,
  integrationId: string,
  permissions: string[],
): Promise<{ url: string }> {
  const integration = await requireIntegration(person.db, integrationId);
  const { oauth, setup, name } = integration;
  if (!oauth) throw new Refusal("invalid", `${name} takes a key, and has nothing to authorize.`);
  if (!setup?.client_id || integration.secretLost)
    throw new Refusal("conflict", `An admin must first set ${name} up, in Settings → Connects.`);
  const known = integration.permissions.map(({ id }) => id);
  if (permissions.some((id) => !known.includes(id))) {
    const message = `The permissions of ${name} are: ${known.join(", ")}.`;
    throw new Refusal("invalid", message, [{ path: "permissions", message }]);
  }
  const chosen = integration.permissions.filter(({ id }) => permissions.includes(id));
  const pending: Pending = {
    state: `${integration.id}.${randomBytes(24).toString("base64url")}`,
    verifier: randomBytes(32).toString("base64url"),
    redirectUri: `${origin}${CALLBACK_PATH}`,
    scopes: [...new Set([...oauth.baseScopes, ...chosen.flatMap(({ scopes }) => scopes)])],
    expiresAt: Date.now() + PATIENCE_MS,
  };
  await new TokenStore(person).write({ userId: person.actor.id, key: pendingKey(integration.id) }, pending);

  const url = new URL(integration.endpoints.authorize ?? "");
  const parameters = {
    ...oauth.parameters,
    response_type: "code",
    client_id: setup.client_id,
    redirect_uri: pending.redirectUri,
    ...(pending.scopes.length > 0 && { [oauth.scopeParameter]: pending.scopes.join(oauth.scopeSeparator) }),
    state: pending.state,
    code_challenge: createHash("sha256").update(pending.verifier).digest("base64url"),
    code_challenge_method: "S256",
  };
  for (const [key, value] of Object.entries(parameters)) url.searchParams.set(key, value);
  return { url: url.href };
}

/** A state is good once, and only for the person who began with it. Returns the service's id. */
export async function finishAuthorization(person: Person, state: string, code: string): Promise<string> {
  const integration = await requireIntegration(person.db, state.split(".")[0] ?? "");
  const pending = await takePending(person, integration.id, state);
  if (!pending || pending.expiresAt < Date.now()) {
    throw new Refusal(
      "conflict",
      "This authorization has expired, was used already, or was not begun by you. Authorize again.",
    );
  }
  const reply = await requestTokens(integration, await loadClient(person, integration.id), {
    grant_type: "authorization_code",
    code,
    redirect_uri: pending.redirectUri,
    code_verifier: pending.verifier,
  });
  if (!reply.access) {
    throw new Refusal(
      "invalid",
      `${integration.name} gave no token: ${reply.reason}. Authorize again, or ask an admin to check its set-up.`,
    );
  }
  const tokens = { access: reply.access, refresh: reply.refresh, expiresAt: reply.expiresAt };
  const account = await integration.account?.(apiWith(integration, tokens)).catch((error: unknown) => {
    if (!(error instanceof ConnectFault)) throw error;
  });
  // People can untick scopes at the service. A reply that names none granted them all.
  await keepConnect(person, integration, tokens, { account: account || null, scopes: reply.scopes ?? pending.scopes });
  return integration.id;
}

async function takePending(person: Person, integrationId: string, state: string): Promise<Pending | undefined> {
  let taken: Pending | undefined;
  await new TokenStore(person).update(
    { userId: person.actor.id, key: pendingKey(integrationId) },
    pendingSchema,
    async (current) => {
      if (current?.state !== state) return current;
      taken = current;
      return undefined;
    },
  );
  return taken;
}
