import type { Feature } from "../../platform/rpc/index.ts";
import { connectsRouter } from "./connects-router.ts";
import { consentsRouter } from "./consents-router.ts";

export const connectsFeature = {
  routers: { connects: connectsRouter, consents: consentsRouter },
} satisfies Feature;
