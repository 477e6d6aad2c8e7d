import { DRAFTS_NAMESPACE } from "../../../shared/change/draft-protocol.ts";
import { sweep } from "../../platform/db/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { appsRouter } from "./apps-router.ts";
import { pruneArchivedApps } from "./archive.ts";
import { registerExportRoutes } from "./export-routes.ts";
import { pruneDiscards } from "./versions/draft-discards.ts";
import { serveDraftSockets } from "./versions/draft-sockets.ts";
import { draftsRouter } from "./versions/drafts-router.ts";
import { versionsRouter } from "./versions/versions-router.ts";

export const appsFeature = {
  routers: { apps: appsRouter, versions: versionsRouter, drafts: draftsRouter },
  routes: registerExportRoutes,
  sockets: (io, services) => serveDraftSockets(io.of(DRAFTS_NAMESPACE), services),
  prune: (db) => sweep([pruneArchivedApps, pruneDiscards], (step) => step(db)),
} satisfies Feature;
