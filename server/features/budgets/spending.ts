import { sql } from "kysely";
import type { Usage } from "../../../shared/run/usage.ts";
import { chargeStage, findRun, type RunRow, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { isAppAccount } from "../accounts/index.ts";
import type { Allowance } from "./budgets.ts";
import type { Payer, SpendingScope } from "./tables.ts";

/** One running total that spending adds to, and the subject whose budget limits it. */
export interface Account {
  scope: SpendingScope;
  subject_id: string;
  month: string;
  budgeted: string;
}

export function currentMonth(): string {
  return new Date().toISOString().slice(0, 7);
}

export function rootApp({ app_lineage, app_id }: RunRow): string {
  return app_lineage[0] ?? app_id;
}

/** A child run spends from its root's budget, and from that of every App above it. */
export function accountsOf(run: RunRow): Account[] {
  const { root_run_id, app_lineage, runner_id, automation_id } = run;
  const month = currentMonth();
  return [
    { scope: "run", subject_id: root_run_id, month: "", budgeted: rootApp(run) },
    ...app_lineage.toSorted().map((id): Account => ({ scope: "app", subject_id: id, month, budgeted: id })),
    // What an App spends by itself is held to the App's budget, and to no person's.
    ...(isAppAccount(runner_id) ? [] : [personAccount(runner_id)]),
    ...(automation_id
      ? [{ scope: "automation", subject_id: automation_id, month, budgeted: automation_id } as const]
      : []),
  ];
}

export function personAccount(userId: string): Account {
  return { scope: "person", subject_id: userId, month: currentMonth(), budgeted: userId };
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** Budgets of its own that apply to a run. */
    allowances?(db: Db, run: RunRow): Promise<Allowance[]>;
    /** Counts a run's dollars towards those, in the transaction that records them. */
    onSpent?(trx: Db, run: RunRow, cost: number): Promise<void>;
    /** Shows a cost where it arose, if the payer is its own, in the transaction that records it. */
    onCharged?(trx: Db, payer: Payer, usage: Usage): Promise<void>;
  }
}

export type Ledger = Pick<Services, "db" | "features">;

/** What each account has spent, as a relation with the columns of `spending`. */
export const SPENT = sql`(
  select scope, subject_id, month, sum(cost_usd) as cost_usd
  from (select * from spending union all select * from spending_entries) as parts group by scope, subject_id, month
)`;

export async function recordSpending({ db, features }: Ledger, run: RunRow, cost: number): Promise<void> {
  await addToAccounts(db, accountsOf(run), cost);
  for (const feature of features) await feature.onSpent?.(db, run, cost);
}

/** For what a person spends outside any run. */
export function recordPersonSpending(db: Db, userId: string, cost: number): Promise<void> {
  return addToAccounts(db, [personAccount(userId)], cost);
}

/** Appended, since all of an App's or a person's runs would otherwise wait for one row. */
async function addToAccounts(db: Db, accounts: Account[], cost: number): Promise<void> {
  await db
    .insertInto("spending_entries")
    .values(accounts.map(({ scope, subject_id, month }) => ({ scope, subject_id, month, cost_usd: cost })))
    .execute();
}

/** Moves the entries into their accounts' totals. */
export async function rollUpSpending(db: Db): Promise<void> {
  await sql`
    with moved as (
      delete from spending_entries
      where (select pg_try_advisory_xact_lock(hashtext('stagecraft:roll-up-spending'))) returning *
    )
    insert into spending (scope, subject_id, month, cost_usd)
    select scope, subject_id, month, sum(cost_usd) from moved group by scope, subject_id, month
    on conflict (scope, subject_id, month) do update set cost_usd = spending.cost_usd + excluded.cost_usd
  `.execute(db);
}

/** The totals of runs that have been deleted. */
export async function pruneSpending(db: Db): Promise<void> {
  await sql`delete from spending where scope = 'run' and not exists (select from ${runsView} where id = subject_id)`.execute(
    db,
  );
}

/**
 * Shows a cost where it arose and counts it towards the budgets, in the caller's transaction. It needs no lease,
 * since money is spent whether or not the work is still wanted.
 */
export async function chargePayer(ledger: Ledger, payer: Payer, usage: Usage): Promise<void> {
  const { db, features } = ledger;
  if (payer.kind === "stage") await chargeStage(db, payer.run_id, payer.stage_id, usage);
  for (const feature of features) await feature.onCharged?.(db, payer, usage);
  if (!usage.cost_usd) return;
  const run = "run_id" in payer ? await findRun(db, payer.run_id) : undefined;
  await (run ? recordSpending(ledger, run, usage.cost_usd) : recordPersonSpending(db, payer.user_id, usage.cost_usd));
}
