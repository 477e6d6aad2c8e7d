import type { Feature } from "../../platform/rpc/index.ts";
import { noticesRouter } from "./notices-router.ts";
import { noticeTrouble } from "./troubled-runs.ts";

export const noticesFeature = {
  routers: { notices: noticesRouter },
  onRunEnded: noticeTrouble,
} satisfies Feature;
