import { StageFailure } from "../../shared/run/run-error.ts";
import type { Sandbox, ScriptRequest, ScriptValue } from "../platform/sandbox/sandbox.ts";

export const TOOL_SCRIPT_SECONDS = 60;

/** Runs a tool's script in an interpreter that nothing has used before and nothing uses after. */
export async function runAlone(
  sandbox: Sandbox,
  request: ScriptRequest,
): Promise<{ value: ScriptValue } | { error: string }> {
  const session = sandbox.session();
  const deadline = new AbortController();
  const tooSlow = new StageFailure("script_error", `The script was stopped after ${TOOL_SCRIPT_SECONDS} s.`);
  const timer = setTimeout(() => deadline.abort(tooSlow), TOOL_SCRIPT_SECONDS * 1000);
  try {
    return { value: await session.run({ ...request, signal: AbortSignal.any([request.signal, deadline.signal]) }, "") };
  } catch (error) {
    request.signal.throwIfAborted();
    if (error instanceof StageFailure) return { error: error.message };
    throw error;
  } finally {
    clearTimeout(timer);
    session.close();
  }
}
