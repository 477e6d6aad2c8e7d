import type { Feature } from "../../platform/rpc/index.ts";
import { templatesRouter } from "./templates-router.ts";

export const templatesFeature = {
  routers: { templates: templatesRouter },
} satisfies Feature;
