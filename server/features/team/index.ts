import type { Feature } from "../../platform/rpc/index.ts";
import { teamRouter } from "./team-router.ts";
import { tokensRouter } from "./tokens-router.ts";

export const teamFeature = {
  topic: "Team",
  otherTopics: { "Account and tokens": /tokens/, Apps: /^\/api\/apps/ },
  routers: { team: teamRouter, tokens: tokensRouter },
} satisfies Feature;
