import type { Feature } from "../../platform/rpc/index.ts";
import { countDollars, linkAllowances } from "./link-limits.ts";
import { pruneMeters } from "./link-meters.ts";
import { registerLinkRoutes } from "./link-routes.ts";
import { setPublicLink } from "./link-settings.ts";
import { publicLinksRouter } from "./public-links-router.ts";
import { sharesRouter } from "./shares-router.ts";
import { visitsRouter } from "./visits-router.ts";

export const linksFeature = {
  topic: "Links",
  routers: { publicLinks: publicLinksRouter, visits: visitsRouter, shares: sharesRouter },
  routes: registerLinkRoutes,
  allowances: linkAllowances,
  onSpent: countDollars,
  prune: pruneMeters,
  onVisibilitySet: (trx, appId, visibility) => setPublicLink(trx, appId, visibility === "public"),
} satisfies Feature;
