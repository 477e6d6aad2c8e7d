export { type Answers, basisOf, loadContents, skillsUsedBy, stagesNamedBy } from "./basis.ts";
export { childKey, foreseeRerun, type NextRun, planRerun } from "./plan-rerun.ts";
export { distinct, originOf, secondModelsIn, Workspace } from "./workspace.ts";
