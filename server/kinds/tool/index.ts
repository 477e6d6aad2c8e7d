export { convertPorts } from "./conversion.ts";
export { runToolStage } from "./tool.ts";
