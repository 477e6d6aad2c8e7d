import type { Feature } from "../../platform/rpc/index.ts";
import { operationsRouter } from "./operations-router.ts";

export const operationsFeature = {
  routers: { operations: operationsRouter },
} satisfies Feature;
