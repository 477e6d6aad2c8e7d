import { DRAFTS_NAMESPACE } from "../../../shared/change/draft-protocol.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { appsRouter } from "./apps-router.ts";
import { brokenParents } from "./broken-parents.ts";
import { pruneDiscards } from "./drafts/draft-discards.ts";
import { serveDraftSockets } from "./drafts/draft-sockets.ts";
import { draftsRouter } from "./drafts/drafts-router.ts";
import { registerExportRoutes } from "./export-app.ts";
import { appsUsingTable } from "./table-uses.ts";
import { appNames, variablesInApps } from "./variable-uses.ts";
import { versionsRouter } from "./versions/history.ts";
import { liveRouter } from "./versions/live-version.ts";

export type { Caller, FeatureCaller } from "./access.ts";
export {
  type AppRow,
  appsView,
  auditedApp,
  editableAppIds,
  editorIdsOf,
  editorsView,
  findAnyApp,
  findApp,
  isOpenTo,
  loadApp,
  lockApp,
  ownerIdsOpenTo,
  peopleBehind,
  RIGHTS_CHANNEL,
  requireApp,
  rightsOver,
  runningVersion,
  visibleApps,
} from "./access.ts";
export { type AccessChange, type Affected, changeAccess, type Loss } from "./access-changes.ts";
export {
  type AppReply,
  appReplySchema,
  cardSchema,
  factsOf,
  getApp,
  namedSchema,
  storedDefinitionSchema,
} from "./app-reply.ts";
export { appsRouter } from "./apps-router.ts";
export { type AutomationFilter, listAutomations, type Overview, type Standing } from "./automations.ts";
export {
  auditedOwner,
  belongingEditShape,
  belongingOf,
  belongingShape,
  changedMeanwhile,
  chooseOwner,
  overLimit,
  ownerOf,
  requireControl,
} from "./belonging.ts";
export { insertApp } from "./create-app.ts";
export { editedBy, findDraft, loadDraft, lockDraft, requireRoom, writeDraft } from "./drafts/draft.ts";
export { editApp, mergeFor, mergePreviewSchema, previewMerge, requireMerged, setUpstreamVersion } from "./edit-app.ts";
export {
  handOverApp,
  ownedApps,
  pruneArchivedApps,
  restartArchiveClock,
  STILL_CALLED,
  settleApps,
} from "./ownership.ts";
export { auditHandOver, fateOfAutomation, type Removal } from "./removal.ts";
export { publishApp, unpublishApp } from "./sharing.ts";
export type { VersionSource } from "./tables.ts";
export { variablesInVersions } from "./variable-uses.ts";
export { brokenBySaving } from "./versions/history.ts";
export { type Candidate, LIVE_CHANNEL, runningSpans } from "./versions/live-version.ts";
export {
  APP_NAME_OF_RUN,
  definitionsMentioning,
  loadDefinition,
  openStored,
  runDefinition,
  runningMentions,
  versionAt,
  versionAuthors,
  versionsInUseMentioning,
} from "./versions/load-definition.ts";
export { requireReadable, saveVersion, savingErrors } from "./versions/save-version.ts";

export const appsFeature = {
  topic: "Apps",
  otherTopics: { Versions: /versions|diff|rollback|live|breaks/, "Drafts and pins": /draft/ },
  routers: { apps: appsRouter, versions: versionsRouter, live: liveRouter, drafts: draftsRouter },
  routes: registerExportRoutes,
  sockets: (io, services) => serveDraftSockets(io.of(DRAFTS_NAMESPACE), services),
  prune: pruneDiscards,
  appsUsingTable,
  variableUses: variablesInApps,
  appNames,
  versionWarnings: brokenParents,
} satisfies Feature;
