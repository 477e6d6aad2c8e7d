import { type Service, type Setup, setupSchema } from "../../../shared/connects/provider.ts";
import { github } from "../../integrations/github/index.ts";
import { google } from "../../integrations/google/index.ts";
import { slack } from "../../integrations/slack/index.ts";
import { LOST, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { type Client, type Provider, troubleOfStatus } from "../../tools/integration.ts";

export const BUILT_IN_PROVIDERS: readonly Provider[] = [google, slack, github];

export interface KnownProvider extends Provider {
  /** Undefined until an admin saves something. */
  setup: Setup | undefined;
  /** Its client secret was not restored from a backup. */
  secretLost: boolean;
}

/** The built-in providers with what an admin entered for them, then the admin's own services. */
export async function loadProviders(db: Db): Promise<KnownProvider[]> {
  const rows = await db.selectFrom("connect_providers").selectAll().orderBy("id").execute();
  const setups = new Map(rows.map(({ id, setup }) => [id, setupSchema.parse(setup)]));
  const providers = [
    ...BUILT_IN_PROVIDERS.map((provider) => {
      const setup = setups.get(provider.id);
      return { ...provider, endpoints: { ...provider.endpoints, ...setup?.endpoints }, setup };
    }),
    ...[...setups].flatMap(([id, setup]) =>
      setup.service ? { ...serviceProvider(id, setup, setup.service), setup } : [],
    ),
  ];
  const lost = rows.filter(({ sealed_secret }) => sealed_secret === LOST).map(({ id }) => id);
  return providers.map((provider) => ({ ...provider, secretLost: lost.includes(provider.id) }));
}

export async function requireProvider(db: Db, id: string): Promise<KnownProvider> {
  const provider = (await loadProviders(db)).find((known) => known.id === id);
  if (!provider) throw new Refusal("not_found", "This server has no such provider of connects.");
  return provider;
}

export async function loadClient({ db, secrets }: { db: Db; secrets: Secrets }, id: string): Promise<Client> {
  const row = await db.selectFrom("connect_providers").selectAll().where("id", "=", id).executeTakeFirst();
  return {
    id: row ? setupSchema.parse(row.setup).client_id : "",
    secret: row?.sealed_secret ? secrets.decrypt(row.sealed_secret) : "",
  };
}

function serviceProvider(id: string, { endpoints }: Setup, service: Service): Provider {
  const { name, hosts, auth, scopes } = service;
  const description = `Requests to ${hosts.map((origin) => new URL(origin).host).join(", ")}`;
  return {
    id,
    name,
    description,
    endpoints,
    service,
    ...(auth === "oauth"
      ? { oauth: { scopeParameter: "scope", scopeSeparator: " ", baseScopes: scopes, parameters: {} } }
      : {
          key: {
            label: "API key",
            hint: `Your own key for ${name}. It is sent only with ${description.replace("R", "r")}.`,
          },
        }),
    permissions: [
      { id: "read", label: "Read what you can read there", effect: "read", scopes: [], tools: [] },
      { id: "write", label: "Change what you can change there", effect: "write", scopes: [], tools: [] },
    ],
    trouble: ({ status }) => troubleOfStatus(status, ""),
    revocation: endpoints.revoke
      ? ({ access, refresh }, client) => ({
          method: "POST",
          to: new URL(endpoints.revoke ?? ""),
          form: { token: refresh ?? access, client_id: client.id, client_secret: client.secret || undefined },
        })
      : undefined,
  };
}
