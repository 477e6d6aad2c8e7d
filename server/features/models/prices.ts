import type { OwnPrice, Price } from "../../../shared/models/price.ts";
import type { Endpoint } from "../../agent/models/client.ts";
import { findKnownModel } from "../../agent/models/known-models.ts";
import type { Db } from "../../platform/db/index.ts";
import type { PriceRow } from "./tables.ts";

type Address = Pick<Endpoint, "baseUrl">;

/** An admin's own price, or else the list price at that address. */
export async function findPrice(db: Db, { baseUrl }: Address, model: string): Promise<Price | null> {
  return (await findOwnPrice(db, model)) ?? (await findKnownModel(baseUrl, model))?.price ?? null;
}

export async function findOwnPrice(db: Db, model: string): Promise<OwnPrice | undefined> {
  const row = await db.selectFrom("model_prices").selectAll().where("model", "=", model).executeTakeFirst();
  return row && fromRow(row);
}

/** In tokens, as its seller publishes it. It is unknown at any other address, where a server may be set to less. */
export async function knownContextWindow({ baseUrl }: Address, model: string): Promise<number | undefined> {
  return (await findKnownModel(baseUrl, model))?.contextWindow;
}

export async function listPrices(db: Db): Promise<OwnPrice[]> {
  return (await db.selectFrom("model_prices").selectAll().orderBy("model").execute()).map(fromRow);
}

export async function setPrice(db: Db, price: OwnPrice): Promise<OwnPrice> {
  const row = { ...price, cached_input_usd: price.cached_input_usd ?? null };
  await db
    .insertInto("model_prices")
    .values(row)
    .onConflict((conflict) => conflict.column("model").doUpdateSet(row))
    .execute();
  return price;
}

export async function removePrice(db: Db, model: string): Promise<void> {
  await db.deleteFrom("model_prices").where("model", "=", model).execute();
}

function fromRow({ cached_input_usd, ...price }: PriceRow): OwnPrice {
  return cached_input_usd === null ? price : { ...price, cached_input_usd };
}
