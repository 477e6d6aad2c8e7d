import type { ColumnType } from "kysely";

/** `run` caps each run of an App; `app` and `person` cap a month. */
export type BudgetScope = "run" | "app" | "person";

export interface BudgetTables {
  /** An empty `subject_id` is the budget of everything that has none of its own. */
  budgets: { scope: BudgetScope; subject_id: string; limit_usd: number };
  /** A run's `month` is empty. */
  spending: { scope: BudgetScope; subject_id: string; month: string; cost_usd: ColumnType<string, number, number> };
}
