import type { Feature } from "../../platform/rpc/index.ts";
import { templatesRouter } from "./gallery.ts";

export const templatesFeature = {
  topic: "Forks and templates",
  routers: { templates: templatesRouter },
} satisfies Feature;
