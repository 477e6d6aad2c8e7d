import type { Feature } from "../../platform/rpc/feature.ts";
import { templatesRouter } from "./templates-router.ts";

export const templatesFeature = {
  routers: { templates: templatesRouter },
} satisfies Feature;
