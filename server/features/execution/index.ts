export { runHost } from "./stage-host.ts";
