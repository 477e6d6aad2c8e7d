import type { OwnPrice } from "../../../shared/models/price.ts";
import type { Db } from "../../platform/db/index.ts";
import type { PriceRow } from "./tables.ts";

export async function findOwnPrice(db: Db, model: string): Promise<OwnPrice | undefined> {
  const row = await db.selectFrom("model_prices").selectAll().where("model", "=", model).executeTakeFirst();
  return row && priceIn(row);
}

export async function listPrices(db: Db): Promise<OwnPrice[]> {
  return (await db.selectFrom("model_prices").selectAll().orderBy("model").execute()).map(priceIn);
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

export function priceIn({ model, input_usd, cached_input_usd, output_usd }: PriceRow): OwnPrice {
  return { model, input_usd, output_usd, ...(cached_input_usd !== null && { cached_input_usd }) };
}
