import { sql } from "kysely";
import { visitorDollars } from "../../../shared/limits.ts";
import { type RunRow, runsView } from "../../kernel/index.ts";
import { type Db, inTransaction } from "../../platform/db/index.ts";
import { RateLimited, Refusal } from "../../platform/rpc/index.ts";
import { type Allowance, rootApp } from "../budgets/index.ts";
import type { OpenLink } from "./open-link.ts";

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

type Meter = keyof typeof RESETS;

/** Returns the new count. The row stays locked until the commit, so processes take turns. */
async function addToMeter(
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

/** A file is uploaded, previewed, perhaps corrected, and read again for the run. */
const READS_FOR_A_RUN = 10;
const BYTES_A_DAY = 1024 ** 3;
const VISITOR_BYTES_A_DAY = BYTES_A_DAY / 4;
/** A budget is never passed, so it is hardly ever reached. With this much spent, a new run would only fail. */
export const AS_GOOD_AS_SPENT = 0.99;

const BUSY = "This form is busy. Try again in a minute.";
const SPENT = "This form has reached its limit for today. Try again after midnight UTC.";
const SHARE_SPENT = "You have used this form as much as one visitor may today. Try again after midnight UTC.";

function limitOf(link: OpenLink, meter: Meter): { most: number; message: string } {
  return {
    runs_a_minute: { most: link.runs_per_minute, message: BUSY },
    reads_a_minute: { most: link.runs_per_minute * READS_FOR_A_RUN, message: BUSY },
    runs_a_day: { most: link.runs_per_day, message: SPENT },
    dollars_a_day: { most: link.cost_per_day_usd, message: SPENT },
    bytes_a_day: { most: BYTES_A_DAY, message: SPENT },
  }[meter];
}

/** How much of a day's count one visitor may take. */
function shareOf(link: OpenLink, meter: Meter): number | undefined {
  if (meter === "runs_a_day") return link.runs_per_visitor;
  if (meter === "dollars_a_day") return visitorDollars(link);
  return meter === "bytes_a_day" ? VISITOR_BYTES_A_DAY : undefined;
}

export function overLimit(message: string): Refusal {
  if (message === BUSY) return new Refusal("rate_limited", message);
  return new RateLimited(message, new Date().setUTCHours(24, 0, 0, 0) - Date.now());
}

/** Counts `amount`, or refuses and counts nothing. */
export function spend(db: Db, link: OpenLink, meter: Meter, amount: number = 1): Promise<void> {
  const { most, message } = limitOf(link, meter);
  return inTransaction(db, async (trx) => {
    if ((await addToMeter(trx, link.app_id, meter, amount)) > most) throw overLimit(message);
    const share = shareOf(link, meter);
    if (share !== undefined && (await addToMeter(trx, link.app_id, meter, amount, link.visitor)) > share) {
      throw overLimit(SHARE_SPENT);
    }
  });
}

/** Why the link takes no more runs from this visitor today, or null while it does. */
export async function whySpent(db: Db, link: OpenLink): Promise<string | null> {
  for (const meter of ["runs_a_day", "dollars_a_day"] as const) {
    const full = meter === "dollars_a_day" ? AS_GOOD_AS_SPENT : 1;
    const { most, message } = limitOf(link, meter);
    if ((await readMeter(db, link.app_id, meter)) >= most * full) return message;
    if ((await readMeter(db, link.app_id, meter, link.visitor)) >= (shareOf(link, meter) ?? most) * full)
      return SHARE_SPENT;
  }
  return null;
}

/** The daily budgets of the link, and of the visitor, that a run counts towards. */
export async function linkAllowances(db: Db, run: RunRow): Promise<Allowance[]> {
  const visit = await visitOf(db, run);
  if (!visit) return [];
  const { app, visitor } = visit;
  const link = await db.selectFrom("public_links").selectAll().where("app_id", "=", app).executeTakeFirst();
  if (!link) return [];
  const remedy = "The App’s owner can raise it in the App’s Settings.";
  return [
    {
      account: `link ${app}`,
      holder: "Today, this App’s public link",
      remedy,
      limit: link.cost_per_day_usd,
      spent: await readMeter(db, app, "dollars_a_day"),
    },
    {
      account: `visitor ${app} ${visitor}`,
      holder: "Today, this visitor of the public link",
      remedy,
      limit: visitorDollars(link),
      spent: await readMeter(db, app, "dollars_a_day", visitor),
    },
  ];
}

export async function countDollars(trx: Db, run: RunRow, cost: number): Promise<void> {
  const visit = await visitOf(trx, run);
  if (!visit) return;
  await addToMeter(trx, visit.app, "dollars_a_day", cost);
  await addToMeter(trx, visit.app, "dollars_a_day", cost, visit.visitor);
}

/**
 * The link and the visitor that a run's cost counts towards, through its parents and the runs that it repeats. Once
 * the visitor is forgotten, their first run stands for them. A check of a visitor's example is the owner's own cost.
 */
async function visitOf(db: Db, run: RunRow): Promise<{ app: string; visitor: string } | undefined> {
  if (!run.is_public) return undefined;
  const { rows } = await sql<Pick<RunRow, "trigger"> & { visitor: string }>`
    with recursive chain as (
      select id, prior_run_id, trigger from ${runsView} where id = ${run.root_run_id}
      union all
      select runs.id, runs.prior_run_id, runs.trigger from ${runsView} join chain on runs.id = chain.prior_run_id
    )
    select trigger, coalesce(visitor, chain.id) as visitor
    from chain left join visits on run_id = chain.id where prior_run_id is null
  `.execute(db);
  const [first] = rows;
  return first && first.trigger !== "check" ? { app: rootApp(run), visitor: first.visitor } : undefined;
}
