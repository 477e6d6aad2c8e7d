import type { ColumnType, Generated } from "kysely";
import type { Quote } from "../../../shared/models/price.ts";
import type { Usage } from "../../../shared/run/usage.ts";

/** `run` caps each run of an App; `app` and `person` cap a month. */
export type BudgetScope = "run" | "app" | "person";

/** What an automation spends is counted, and has no budget. */
export type SpendingScope = BudgetScope | "automation";

/** Where a call's cost shows, which also says whose budgets it counts towards. */
export type Payer = { user_id: string } & (
  | { kind: "stage"; run_id: string; stage_id: string }
  | { kind: "grading"; run_id: string; case_id: string }
  | { kind: "chat"; chat_id: string }
  | { kind: "person" }
);

/** Room in some budgets, held for one call under way. */
interface ReservationsTable {
  id: string;
  accounts: string[];
  amount_usd: number;
  payer: ColumnType<Payer, string, never>;
  quote: ColumnType<Quote, string, never>;
  output_tokens: number;
  /** What was charged for it when its holder fell silent. It then holds no room. */
  written_off: ColumnType<Usage | null, never, string>;
  created_at: Generated<Date>;
  renewed_at: Generated<Date>;
}

declare module "../../platform/db/database.ts" {
  interface Database {
    /** An empty `subject_id` is the budget of everything that has none of its own. */
    budgets: { scope: BudgetScope; subject_id: string; limit_usd: number };
    /** A run's `month` is empty. */
    spending: { scope: SpendingScope; subject_id: string; month: string; cost_usd: ColumnType<string, number, number> };
    /** Spending that has yet to be rolled up. */
    spending_entries: Database["spending"];
    reservations: ReservationsTable;
  }
}
