import { sql } from "kysely";
import { deriveId } from "../../../shared/app/derive-id.ts";
import { type Connection, ENVIRONMENT_ID, OPENAI_BASE_URL, type Provider, type ProviderInput } from "../../../shared/models/provider.ts";
import type { Endpoint } from "../../agent/models/client.ts";
import { knownAbilities } from "../../agent/models/model-abilities.ts";
import { LOST } from "../../platform/config/index.ts";
import { type Db, inTransaction } from "../../platform/db/index.ts";
import { type Services, Refusal } from "../../platform/rpc/index.ts";

export type ModelServices = Pick<Services, "db" | "secrets" | "settings">;

export interface KeyedProvider extends Endpoint {
  id: string;
  model: string | null;
}

/** The default comes first: the one that an admin chose, else the environment's, else the oldest. */
export async function loadProviders({ db, secrets, settings }: ModelServices): Promise<KeyedProvider[]> {
  const rows = await db
    .selectFrom("model_providers")
    .selectAll()
    .orderBy("chosen_at", (order) => order.desc().nullsLast())
    .orderBy("created_at")
    .execute();
  const saved = rows.map(({ id, name, base_url, protocol, sealed_key, model }) => {
    return { id, name, baseUrl: base_url, protocol, apiKey: sealed_key && secrets.decrypt(sealed_key), model };
  });
  const fromEnvironment = environmentProviders(settings.openai);
  return rows[0]?.chosen_at ? [...saved, ...fromEnvironment] : [...fromEnvironment, ...saved];
}

function environmentProviders({ apiKey, baseUrl, model }: Services["settings"]["openai"]): KeyedProvider[] {
  const common = { id: ENVIRONMENT_ID, apiKey: apiKey?.trim() ?? null, model: model ?? null };
  if (baseUrl) return [{ ...common, name: "The model server", baseUrl: baseUrl.replace(/\/+$/, ""), protocol: "chat" }];
  return apiKey ? [{ ...common, name: "OpenAI", baseUrl: OPENAI_BASE_URL, protocol: "responses" }] : [];
}

export async function listProviders(services: ModelServices): Promise<Provider[]> {
  const providers = await loadProviders(services);
  const abilities = await Promise.all(
    providers.map((provider) => knownAbilities(services.db, provider, provider.model)),
  );
  return providers.map(({ id, name, baseUrl, protocol, apiKey, model }, index) => ({
    id,
    name,
    base_url: baseUrl,
    protocol,
    has_key: Boolean(apiKey),
    key_lost: apiKey === LOST,
    model,
    abilities: abilities[index] ?? null,
    is_default: index === 0,
    from_environment: id === ENVIRONMENT_ID,
  }));
}

/** A saved key is only ever sent to the address that it was entered for. */
export function keyFor({ id, base_url, api_key }: Connection, providers: KeyedProvider[]): string | null {
  if (api_key !== undefined) return api_key;
  return providers.find((saved) => saved.id === id && saved.baseUrl === base_url)?.apiKey ?? null;
}

export function saveProvider(services: ModelServices, input: ProviderInput): Promise<{ id: string }> {
  return inTransaction(services.db, async (db) => {
    await sql`lock table model_providers in exclusive mode`.execute(db);
    const providers = await loadProviders({ ...services, db });
    const { id, name, base_url, protocol, model } = input;
    if (providers.some((other) => other.id !== id && other.id !== ENVIRONMENT_ID && other.name === name)) {
      const message = `There is already a provider called “${name}”. Choose another name.`;
      throw new Refusal("conflict", message, [{ path: "name", message }]);
    }
    const key = keyFor(input, providers);
    const row = { name, base_url, protocol, model, sealed_key: key && services.secrets.encrypt(key) };
    if (id !== undefined) {
      return db
        .updateTable("model_providers")
        .set(row)
        .where("id", "=", id)
        .returning("id")
        .executeTakeFirstOrThrow(noSuchProvider);
    }
    const taken = [ENVIRONMENT_ID, ...providers.map((provider) => provider.id)];
    const values = { ...row, id: deriveId(name, taken, "provider") };
    return db.insertInto("model_providers").values(values).returning("id").executeTakeFirstOrThrow();
  });
}

export async function chooseDefault(db: Db, id: string): Promise<void> {
  const update = db.updateTable("model_providers");
  if (id === ENVIRONMENT_ID) await update.set({ chosen_at: null }).execute();
  else
    await update
      .set({ chosen_at: sql`now()` })
      .where("id", "=", id)
      .returning("id")
      .executeTakeFirstOrThrow(noSuchProvider);
}

export async function removeProvider(db: Db, id: string): Promise<void> {
  await db.deleteFrom("model_providers").where("id", "=", id).returning("id").executeTakeFirstOrThrow(noSuchProvider);
}

function noSuchProvider(): Refusal {
  return new Refusal("not_found", "No such provider is saved here. One from environment variables is changed there.");
}

/** Why nothing may be sent to it, if its key was lost. */
export function lostKeyOf({ name, apiKey }: Endpoint): string | undefined {
  if (apiKey !== LOST) return undefined;
  return `The key of ${name} was not restored from the backup. An admin can enter it again in Settings → Models.`;
}
