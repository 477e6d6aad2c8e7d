import { z } from "zod";
import { type IntegrationView, secretSchema } from "../../../shared/connects/integration.ts";
import { loginInputSchema, type Server } from "../../../shared/connects/login.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import type { LostKey } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, type Context, invalidAt, Refusal } from "../../platform/rpc/index.ts";
import {
  ConnectFault,
  dropSecretsOf,
  forgetSecretsOutside,
  type Integration,
  IntegrationApi,
  lostSlots,
  permissionsWithin,
  TokenStore,
} from "../../tools/index.ts";
import type { Removal } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { connectKey, lostConnects, type Tokens, tokensSchema } from "./credential.ts";
import { loadClient, loadIntegrations, requireIntegration } from "./integrations.ts";
import type { Holder } from "./lapse.ts";

/** Every service, with one person's connect. A public link's run is nobody's. */
export async function providerViews(db: Db, userId: string | null): Promise<IntegrationView[]> {
  const rows =
    userId === null ? [] : await db.selectFrom("connects").selectAll().where("user_id", "=", userId).execute();
  const lost = userId !== null && rows.some(({ lapsed }) => lapsed) ? await lostConnects(db, userId) : [];
  return (await loadIntegrations(db)).map((integration) => {
    const { id, name, description, oauth, setup, key, permissions } = integration;
    const row = rows.find(({ provider_id }) => provider_id === id);
    return {
      id,
      name,
      description,
      can_authorize: Boolean(oauth && setup?.client_id && !integration.secretLost),
      secret_lost: integration.secretLost,
      key: key ?? null,
      login: integration.login?.form ?? null,
      mailbox: integration.mailbox ? { permission: integration.mailbox.permission } : null,
      permissions: permissions.map((permission) => ({
        id: permission.id,
        label: permission.label,
        effect: permission.effect,
      })),
      connect: row
        ? {
            account: row.account,
            permissions: permissionsWithin(integration, row.scopes),
            pasted: row.scopes === null,
            lapsed: row.lapsed,
            lost: lost.includes(id),
            created_at: row.created_at.toISOString(),
          }
        : null,
    };
  });
}

export type Person = Pick<Context, "db" | "secrets"> & {
  actor: Actor;
  /** The shared connect that an admin acts on, in place of their own. */
  holder?: Holder;
};

const TIMEOUT_MS = 15_000;
const LOGIN_TIMEOUT_MS = 40_000;

/** For tokens that are not, or no longer, in the store. */
export function apiWith(
  integration: Integration,
  { access, refresh }: Tokens,
  ...otherSecrets: string[]
): IntegrationApi {
  const bearer = {
    secrets: [access, refresh ?? "", ...otherSecrets],
    token: async () => access,
    replace: (_: string, why: string) =>
      Promise.reject(new ConnectFault(`${integration.name} does not accept this token: ${why}`)),
  };
  return new IntegrationApi(integration, bearer, AbortSignal.timeout(TIMEOUT_MS));
}

export function keepConnect(
  { db, secrets, actor, holder = { id: actor.id } }: Person,
  integration: Integration,
  tokens: Tokens,
  facts: { account: string | null; scopes: string[] | null },
): Promise<void> {
  const detail = {
    provider: integration.id,
    ...(holder.sharedName && { shared_connect: holder.sharedName, account: facts.account }),
    host: tokens.server?.host,
    permissions: facts.scopes || tokens.server ? permissionsWithin(integration, facts.scopes) : "a pasted key",
  };
  return audited(db, { actor, action: "connect.authorized", detail }, async (trx) => {
    if (holder.sharedName) await holdShared(trx, holder.id);
    await new TokenStore({ db: trx, secrets }).write({ userId: holder.id, key: connectKey(integration.id) }, tokens);
    const row = { ...facts, lapsed: false, created_at: new Date() };
    await trx
      .insertInto("connects")
      .values({ user_id: holder.id, provider_id: integration.id, ...row })
      .onConflict((conflict) => conflict.columns(["user_id", "provider_id"]).doUpdateSet(row))
      .execute();
  });
}

export function noSuchShared(): Refusal {
  return new Refusal("not_found", "There is no such shared connect.");
}

/** Orders the changes to a shared connect and to its grants, and refuses one that has been deleted. */
export function holdShared(trx: Db, id: string): Promise<{ name: string }> {
  return trx
    .selectFrom("shared_connects")
    .select("name")
    .where("id", "=", id)
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow(noSuchShared);
}

/** A key, or else a login. Which of them is needed depends on the service. */
export const enteredSchema = loginInputSchema.partial().extend({ key: secretSchema.optional() });
type Entered = z.output<typeof enteredSchema>;

type Entrant = Person & Pick<Context, "settings" | "http">;

/** What is entered is tried first where the service has a way, so that a slip shows here and not in a run. */
export async function connectWith(person: Entrant, integrationId: string, entered: Entered): Promise<void> {
  const integration = await requireIntegration(person.db, integrationId);
  if (!integration.login) return pasteKey(person, integration, entered.key);
  const parsed = loginInputSchema.safeParse(entered);
  if (!parsed.success) {
    const issues = parsed.error.issues.map(({ path, message }) => ({ path: path.join("."), message }));
    throw new Refusal("invalid", `${integration.name} takes a host, a username and a password.`, issues);
  }
  const { password, port, ...rest } = parsed.data;
  const server = { ...rest, port: port ?? integration.login.form.ports[rest.security] };
  const signal = AbortSignal.any([person.http.signal, AbortSignal.timeout(LOGIN_TIMEOUT_MS)]);
  await integration.login
    .verify({ ...server, password }, { allowHosts: person.settings.allowHosts, signal })
    .catch((error: unknown) => {
      if (!(error instanceof ConnectFault)) throw error;
      throw invalidAt(error.traits.unauthorized ? "password" : "host", error.message);
    });
  const account = `${server.username} at ${server.host}`;
  await keepConnect(person, integration, { access: password, server }, { account, scopes: null });
}

