import type { Feature } from "../../platform/rpc/index.ts";
import { forksRouter } from "./forks.ts";
import { proposalsOfMember } from "./open-proposals.ts";
import { proposalsRouter } from "./proposals.ts";

export { forkApp } from "./forks.ts";
export { proposedDefinition } from "./proposal-list.ts";

export const forksFeature = {
  topic: "Forks and templates",
  routers: { forks: forksRouter, proposals: proposalsRouter },
  dependents: proposalsOfMember,
} satisfies Feature;
