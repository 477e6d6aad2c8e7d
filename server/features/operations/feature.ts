import type { Feature } from "../../platform/rpc/feature.ts";
import { operationsRouter } from "./operations-router.ts";

export const operationsFeature = {
  routers: { operations: operationsRouter },
} satisfies Feature;
