import type { Feature } from "../../platform/rpc/index.ts";
import { templatesRouter } from "./gallery.ts";

export { cleanASpreadsheet } from "./clean-a-spreadsheet.ts";
export { outreachPipeline } from "./outreach-pipeline.ts";

export const templatesFeature = {
  topic: "Forks and templates",
  routers: { templates: templatesRouter },
} satisfies Feature;
