import { createHash, randomBytes } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { CALLBACK_PATH, type Setup, type SetupInput, type SetupView } from "../../../shared/connects/integration.ts";
import { sameJson } from "../../../shared/json.ts";
import { LOST } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { ConnectFault, TokenStore } from "../../tools/index.ts";
import { audited } from "../audit/index.ts";
import { connectKey, requestTokens } from "./credential.ts";
import { INTEGRATIONS, loadClient, loadIntegrations, requireIntegration } from "./integrations.ts";
import { lapse } from "./lapse.ts";
import { apiWith, forgetConnect, keepConnect, type Person } from "./own-connects.ts";

const PATIENCE_MS = 15 * 60_000;

const pendingSchema = z.object({
  state: z.string(),
  verifier: z.string(),
  redirectUri: z.string(),
  scopes: z.array(z.string()),
  expiresAt: z.number(),
  /** The shared connect that it is for. */
  holder: z.object({ id: z.string(), sharedName: z.string().optional() }).optional(),
});
type Pending = z.output<typeof pendingSchema>;

export const permissionsSchema = z.array(z.string()).min(1, "Choose at least one permission.").max(50);

function pendingKey(integrationId: string): string {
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
  if (!oauth)
    throw new Refusal(
      "invalid",
      `${name} takes ${integration.login ? "a password" : "a key"}, and has nothing to authorize.`,
    );
  if (!setup?.client_id || integration.secretLost)
    throw new Refusal("conflict", `An admin must first set ${name} up, in Settings → Connects.`);
  const known = integration.permissions.map(({ id }) => id);
  if (permissions.some((id) => !known.includes(id))) {
    throw invalidAt("permissions", `The permissions of ${name} are: ${known.join(", ")}.`);
  }
  const chosen = integration.permissions.filter(({ id }) => permissions.includes(id));
  const pending: Pending = {
    state: `${integration.id}.${randomBytes(24).toString("base64url")}`,
    verifier: randomBytes(32).toString("base64url"),
    redirectUri: `${origin}${CALLBACK_PATH}`,
    scopes: [...new Set([...oauth.baseScopes, ...chosen.flatMap(({ scopes }) => scopes)])],
    expiresAt: Date.now() + PATIENCE_MS,
    holder: person.holder,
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

/** A state is good once, and only for the person who began with it. Returns whose connect it made. */
export async function finishAuthorization(
  person: Person,
  state: string,
  code: string,
): Promise<{ providerId: string; holderId: string }> {
  const integration = await requireIntegration(person.db, state.split(".")[0] ?? "");
  const pending = await takePending(person, integration.id, state);
  if (!pending || pending.expiresAt < Date.now()) {
    throw new Refusal(
      "conflict",
      "This authorization has expired, was used already, or was not begun by you. Authorize again.",
    );
  }
  const { holder } = pending;
  if (holder && person.actor.role !== "admin")
    throw new Refusal("forbidden", "Only an admin can authorize a shared connect.");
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
  await keepConnect({ ...person, holder }, integration, tokens, {
    account: account || null,
    scopes: reply.scopes ?? pending.scopes,
  });
  return { providerId: integration.id, holderId: (holder ?? person.actor).id };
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

export async function listSetups(db: Db): Promise<SetupView[]> {
  const withSecret = await db.selectFrom("connect_providers").select("id").where("sealed_secret", "<>", LOST).execute();
  const connects = await db
    .selectFrom("connects")
    .leftJoin("shared_connects", "shared_connects.id", "user_id")
    .select(["connects.provider_id", "name as shared_name"])
    .execute();
  return (await loadIntegrations(db))
    .filter(({ login }) => !login)
    .map(({ id, name, setup, endpoints, guide, service, oauth, key, permissions, secretLost }) => ({
      id,
      name,
      saved: setup !== undefined,
      client_id: setup?.client_id ?? "",
      has_secret: withSecret.some((row) => row.id === id),
      secret_lost: secretLost,
      endpoints,
      guide: guide ?? null,
      service: service ?? null,
      scopes: [...new Set([...(oauth?.baseScopes ?? []), ...permissions.flatMap(({ scopes }) => scopes)])],
      takes_key: key !== undefined,
      people: connects.filter(({ provider_id, shared_name }) => provider_id === id && shared_name === null).length,
      shared: connects.flatMap(({ provider_id, shared_name }) => (provider_id === id && shared_name) || []),
    }));
}

type Admin = Person & Pick<Services, "features">;

/** No token and no client secret is ever sent to an address other than the one that it was given for. */
export function saveSetup(admin: Admin, { id, client_secret, ...entered }: SetupInput): Promise<void> {
  const setup = checkSetup(id, entered);
  const detail = { provider: id, hosts: [...new Set(addressesOf(setup).map((address) => new URL(address).host))] };
  return audited(admin.db, { actor: admin.actor, action: "connect.provider_saved", detail }, async (db) => {
    await sql`lock table connect_providers in exclusive mode`.execute(db);
    const before: Setup = (await loadIntegrations(db)).find((integration) => integration.id === id)?.setup ?? {
      client_id: "",
      endpoints: {},
    };
    const places = ({ endpoints, service }: Setup): unknown => [endpoints, service?.hosts ?? [], service?.auth ?? null];
    const hasMoved = !sameJson(places(before), places(setup));
    const kept =
      hasMoved || before.client_id !== setup.client_id ? "" : (await loadClient({ ...admin, db }, id)).secret;
    const secret = client_secret ?? kept;
    if (setup.client_id && !secret && !setup.service) {
      throw invalidAt(
        "client_secret",
        "Enter the client secret. A saved one is not kept when the client id or an address changes.",
      );
    }
    const row = { setup: JSON.stringify(setup), sealed_secret: secret ? admin.secrets.encrypt(secret) : null };
    await db
      .insertInto("connect_providers")
      .values({ id, ...row })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
      .execute();
    if (hasMoved || (before.client_id && before.client_id !== setup.client_id))
      await disconnectAll({ ...admin, db }, id);
    // A service may show or store the value of some other header, and no admin is to read a shared key.
    else if (before.service?.header.toLowerCase() !== setup.service?.header.toLowerCase())
      await disconnectShared({ ...admin, db }, id);
  });
}

export async function removeSetup(admin: Admin, integrationId: string): Promise<void> {
  const { id, setup, name } = await requireIntegration(admin.db, integrationId);
  if (!setup) throw new Refusal("not_found", `${name} is not set up.`);
  await audited(
    admin.db,
    { actor: admin.actor, action: "connect.provider_removed", detail: { provider: id } },
    async (db) => {
      await db.deleteFrom("connect_providers").where("id", "=", id).execute();
      await disconnectAll({ ...admin, db }, id);
    },
  );
}

async function disconnectAll(admin: Admin, id: string): Promise<void> {
  await disconnectShared(admin, id);
  for (const key of [connectKey(id), pendingKey(id)]) await new TokenStore(admin).removeForAll(key);
  await admin.db.deleteFrom("connects").where("provider_id", "=", id).execute();
}

/** They keep their names and grants, and wait to be connected again. */
async function disconnectShared(admin: Admin, providerId: string): Promise<void> {
  const shared = await admin.db
    .selectFrom("shared_connects")
    .selectAll()
    .where("provider_id", "=", providerId)
    .execute();
  for (const { id, name } of shared) {
    await lapse(admin, { id, sharedName: name }, { id: providerId, name });
    await forgetConnect(admin, id, providerId);
  }
}

function checkSetup(id: string, setup: Setup): Setup {
  const builtIn = INTEGRATIONS.find((integration) => integration.id === id);
  const { service, endpoints } = setup;
  if (builtIn && service)
    throw invalidAt("service.name", `${builtIn.name} is built in. Give your service another name.`);
  if (!builtIn && !service)
    throw invalidAt("service", `No provider “${id}” is built in. Describe it under \`service\`.`);
  if (builtIn?.login) throw invalidAt("id", `${builtIn.name} needs no set-up. Each person enters their own server.`);
  if (service?.auth === "key") return { client_id: "", endpoints: {}, service };

  const names = builtIn ? Object.keys(builtIn.endpoints) : ["authorize", "token", "revoke"];
  const stray = Object.keys(endpoints).find((name) => !names.includes(name));
  if (stray !== undefined)
    throw invalidAt(`endpoints.${stray}`, `The addresses of this provider are: ${names.join(", ")}.`);
  if (builtIn) {
    const changed = Object.entries(endpoints).filter(([name, address]) => address !== builtIn.endpoints[name]);
    if (!setup.client_id && changed.length === 0) throw invalidAt("client_id", "Enter the client id.");
    return { ...setup, endpoints: Object.fromEntries(changed) };
  }
  const lacking = ["authorize", "token"].find((name) => !endpoints[name]);
  if (lacking) throw invalidAt(`endpoints.${lacking}`, `OAuth needs the ${lacking} address.`);
  if (!setup.client_id) throw invalidAt("client_id", "Enter the client id.");
  return setup;
}

function addressesOf({ endpoints, service }: Setup): string[] {
  return [...Object.values(endpoints), ...(service?.hosts ?? [])];
}