export async function savedServer(person: Person, integrationId: string): Promise<Server | null> {
  const { id } = await requireIntegration(person.db, integrationId);
  const userId = (person.holder ?? person.actor).id;
  const tokens = await new TokenStore(person).read({ userId, key: connectKey(id) }, tokensSchema);
  return tokens?.server ?? null;
}

async function pasteKey(person: Person, integration: Integration, key: string | undefined): Promise<void> {
  if (!integration.key) throw new Refusal("invalid", `${integration.name} takes no pasted key. Authorize it instead.`);
  if (key === undefined) throw invalidAt("key", "This is required.");
  const tokens = { access: key };
  const account = await integration.account?.(apiWith(integration, tokens)).catch((error: unknown) => {
    if (!(error instanceof ConnectFault)) throw error;
    throw invalidAt("key", error.message);
  });
  await keepConnect(person, integration, tokens, { account: account ?? null, scopes: null });
}

/** Forgets the tokens whatever the service says. */
export async function revokeConnect(person: Person, integrationId: string): Promise<{ revoked_at_provider: boolean }> {
  const { db, secrets, actor } = person;
  const integration = await requireIntegration(db, integrationId);
  const event = { actor, action: "connect.revoked", detail: { provider: integration.id } } as const;
  const forgotten = await audited(db, event, async (trx) => {
    const gone = await forgetConnect({ db: trx, secrets }, actor.id, integration.id);
    if (!gone) throw new Refusal("not_found", `You have no ${integration.name} connect.`);
    return gone;
  });
  return { revoked_at_provider: await endAtProvider(person, integration, forgotten) };
}

interface Forgotten {
  tokens: Tokens | undefined;
  scopes: string[] | null;
}

/** Undefined where there was none. */
export async function forgetConnect(
  vault: Pick<Person, "db" | "secrets">,
  holderId: string,
  providerId: string,
): Promise<Forgotten | undefined> {
  let tokens: Tokens | undefined;
  await new TokenStore(vault).update(
    { userId: holderId, key: connectKey(providerId) },
    tokensSchema,
    async (current) => {
      tokens = current;
      return undefined;
    },
  );
  const row = await vault.db
    .deleteFrom("connects")
    .where((eb) => eb.and({ user_id: holderId, provider_id: providerId }))
    .returning("scopes")
    .executeTakeFirst();
  return row && { tokens, scopes: row.scopes };
}

/** A pasted key may have other uses, so it is left alive there. */
export async function endAtProvider(
  vault: Pick<Person, "db" | "secrets">,
  integration: Integration,
  { tokens, scopes }: Forgotten,
): Promise<boolean> {
  if (!tokens || scopes === null || !integration.revocation) return false;
  try {
    const client = await loadClient(vault, integration.id);
    await apiWith(integration, tokens, client.secret).ask(integration.revocation(tokens, client), z.unknown());
    return true;
  } catch (error) {
    if (error instanceof ConnectFault) return false;
    throw error;
  }
}

/** Forgets every token and consent of one person. */
export async function connectsOfMember({ db, member }: Removal): Promise<Dependent[]> {
  const held = (await providerViews(db, member.id)).filter(({ connect }) => connect);
  return held.map(({ name }) => ({ kind: "connect", name, fate: "ends", note: "A connect is one person’s own." }));
}

export async function dropConnects(db: Db, userId: string): Promise<void> {
  await dropSecretsOf(db, userId);
  for (const table of ["connects", "consents"] as const) {
    await db.deleteFrom(table).where("user_id", "=", userId).execute();
  }
}

const path = "/settings/connects";

export async function lapseConnects(db: Db): Promise<void> {
  await db.updateTable("connects").set({ lapsed: true }).execute();
  // A run asks for a sign-in to an MCP server when it finds none.
  await forgetSecretsOutside(db, connectKey(""));
}

export async function lostConnectKeys(db: Db): Promise<LostKey[]> {
  const lost = await lostSlots(db);
  const connects = await db.selectFrom("connects").select(["user_id", "provider_id"]).execute();
  const shared = await db.selectFrom("shared_connects").select(["id", "name"]).execute();
  return (await loadIntegrations(db)).flatMap(({ id, name, secretLost }) => [
    ...(secretLost ? [{ kind: "provider" as const, name: `The client secret for ${name}`, path }] : []),
    ...connects
      .filter(({ provider_id }) => provider_id === id)
      .filter(({ user_id }) => lost.some(({ userId, key }) => userId === user_id && key === connectKey(id)))
      .map(({ user_id }): LostKey => {
        const sharedName = shared.find((each) => each.id === user_id)?.name;
        return sharedName
          ? { kind: "connect", name: `The shared connect “${sharedName}”`, path }
          : { kind: "connect", name: `The connect to ${name}`, path, user_id };
      }),
  ]);
}
