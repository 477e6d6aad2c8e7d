import type { Feature } from "../../platform/rpc/index.ts";
import { noticesRouter } from "./notices-router.ts";

export const noticesFeature = {
  routers: { notices: noticesRouter },
} satisfies Feature;
