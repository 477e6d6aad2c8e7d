import type { Feature } from "../../platform/rpc/index.ts";
import { budgetsRouter } from "./budgets-router.ts";
import { writeOffLapsedReservations } from "./reservations.ts";

export const budgetsFeature = {
  routers: { budgets: budgetsRouter },
  sweeps: ({ db }) => [{ everyMs: 2000, run: () => writeOffLapsedReservations(db) }],
} satisfies Feature;
