import { estimatedUsage, type Quote } from "../../shared/models/price.ts";
import type { Usage } from "../../shared/run/usage.ts";
import type { Tool, ToolCall, ToolOutcome } from "./tool.ts";

/** Room in every budget that applies, for one call. It must be settled. */
export interface Reservation {
  /** The output that the room pays for. */
  outputTokens: number;
  /** What to tell the user if that was less than the call asked for, and not enough. */
  shortfall: string;
  /** Charges what the call used, and frees the room. */
  settle(usage: Usage | undefined): Promise<void>;
}

/** What holds paid calls to the budgets that apply to them. */
export interface Budget {
  /**
   * Waits while other calls hold the room, and throws `budget_exceeded` when there is too little even without them.
   * Undefined when there is nothing to hold: no budget applies, or the call is free.
   */
  reserve(quote: Quote): Promise<Reservation | undefined>;
  /** For a cost that no step will carry. It is charged even if the work has been cancelled. */
  charge(usage: Usage): Promise<void>;
}

/** For a call that leaves no step in the journal. */
export async function payFor(budget: Budget, reservation: Reservation | undefined, usage?: Usage): Promise<void> {
  if (reservation) await reservation.settle(usage);
  else if (usage) await budget.charge(usage);
}

/** The same tool, with each call reserved and charged. Only a success under no budget leaves its usage to the step. */
export function withinBudget(tool: Tool, budget: Budget): Tool {
  const { quote: quoteFor } = tool;
  if (!quoteFor) return tool;
  return {
    ...tool,
    async call(call: ToolCall): Promise<ToolOutcome> {
      const quote = await quoteFor(call.arguments);
      const reservation = await budget.reserve(quote);
      const isBillable = !call.signal.aborted && (quote.price !== null || quote.fees.likely > 0);
      const lost = isBillable ? estimatedUsage(quote, quote.output.least) : undefined;
      const outcome = await tool
        .call({ ...call, maxOutputTokens: reservation?.outputTokens })
        .catch(async (error: unknown) => {
          await payFor(budget, reservation, lost);
          throw error;
        });
      if (outcome.status === "ok" && !reservation) return outcome;
      await payFor(budget, reservation, outcome.status === "unknown" ? lost : outcome.usage);
      return outcome.status === "unknown" ? outcome : { ...outcome, usage: undefined };
    },
  };
}
