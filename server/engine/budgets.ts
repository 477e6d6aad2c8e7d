import { sql } from "kysely";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { addToMeter, readMeter } from "../apps/link-meters.ts";
import type { Db } from "../db/database.ts";
import type { BudgetScope } from "../db/tables/budgets.ts";
import type { RunRow } from "../db/tables/runs.ts";

/** One running total that a run's spending adds to, and the subject whose budget limits it. */
interface Account {
  scope: BudgetScope;
  subject_id: string;
  month: string;
  budgeted: string;
}

export interface Allowance {
  /** Completes "… has spent". */
  holder: string;
  remedy: string;
  limit: number;
  spent: number;
  /** Something else bounds what a model without a price can do under it. */
  admitsUnpriced?: boolean;
}

const HOLDERS: Record<BudgetScope, string> = {
  run: "This run",
  app: "This month, this App",
  person: "This month, your account",
};

export function currentMonth(): string {
  return new Date().toISOString().slice(0, 7);
}

function rootApp({ app_lineage, app_id }: RunRow): string {
  return app_lineage[0] ?? app_id;
}

/** A child run spends from its root's budget, and from that of every App above it. The order is that of the locks. */
function accountsOf(run: RunRow): Account[] {
  const { root_run_id, app_lineage, runner_id } = run;
  const month = currentMonth();
  return [
    { scope: "run", subject_id: root_run_id, month: "", budgeted: rootApp(run) },
    ...app_lineage.toSorted().map((id): Account => ({ scope: "app", subject_id: id, month, budgeted: id })),
    personAccount(runner_id),
  ];
}

function personAccount(userId: string): Account {
  return { scope: "person", subject_id: userId, month: currentMonth(), budgeted: userId };
}

export async function recordSpending(db: Db, run: RunRow, cost: number): Promise<void> {
  await charge(db, accountsOf(run), cost);
  if (run.is_public) await addToMeter(db, rootApp(run), "dollars_a_day", cost);
}

/** For what a person spends outside any run. */
export function recordPersonSpending(db: Db, userId: string, cost: number): Promise<void> {
  return charge(db, [personAccount(userId)], cost);
}

async function charge(db: Db, accounts: Account[], cost: number): Promise<void> {
  await db
    .insertInto("spending")
    .values(accounts.map(({ scope, subject_id, month }) => ({ scope, subject_id, month, cost_usd: cost })))
    .onConflict((conflict) =>
      conflict
        .columns(["scope", "subject_id", "month"])
        .doUpdateSet({ cost_usd: sql`spending.cost_usd + excluded.cost_usd` }),
    )
    .execute();
}

/** The workspace's budgets that apply to this run. */
export function allowancesOf(db: Db, run: RunRow): Promise<Allowance[]> {
  return allowancesFor(db, accountsOf(run));
}

export function personAllowances(db: Db, userId: string): Promise<Allowance[]> {
  return allowancesFor(db, [personAccount(userId)]);
}

async function allowancesFor(db: Db, accounts: Account[]): Promise<Allowance[]> {
  const { rows } = await sql<{ scope: BudgetScope; limit_usd: number; spent: number }>`
    select account.scope, budget.limit_usd, coalesce(spending.cost_usd, 0)::float8 as spent
    from json_to_recordset(${JSON.stringify(accounts)}) as account (scope text, subject_id text, month text, budgeted text)
    left join spending using (scope, subject_id, month)
    cross join lateral (
      select limit_usd from budgets
      where budgets.scope = account.scope and budgets.subject_id in (account.budgeted, '')
      order by budgets.subject_id desc limit 1
    ) as budget
  `.execute(db);
  const remedy = "An admin can raise it in Settings → Budgets.";
  return rows.map(({ scope, limit_usd, spent }) => ({ holder: HOLDERS[scope], remedy, limit: limit_usd, spent }));
}

/** The daily budget of the public link that a run came from. The link also limits the number of runs. */
export async function linkAllowance(db: Db, run: RunRow): Promise<Allowance[]> {
  if (!run.is_public) return [];
  const app = rootApp(run);
  const links = await db.selectFrom("public_links").select("cost_per_day_usd").where("app_id", "=", app).execute();
  const spent = await readMeter(db, app, "dollars_a_day");
  const remedy = "Its owner can raise it in the App’s Settings.";
  const holder = "Today, this App’s public link";
  return links.map((link) => ({ holder, remedy, limit: link.cost_per_day_usd, spent, admitsUnpriced: true }));
}

/** An agent stage's own limit, which holds for each item, over all its attempts. */
export function stageAllowance(stage: Stage, usage: Usage): Allowance[] {
  if (stage.stage_type !== "agent" || stage.max_cost_usd === undefined) return [];
  const remedy = "Raise it under the stage's Limits.";
  return [{ holder: stageName(stage), remedy, limit: stage.max_cost_usd, spent: usage.cost_usd ?? 0 }];
}

/** A budget is hard: a model whose cost cannot be counted is not called under one. */
export function requireRoom(allowances: Allowance[], model: { name: string; priced: boolean }): void {
  const spentUp = allowances.find(({ limit, spent }) => spent >= limit);
  if (spentUp) {
    const { holder, spent, limit, remedy } = spentUp;
    throw new StageFailure(
      "budget_exceeded",
      `${holder} has spent ${dollars(spent)} of its budget of ${dollars(limit)}. ${remedy}`,
    );
  }
  if (!model.priced && allowances.some(({ admitsUnpriced }) => !admitsUnpriced)) {
    throw new StageFailure(
      "budget_exceeded",
      `A budget applies here, but the model ${model.name} has no price, so its cost cannot be counted. An admin can enter one in Settings → Models; 0 suits a local model.`,
    );
  }
}

function dollars(amount: number): string {
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
}
