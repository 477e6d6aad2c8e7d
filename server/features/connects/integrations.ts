import { type Service, type Setup, setupSchema } from "../../../shared/connects/integration.ts";
import { github } from "../../integrations/github/index.ts";
import { google } from "../../integrations/google/index.ts";
import { imap } from "../../integrations/imap/index.ts";
import { slack } from "../../integrations/slack/index.ts";
import { LOST, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { type Client, type Integration, troubleOfStatus } from "../../tools/index.ts";

// biome-ignore format: one integration a line
export const INTEGRATIONS: readonly Integration[] = [
  google,
  slack,
  github,
  imap,
];

export interface KnownIntegration extends Integration {
  /** Undefined until an admin saves something. */
  setup: Setup | undefined;
  /** Its client secret was not restored from a backup. */
  secretLost: boolean;
}

/** The built-in integrations with what an admin entered for them, then the admin's own services. */
export async function loadIntegrations(db: Db): Promise<KnownIntegration[]> {
  const rows = await db.selectFrom("connect_providers").selectAll().orderBy("id").execute();
  const setups = new Map(rows.map(({ id, setup }) => [id, setupSchema.parse(setup)]));
  const integrations = [
    // An admin's service keeps its id when a later release builds in one of that name.
    ...INTEGRATIONS.filter(({ id }) => !setups.get(id)?.service).map((integration) => {
      const setup = setups.get(integration.id);
      return { ...integration, endpoints: { ...integration.endpoints, ...setup?.endpoints }, setup };
    }),
    ...[...setups].flatMap(([id, setup]) =>
      setup.service ? { ...serviceIntegration(id, setup, setup.service), setup } : [],
    ),
  ];
  const lost = rows.filter(({ sealed_secret }) => sealed_secret === LOST).map(({ id }) => id);
  return integrations.map((integration) => ({ ...integration, secretLost: lost.includes(integration.id) }));
}

export async function requireIntegration(db: Db, id: string): Promise<KnownIntegration> {
  const integration = (await loadIntegrations(db)).find((known) => known.id === id);
  if (!integration) throw new Refusal("not_found", "This server has no such provider of connects.");
  return integration;
}

export async function loadClient({ db, secrets }: { db: Db; secrets: Secrets }, id: string): Promise<Client> {
  const row = await db.selectFrom("connect_providers").selectAll().where("id", "=", id).executeTakeFirst();
  return {
    id: row ? setupSchema.parse(row.setup).client_id : "",
    secret: row?.sealed_secret ? secrets.decrypt(row.sealed_secret) : "",
  };
}

function serviceIntegration(id: string, { endpoints }: Setup, service: Service): Integration {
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
