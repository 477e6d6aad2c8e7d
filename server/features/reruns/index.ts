export { type Answers, basisOf, loadContents, skillsUsedBy, stagesNamedBy } from "./basis.ts";
export { foreseeRerun } from "./foresee-rerun.ts";
export { childKey, type NextRun, planRerun } from "./plan-rerun.ts";
export { distinct, originOf, secondModelsIn, Workspace } from "./workspace.ts";
