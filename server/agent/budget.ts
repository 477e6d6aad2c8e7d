/** What holds model calls to the budgets that apply to them. */
export interface Budget {
  /** Throws `budget_exceeded` when no more may be spent. Call it before each model call. */
  checkBudget(model: { name: string; priced: boolean }): Promise<void>;
}
