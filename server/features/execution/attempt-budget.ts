import type { Budget } from "../../kernel/budget.ts";
import { HandOver } from "../../kernel/interruptions.ts";
import type { Attempt } from "../../kernel/unit.ts";
import { runAllowances, stageAllowances } from "../budgets/budgets.ts";
import { budgetOf } from "../budgets/reservations.ts";

export function attemptBudget({ shift, unit, journal, time, signal }: Attempt): Budget {
  const { hold, stopping } = shift;
  return budgetOf({
    db: hold.db,
    payer: journal.payer,
    signal: hold.lost,
    allowances: async (db) => [
      ...(await stageAllowances(db, hold.run.id, unit.stage)),
      ...(await runAllowances(db, hold.run)),
    ],
    // A worker that is stopping would only have to break off the call that it had waited to make.
    waiting: (wait) =>
      time
        .excluding(() => wait(AbortSignal.any([signal, stopping])))
        .catch((error: unknown) => {
          throw stopping.aborted && error === stopping.reason ? new HandOver() : error;
        }),
  });
}
