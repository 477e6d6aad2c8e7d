import type { Feature } from "../../platform/rpc/index.ts";
import { registerCallbackRoutes } from "./callback-routes.ts";

export const callbacksFeature = { topic: "Runs", routes: registerCallbackRoutes } satisfies Feature;
