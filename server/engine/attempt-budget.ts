import type { Budget } from "../agent/budget.ts";
import { allowancesOf, linkAllowance, requireRoom, stageAllowance } from "./budgets.ts";
import type { Call, CallEnd } from "./effects.ts";
import type { Attempt } from "./unit.ts";

export function attemptBudget({ shift: { hold }, unit, journal }: Attempt): Budget {
  return {
    async checkBudget(model): Promise<void> {
      const shared = await hold.read(async (db) => [
        ...(await allowancesOf(db, hold.run)),
        ...(await linkAllowance(db, hold.run)),
      ]);
      requireRoom([...stageAllowance(unit.stage, journal.usage), ...shared], model);
    },
  };
}

export function callWithinBudget(
  _attempt: Attempt,
  call: Call,
  make: (call: Call) => Promise<CallEnd>,
): Promise<CallEnd> {
  return make(call);
}
