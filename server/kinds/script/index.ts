export { runScriptStage } from "./script.ts";
