import { type RawBuilder, sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import { currentMonth, SPENT } from "./spending.ts";

export interface SpentBudget {
  scope: "app" | "person";
  subject_id: string;
  month: string;
  limit: number;
  spent: number;
}

/** The monthly budgets, their own or the workspace's, of which an App or a person has spent at least `share`. */
export async function budgetsSpentBeyond(db: Db, share: number): Promise<SpentBudget[]> {
  const { rows } = await sql<SpentBudget>`
    select spent.scope, spent.subject_id, spent.month, limit_usd as limit, spent.cost_usd::float8 as spent
    from ${SPENT} as spent cross join lateral (
      select limit_usd from budgets
      where budgets.scope = spent.scope and budgets.subject_id in (spent.subject_id, '')
      order by budgets.subject_id desc limit 1
    ) as budget
    where spent.scope in ('app', 'person') and spent.month = ${currentMonth()} and spent.cost_usd > 0
      and spent.cost_usd >= limit_usd::numeric * ${share}
    order by spent.scope, spent.subject_id
  `.execute(db);
  return rows;
}

/** What each automation has spent this month, as a relation of `automation_id` and `cost_usd`. */
export function automationCosts(): RawBuilder<unknown> {
  return sql`(
    select subject_id as automation_id, cost_usd::float8 from ${SPENT} as spent
    where scope = 'automation' and month = ${currentMonth()}
  )`;
}
