import type { Feature } from "../../platform/rpc/index.ts";
import { budgetsRouter } from "./budgets-router.ts";
import { writeOffLapsedReservations } from "./reservations.ts";
import { pruneSpending, rollUpSpending } from "./spending.ts";

export { type Allowance, runAllowances, stageAllowances } from "./budgets.ts";
export { budgetOf, personBudget } from "./reservations.ts";
export { type Ledger, recordPersonSpending, recordSpending, rootApp } from "./spending.ts";
export { automationCosts, budgetsSpentBeyond, type SpentBudget } from "./spent-budgets.ts";
export type { Payer } from "./tables.ts";

export const budgetsFeature = {
  routers: { budgets: budgetsRouter },
  sweeps: (services) => [
    { everyMs: 2000, run: () => writeOffLapsedReservations(services) },
    { everyMs: 5000, run: () => rollUpSpending(services.db) },
  ],
  prune: pruneSpending,
} satisfies Feature;
