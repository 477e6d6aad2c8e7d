export { type Answers, basisOf, contentsSeenBy, namesItsRun, skillsUsedBy, stagesNamedBy } from "./basis.ts";
export { foreseeRerun, partlyReused } from "./foresee-rerun.ts";
export { childKey, planRerun } from "./plan-rerun.ts";
export type { NextRun } from "./seeds.ts";
export { distinct, originOf, secondModelsIn, variableResources, Workspace } from "./workspace.ts";
