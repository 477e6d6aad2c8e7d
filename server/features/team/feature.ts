import { tokensRouter } from "./tokens-router.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { teamRouter } from "./team-router.ts";

export const teamFeature = {
  routers: { team: teamRouter, tokens: tokensRouter },
} satisfies Feature;
