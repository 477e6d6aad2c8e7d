import { createContext, Script } from "node:vm";
import { isRecord } from "../../../shared/json.ts";

const CALL = new Script("work()");
const context = createContext();

/** Runs synchronous work, and gives undefined if it had to be stopped. That stops even a regular expression. */
export function withinTime<T>(limitMs: number, work: () => T): T | undefined {
  try {
    context.work = work;
    return CALL.runInContext(context, { timeout: limitMs });
  } catch (error) {
    if (isRecord(error) && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
