import type { Models } from "../../agent/models/model.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { modelsRouter } from "./models-router.ts";

declare module "../../platform/rpc/context.ts" {
  interface Services {
    models: Models;
  }
}

export const modelsFeature = {
  routers: { models: modelsRouter },
} satisfies Feature;
