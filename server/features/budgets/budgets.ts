import { sql } from "kysely";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { mostCost, mostCostOfOutputToken, type Quote } from "../../../shared/models/price.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { costOfStage, type RunRow } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Account, accountsOf, type Ledger, personAccount, SPENT } from "./spending.ts";
import type { BudgetScope } from "./tables.ts";

/** One budget as it stands. */
export interface Allowance {
  /** The same for every call that spends from it, in any process. */
  account: string;
  /** Completes "… has spent". */
  holder: string;
  remedy: string;
  limit: number;
  spent: number;
}

/** Sums of prices are not exact in floating point. */
export const ROUNDING_USD = 1e-9;

const HOLDERS: Record<BudgetScope, string> = {
  run: "This run",
  app: "This month, this App",
  person: "This month, your account",
};

/** The budgets of the workspace, and of a public link, that apply to this run. */
export async function runAllowances({ db, features }: Ledger, run: RunRow): Promise<Allowance[]> {
  const allowances = await workspaceAllowances(db, accountsOf(run));
  for (const feature of features) allowances.push(...((await feature.allowances?.(db, run)) ?? []));
  return allowances;
}

export function personAllowances(db: Db, userId: string): Promise<Allowance[]> {
  return workspaceAllowances(db, [personAccount(userId)]);
}

async function workspaceAllowances(db: Db, accounts: Account[]): Promise<Allowance[]> {
  const { rows } = await sql<{ scope: BudgetScope; subject_id: string; limit_usd: number; spent: number }>`
    select account.scope, account.subject_id, budget.limit_usd, coalesce((
      select sum(cost_usd) from ${SPENT} as spent
      where (spent.scope, spent.subject_id, spent.month) = (account.scope, account.subject_id, account.month)
    ), 0)::float8 as spent
    from json_to_recordset(${JSON.stringify(accounts)}) as account (scope text, subject_id text, month text, budgeted text)
    cross join lateral (
      select limit_usd from budgets
      where budgets.scope = account.scope and budgets.subject_id in (account.budgeted, '')
      order by budgets.subject_id desc limit 1
    ) as budget
  `.execute(db);
  return rows.map(({ scope, subject_id, limit_usd, spent }) => ({
    account: `${scope} ${subject_id}`,
    holder: HOLDERS[scope],
    remedy: "An admin can raise it in Settings → Budgets.",
    limit: limit_usd,
    spent,
  }));
}

/** An agent stage's own limit, over all its items and attempts. */
export async function stageAllowances(db: Db, run_id: string, stage: Stage): Promise<Allowance[]> {
  const limit = modelCallOf(stage)?.max_cost_usd;
  if (limit === undefined) return [];
  const remedy = "Raise it under the stage's Limits.";
  const account = `stage ${run_id} ${stage.id}`;
  return [{ account, holder: stageName(stage), remedy, limit, spent: await costOfStage(db, run_id, stage.id) }];
}

/**
 * The output that a call may have. What other calls hold plays no part, so they can delay it but never shorten it.
 * Spending only grows, so a call that does not fit now never will.
 */
export function affordableOutput(allowances: Allowance[], quote: Quote): number {
  const { output, unpriced } = quote;
  if (unpriced) {
    throw new StageFailure(
      "budget_exceeded",
      `A budget applies here, but ${unpriced.name} has no price, so its cost cannot be counted. ${unpriced.remedy}`,
    );
  }
  const least = mostCost(quote, output.least);
  const perToken = mostCostOfOutputToken(quote);
  let tokens = output.most;
  for (const allowance of allowances) {
    const left = allowance.limit - allowance.spent;
    if (left < ROUNDING_USD) throw exceeded(allowance, "");
    if (left + ROUNDING_USD < least)
      throw exceeded(allowance, `, and ${dollars(least)} must be set aside before its next call`);
    if (perToken > 0) tokens = Math.min(tokens, Math.floor((left + ROUNDING_USD - mostCost(quote, 0)) / perToken));
  }
  return tokens;
}

/** Why a reply that used all its affordable output has failed. */
export function describeCut(allowances: Allowance[]): string {
  const tightest = allowances.reduce((a, b) => (b.limit - b.spent < a.limit - a.spent ? b : a));
  const { holder, limit, remedy } = tightest;
  return `${holder} had too little left of its budget of ${dollars(limit)} for the model to finish its reply. ${remedy}`;
}

function exceeded({ holder, spent, limit, remedy }: Allowance, more: string): StageFailure {
  const state = `${holder} has spent ${dollars(spent)} of its budget of ${dollars(limit)}`;
  return new StageFailure("budget_exceeded", `${state}${more}. ${remedy}`);
}

function dollars(amount: number): string {
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
}
