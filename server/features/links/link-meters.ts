import { sql } from "kysely";
import { runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";

const A_MINUTE_ON = sql<Date>`now() + interval '1 minute'`;
const MIDNIGHT_UTC = sql<Date>`date_trunc('day', now(), 'UTC') + interval '24 hours'`;

/** What the use of an App's public link is counted in, and when a count that begins now starts again. */
const RESETS = {
  runs_a_minute: A_MINUTE_ON,
  reads_a_minute: A_MINUTE_ON,
  runs_a_day: MIDNIGHT_UTC,
  dollars_a_day: MIDNIGHT_UTC,
  bytes_a_day: MIDNIGHT_UTC,
};

const EVERYONE = "";

export type Meter = keyof typeof RESETS;

/** Returns the new count. The row stays locked until the commit, so processes take turns. */
export async function addToMeter(
  db: Db,
  app_id: string,
  meter: Meter,
  amount: number,
  visitor: string = EVERYONE,
): Promise<number> {
  const isCurrent = sql`link_meters.resets_at > now()`;
  const { used } = await db
    .insertInto("link_meters")
    .values({ app_id, meter, visitor, used: amount, resets_at: RESETS[meter] })
    .onConflict((conflict) =>
      conflict.columns(["app_id", "meter", "visitor"]).doUpdateSet({
        used: sql`excluded.used + case when ${isCurrent} then link_meters.used else 0 end`,
        resets_at: sql`case when ${isCurrent} then link_meters.resets_at else excluded.resets_at end`,
      }),
    )
    .returning("used")
    .executeTakeFirstOrThrow();
  return Number(used);
}

export async function readMeter(db: Db, app_id: string, meter: Meter, visitor: string = EVERYONE): Promise<number> {
  const row = await db
    .selectFrom("link_meters")
    .select("used")
    .where((eb) => eb.and({ app_id, meter, visitor }))
    .where("resets_at", ">", sql<Date>`now()`)
    .executeTakeFirst();
  return Number(row?.used ?? 0);
}

export async function pruneMeters(db: Db): Promise<void> {
  await sql`
    update visits set visitor = null from ${runsView}
    where visitor is not null and runs.id = run_id and runs.created_at < date_trunc('day', now(), 'UTC')
  `.execute(db);
  await db.deleteFrom("link_meters").where("resets_at", "<", sql<Date>`now() - interval '1 hour'`).execute();
}
