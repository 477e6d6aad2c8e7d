import { type Selectable, sql } from "kysely";
import { deriveId } from "../../../shared/app/ids.ts";
import { ENVIRONMENT_ID } from "../../../shared/app/model-choice.ts";
import type { OwnPrice } from "../../../shared/models/price.ts";
import {
  type Abilities,
  abilitiesSchema,
  type Connection,
  OPENAI_BASE_URL,
  type Provider,
  type ProviderInput,
} from "../../../shared/models/provider.ts";
import type { Endpoint, FindingsRecord } from "../../agent/index.ts";
import { LOST } from "../../platform/config/index.ts";
import { type Database, type Db, inTransaction } from "../../platform/db/index.ts";
import { Refusal, type Services } from "../../platform/rpc/index.ts";
import type { PriceRow } from "./tables.ts";

export type ModelServices = Pick<Services, "db" | "secrets" | "settings">;

export interface KeyedProvider extends Endpoint {
  id: string;
  model: string | null;
  /** These two are of the model that was asked about, or else of the provider's own. */
  ownPrice: OwnPrice | undefined;
  findings: unknown;
}

type ProviderRow = Selectable<Database["model_providers"]> & { findings: unknown } & (
    | (Omit<PriceRow, "model"> & { priced: string })
    | { priced: null }
  );

/**
 * The default comes first: the one that an admin chose, else the environment's, else the oldest. Every agent stage
 * asks this, so all that it needs comes in one statement.
 */
export async function loadProviders(
  { db, secrets, settings }: ModelServices,
  asked?: string,
): Promise<KeyedProvider[]> {
  const { apiKey, baseUrl, model = null } = settings.openai;
  const [name, url, protocol] = baseUrl
    ? ["The model server", baseUrl.replace(/\/+$/, ""), "chat"]
    : ["OpenAI", OPENAI_BASE_URL, "responses"];
  const { rows } = await sql<ProviderRow>`
    select provider.*, price.model as priced, input_usd, cached_input_usd, output_usd, findings
    from (
      select id, name, base_url, protocol, sealed_key, model, chosen_at, created_at from model_providers
      union all
      select ${ENVIRONMENT_ID}, ${name}, ${url}, ${protocol}, null, ${model}, null, null
      where ${Boolean(baseUrl || apiKey)}
    ) provider
    left join model_prices price on price.model = coalesce(${asked ?? null}, provider.model)
    left join model_abilities known on (known.base_url, known.protocol, known.model)
      = (provider.base_url, provider.protocol, coalesce(${asked ?? null}, provider.model))
    order by chosen_at desc nulls last, (created_at is null) = bool_or(chosen_at is not null) over (), created_at
  `.execute(db);
  return rows.map((row) => ({
    id: row.id,
    name: row.name,
    baseUrl: row.base_url,
    protocol: row.protocol,
    apiKey: row.id === ENVIRONMENT_ID ? (apiKey?.trim() ?? null) : row.sealed_key && secrets.decrypt(row.sealed_key),
    model: row.model,
    ownPrice: row.priced === null ? undefined : priceIn({ ...row, model: row.priced }),
    findings: row.findings,
  }));
}

export async function listProviders(services: ModelServices): Promise<Provider[]> {
  const providers = await loadProviders(services);
  const abilities = await Promise.all(providers.map((provider) => knownAbilities(services.db, provider)));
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

/** With no model named, those of the server's only model that has been tried. */
async function knownAbilities(db: Db, provider: KeyedProvider): Promise<Partial<Abilities> | null> {
  const [only, ...others] = await loadFindings(db, provider, provider.model ?? undefined);
  const abilities = abilitiesSchema.partial().parse(only ?? {});
  return others.length === 0 && Object.keys(abilities).length > 0 ? abilities : null;
}

export async function loadFindings(db: Db, { baseUrl, protocol }: Endpoint, model?: string): Promise<unknown[]> {
  const rows = await db
    .selectFrom("model_abilities")
    .select("findings")
    .where((eb) => eb.and({ base_url: baseUrl, protocol, model }))
    .execute();
  return rows.map(({ findings }) => findings);
}

export function findingsRecord(db: Db, endpoint: Endpoint, model: string, stored: unknown): FindingsRecord {
  return {
    stored,
    async add(found): Promise<void> {
      await db
        .insertInto("model_abilities")
        .values({ base_url: endpoint.baseUrl, protocol: endpoint.protocol, model, findings: JSON.stringify(found) })
        .onConflict((conflict) =>
          conflict
            .columns(["base_url", "protocol", "model"])
            .doUpdateSet({ findings: sql`model_abilities.findings || excluded.findings` }),
        )
        .execute();
    },
  };
}

export function priceIn({ model, input_usd, cached_input_usd, output_usd }: PriceRow): OwnPrice {
  return { model, input_usd, output_usd, ...(cached_input_usd !== null && { cached_input_usd }) };
}
