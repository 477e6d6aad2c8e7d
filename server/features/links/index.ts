import type { Feature } from "../../platform/rpc/index.ts";
import { linksOfMember } from "./inherited-links.ts";
import { watchLinkLimits } from "./limit-alerts.ts";
import { countDollars, linkAllowances, pruneMeters } from "./link-limits.ts";
import { linkLosses } from "./link-losses.ts";
import { registerLinkRoutes } from "./link-routes.ts";
import { brokenLink, endPublicLink, givePublicLink, publicLinksRouter } from "./link-settings.ts";
import { linkOverview } from "./overview.ts";
import { sharesRouter } from "./shares.ts";
import { visitsRouter } from "./visits.ts";

export const linksFeature = {
  topic: "Links",
  routers: { publicLinks: publicLinksRouter, visits: visitsRouter, shares: sharesRouter },
  routes: registerLinkRoutes,
  sweeps: ({ db }) => [{ everyMs: 30_000, run: () => watchLinkLimits(db) }],
  allowances: linkAllowances,
  onSpent: countDollars,
  liveWarnings: brokenLink,
  prune: pruneMeters,
  accessLosses: linkLosses,
  onPublicLinkOn: givePublicLink,
  onPublicLinkEnded: endPublicLink,
  dependents: linksOfMember,
  overview: linkOverview,
} satisfies Feature;
