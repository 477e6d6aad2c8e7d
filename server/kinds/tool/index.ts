export { runToolStage } from "./tool.ts";
