import type { Feature } from "../../platform/rpc/index.ts";
import { registerFileRoutes } from "./file-routes.ts";
import { filesRouter } from "./files-router.ts";

export const filesFeature = {
  routers: { files: filesRouter },
  routes: registerFileRoutes,
} satisfies Feature;
