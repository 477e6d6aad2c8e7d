export type { ScriptRequest, ScriptTable } from "./interpreter.ts";
export { SCRIPT_LIMITS } from "./limits.ts";
export { readingsSchema, type ScriptValue, type ToolAnswer } from "./protocol.ts";
export { readLines } from "./runners/read-lines.ts";
export type { Reading } from "./runners/recording.ts";
export { createSandbox, type Sandbox, type SandboxSession } from "./sandbox.ts";
