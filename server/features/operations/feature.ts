import { type Feature, forgetOldRequests } from "../../platform/rpc/index.ts";
import { operationsRouter } from "./operations-router.ts";
import { workspaceRouter } from "./workspace-router.ts";

export const operationsFeature = {
  otherTopics: { Skills: /capabilities/ },
  routers: { workspace: workspaceRouter, operations: operationsRouter },
  sweeps: ({ db }) => [{ everyMs: 600_000, run: () => forgetOldRequests(db) }],
} satisfies Feature;
