import type { Feature } from "../../platform/rpc/feature.ts";
import { modelsRouter } from "./models-router.ts";

export const modelsFeature = {
  routers: { models: modelsRouter },
} satisfies Feature;
