import { StageFailure } from "../../shared/run/run-error.ts";
import type { Sandbox, ScriptRequest, ScriptValue } from "../platform/sandbox/index.ts";

export const TOOL_SCRIPT_SECONDS = 60;

/** Runs a tool's script in an interpreter that nothing has used before and nothing uses after. */
export async function runAlone(
  sandbox: Sandbox,
  request: ScriptRequest,
): Promise<{ value: ScriptValue } | { error: string }> {
  const session = sandbox.session();
  const deadline = new AbortController();
  const tooSlow = new StageFailure("script_error", `The script was stopped after ${TOOL_SCRIPT_SECONDS} s.`);
  const startClock = (): NodeJS.Timeout => setTimeout(() => deadline.abort(tooSlow), TOOL_SCRIPT_SECONDS * 1000);
  let timer = startClock();
  /** After a wait for memory the script begins from its first line, and so does its clock. */
  function untimed<T>(wait: () => Promise<T>): Promise<T> {
    clearTimeout(timer);
    return (request.untimed?.(wait) ?? wait()).finally(() => {
      timer = startClock();
    });
  }
  try {
    const signal = AbortSignal.any([request.signal, deadline.signal]);
    return { value: await session.run({ ...request, signal, untimed, isTool: true }, "") };
  } catch (error) {
    request.signal.throwIfAborted();
    if (error instanceof StageFailure) return { error: error.message };
    throw error;
  } finally {
    clearTimeout(timer);
    session.close();
  }
}
