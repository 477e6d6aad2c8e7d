import { sql } from "kysely";
import type { Setup, SetupInput, SetupView } from "../../../shared/connects/integration.ts";
import { sameJson } from "../../../shared/json.ts";
import { LOST } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { TokenStore } from "../../tools/index.ts";
import { audited } from "../audit/index.ts";
import { pendingKey } from "./authorization.ts";
import { connectKey } from "./credential.ts";
import { INTEGRATIONS, loadClient, loadIntegrations, requireIntegration } from "./integrations.ts";
import type { Person } from "./own-connects.ts";

export async function listSetups(db: Db): Promise<SetupView[]> {
  const withSecret = await db.selectFrom("connect_providers").select("id").where("sealed_secret", "<>", LOST).execute();
  const connects = await db.selectFrom("connects").select("provider_id").execute();
  return (await loadIntegrations(db)).map(
    ({ id, name, setup, endpoints, guide, service, oauth, key, permissions, secretLost }) => ({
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
      people: connects.filter(({ provider_id }) => provider_id === id).length,
    }),
  );
}

/** No token and no client secret is ever sent to an address other than the one that it was given for. */
export function saveSetup(admin: Person, { id, client_secret, ...entered }: SetupInput): Promise<void> {
  const setup = checkSetup(id, entered);
  const detail = { provider: id, hosts: [...new Set(addressesOf(setup).map((address) => new URL(address).host))] };
  return audited(admin.db, { actor: admin.actor, action: "connect.provider_saved", detail }, async (db) => {
    await sql`lock table connect_providers in exclusive mode`.execute(db);
    const before = (await loadIntegrations(db)).find((integration) => integration.id === id)?.setup ?? {
      client_id: "",
      endpoints: {},
    };
    const places = ({ endpoints, service }: Setup): unknown => [endpoints, service?.hosts ?? [], service?.auth ?? null];
    const hasMoved = !sameJson(places(before), places(setup));
    const kept =
      hasMoved || before.client_id !== setup.client_id ? "" : (await loadClient({ ...admin, db }, id)).secret;
    const secret = client_secret ?? kept;
    if (setup.client_id && !secret && !setup.service) {
      throw refusal(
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
  });
}

export async function removeSetup(admin: Person, integrationId: string): Promise<void> {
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

async function disconnectAll(admin: Person, id: string): Promise<void> {
  for (const key of [connectKey(id), pendingKey(id)]) await new TokenStore(admin).removeForAll(key);
  await admin.db.deleteFrom("connects").where("provider_id", "=", id).execute();
}

function checkSetup(id: string, setup: Setup): Setup {
  const builtIn = INTEGRATIONS.find((integration) => integration.id === id);
  const { service, endpoints } = setup;
  if (builtIn && service) throw refusal("service.name", `${builtIn.name} is built in. Give your service another name.`);
  if (!builtIn && !service) throw refusal("service", `No provider “${id}” is built in. Describe it under \`service\`.`);
  if (service?.auth === "key") return { client_id: "", endpoints: {}, service };

  const names = builtIn ? Object.keys(builtIn.endpoints) : ["authorize", "token", "revoke"];
  const stray = Object.keys(endpoints).find((name) => !names.includes(name));
  if (stray !== undefined)
    throw refusal(`endpoints.${stray}`, `The addresses of this provider are: ${names.join(", ")}.`);
  if (builtIn) {
    const changed = Object.entries(endpoints).filter(([name, address]) => address !== builtIn.endpoints[name]);
    if (!setup.client_id && changed.length === 0) throw refusal("client_id", "Enter the client id.");
    return { ...setup, endpoints: Object.fromEntries(changed) };
  }
  const lacking = ["authorize", "token"].find((name) => !endpoints[name]);
  if (lacking) throw refusal(`endpoints.${lacking}`, `OAuth needs the ${lacking} address.`);
  if (!setup.client_id) throw refusal("client_id", "Enter the client id.");
  return setup;
}

function addressesOf({ endpoints, service }: Setup): string[] {
  return [...Object.values(endpoints), ...(service?.hosts ?? [])];
}

function refusal(path: string, message: string): Refusal {
  return new Refusal("invalid", message, [{ path, message }]);
}
