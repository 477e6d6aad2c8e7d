import type { Feature } from "../../platform/rpc/feature.ts";
import { connectsRouter } from "./connects-router.ts";
import { consentsRouter } from "./consents-router.ts";

export const connectsFeature = {
  routers: { connects: connectsRouter, consents: consentsRouter },
} satisfies Feature;
