import { LISTS_NAMESPACE, RUN_NAMESPACE } from "../../../shared/run/events.ts";
import { Kernel } from "../../kernel/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { gatesRouter } from "./answer-gate.ts";
import { runsOfMember } from "./inherited-runs.ts";
import { pinsRouter, registerPinRoutes } from "./pins.ts";
import { aboutRun } from "./run-access.ts";
import { registerRunRoutes } from "./run-routes.ts";
import { serveListSockets, serveRunSockets } from "./run-sockets.ts";
import { runsRouter } from "./runs-router.ts";
import { indexRuns } from "./search/index-runs.ts";
import { trialsRouter } from "./trials.ts";

export { schemaIssues } from "./answer-schemas.ts";
export { addRevision, finalArtifacts, requireRevisable, sendArtifact } from "./artifacts.ts";
export { followHeir, handOverRuns } from "./inherited-runs.ts";
export { lackedReach, whyHeirMustLook } from "./inherited-work.ts";
export { type Launch, launchRun, toNewRun } from "./launch-run.ts";
export { replacePins } from "./pins.ts";
export { readRun, runAfterWaiting, waitForRun, waitShape, waitUntil } from "./read-run.ts";
export { isPinnedByEditor, requireReviewsKept, reviewLackedBy } from "./reviews-kept.ts";
export {
  aboutRun,
  READ_ARTIFACT,
  requireArtifact,
  requireGate,
  requireOwnRun,
  requireRun,
} from "./run-access.ts";
export { prepareInput } from "./run-input.ts";
export { INBOX_CHANNEL } from "./run-sockets.ts";
export {
  expectedVersionSchema,
  lackOf,
  prepareUnattended,
  requireExpectedVersion,
  requireRunnable,
  unattendedSource,
} from "./run-source.ts";
export { IS_WAITING, selectSummaries } from "./run-summaries.ts";
export { runsRouter } from "./runs-router.ts";

export const runsFeature = {
  services: async (platform) => ({ kernel: new Kernel({ ...platform, definitionOf: runDefinition }) }),
  topic: "Runs",
  otherTopics: { Gates: /gates/, "Files and artifacts": /artifacts/, "Drafts and pins": /draft|pin/ },
  routers: { runs: runsRouter, gates: gatesRouter, pins: pinsRouter, trials: trialsRouter },
  routes(api, services): void {
    registerRunRoutes(api, services);
    registerPinRoutes(api, services);
  },
  sockets(io, services): void {
    serveRunSockets(io.of(RUN_NAMESPACE), services);
    serveListSockets(io.of(LISTS_NAMESPACE), services);
  },
  socketRules: {
    [RUN_NAMESPACE]: ["read", "any"],
    [`${RUN_NAMESPACE} watch`]: ["read", aboutRun("run_id")],
    [`${RUN_NAMESPACE} unwatch`]: ["read", "any"],
  },
  sweeps: ({ db }) => [{ everyMs: 1000, run: (stopping) => indexRuns(db, stopping) }],
  dependents: runsOfMember,
} satisfies Feature;
