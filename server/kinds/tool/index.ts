export { convertPorts } from "./conversion.ts";
export type { ClaimRows } from "./keep-new.ts";
export { runToolStage } from "./tool.ts";
