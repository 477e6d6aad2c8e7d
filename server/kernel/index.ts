export { type Budget, payFor, type Reservation, withinBudget } from "./budget.ts";
export { RUN_CHANNELS } from "./changes.ts";
export type { GateDecision } from "./close-gates.ts";
export { hasWritten } from "./effects/effect-rows.ts";
export { variablesFor } from "./frames/names.ts";
export {
  holdGates,
  RECHECK_STAND_INS,
  type Reassignment,
  reassignGates,
  recheckStandIns,
  setAnnounced,
  takeReminders,
} from "./gate-routing.ts";
export type { ReviewOpening } from "./gates.ts";
export { Kernel } from "./kernel.ts";
export type { NewRun, StageSeed } from "./launch.ts";
export { deleteSteps, Lease, LeaseLost, loadSteps, revokeLease, scheduleLease, storeStep } from "./lease.ts";
export { passRun } from "./pass-runs.ts";
export { deleteExpiredRuns, type Expiry, expiredRunIds } from "./queries/expiry.ts";
export {
  artifactsShownAt,
  findArtifactFor,
  findGates,
  findSimilarGates,
  ITEMS_OF_GATE,
  itemBeginnings,
  reusedReviews,
} from "./queries/gates.ts";
export {
  hasUnindexedRuns,
  latestResults,
  queueForIndexing,
  storeLabels,
  takeUnindexedRuns,
} from "./queries/indexing.ts";
export {
  type Author,
  endedRealRun,
  lastOutputs,
  lastTestRun,
  lastUpload,
  latestRun,
  runsWithResults,
} from "./queries/last-results.ts";
export {
  forgetWorkers,
  LEASES_AS_JOBS,
  markRestored,
  WORKER_STATUS,
  workerStatusSchema,
} from "./queries/operations.ts";
export {
  definitionSnapshot,
  deleteRun,
  earlierChildren,
  editedOutputs,
  effectsAndCallsOf,
  effectsOf,
  eventsNamingStage,
  failedFrameStages,
  findArtifact,
  findRunByKey,
  findRuns,
  findStageAt,
  frameStagesOf,
  hasRunningStage,
  isWrite,
  itemsOfRun,
  lastEvents,
  originOfReply,
  RUN_PARTS,
  skippedFailures,
  stagesOfChildren,
  toRunParts,
  UNMET,
  unfinishedRunIds,
  unmetIn,
} from "./queries/runs.ts";
export { artifactsView, findRun, gatesView, runsView, stagesView } from "./queries/views.ts";
export { wakeStrandedStages } from "./recovery.ts";
export { runDuration, stageIdIn, toArtifact, toEffect, toGate, toStageLog } from "./rows.ts";
export {
  copyArtifact,
  findArtifacts,
  insertArtifacts,
  type NewArtifact,
  newArtifact,
} from "./run-artifacts.ts";
export { loadStages } from "./run-record.ts";
export type { StopSignals, WorkerContext } from "./scheduler.ts";
export { chargeStage, costOfStage } from "./signals.ts";
export {
  type AppCall,
  type ChildRequest,
  type EarlierWrite,
  type LastRound,
  type OfferedApp,
  type PortValue,
  REPLAY_PATIENCE_MS,
  requireFit,
  type StageContext,
  type StageOutputs,
  type StageResults,
  type StepOptions,
  type StoredPort,
  type ToolResult,
} from "./stages/context.ts";
export { failedItemsBefore, leftOutBelow } from "./stages/failed-items.ts";
export { HandOver } from "./stages/interruptions.ts";
export { itemDefs, splitItems } from "./stages/items.ts";
export { contentsOf, openPort, portFile, wiredPorts } from "./stages/ports.ts";
export { itemScope, itemValue, stageScope } from "./stages/scope.ts";
export { decideCondition } from "./stages/skips.ts";
export { type Attempt, type OpenHost, type StageHost, StageRun, type Unit } from "./stages/stage-run.ts";
export { TimeLimit } from "./stages/time-limit.ts";
export type { ArtifactRow, EffectRow, GateRouting, GateRow, Resource, RunRow, StageRow, UnitRow } from "./tables.ts";
export {
  isRehearsal,
  type Principal,
  parametersOf,
  principalOf,
  type Skill,
  type Tool,
  type ToolCall,
  type ToolEffect,
  type ToolOutcome,
} from "./tool.ts";
export {
  CALLBACKS,
  type Callback,
  goOnNow,
  IS_ASLEEP,
  isCallbackOpen,
  receiveCallback,
  withoutCallbackAddresses,
} from "./wait-ends.ts";
export { hasPaused, lastSeqOf, runFollower, watchNews } from "./watch.ts";
