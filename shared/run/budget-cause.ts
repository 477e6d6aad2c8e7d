import type { RunError } from "./run-error.ts";

/** What stopped a run with `budget_exceeded`: one of three kinds of limit, or a price or a fee that nobody has entered. */
export type BudgetCause = "workspace" | "link" | "stage" | "price" | "fee";

/** A message ends with where it is mended, also once a loop or a parent run has put its own words in front. */
const REMEDIES: [BudgetCause, RegExp][] = [
  ["stage", /under the stage's Limits\.$/],
  ["link", /in the App’s Settings\.$/],
  ["price", /Settings → Models[^.]*\.$/],
  ["fee", /Settings → Skills[^.]*\.$/],
];

export function budgetCauseOf({ code, message }: RunError): BudgetCause | undefined {
  if (code !== "budget_exceeded") return undefined;
  return REMEDIES.find(([, remedy]) => remedy.test(message))?.[0] ?? "workspace";
}
