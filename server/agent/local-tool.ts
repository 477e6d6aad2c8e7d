import type { z } from "zod";
import type { JsonObject } from "../../shared/json.ts";
import { describeIssue, formatPath } from "../../shared/result.ts";
import { parametersOf } from "../kernel/index.ts";
import type { AgentTool, Journal, ToolAnswer } from "./agent.ts";
import { traceCall } from "./journal.ts";

export interface LocalTool<Arguments> {
  name: string;
  description: string;
  /** Make it once, outside any function: a new schema is converted and compiled anew. */
  arguments: z.ZodType<Arguments>;
  /** Runs again on every pass, so it must answer the same each time. */
  answer(args: Arguments, step: string): ToolAnswer | Promise<ToolAnswer>;
  /** What follows once the call is in the trace. */
  afterwards?(args: Arguments, answer: ToolAnswer, step: string): void | Promise<void>;
}

/** A tool that is no skill's and has no effect: the agent's owner answers it, with its arguments checked and its call traced. */
export function localTool<Arguments>(journal: Journal, tool: LocalTool<Arguments>): AgentTool {
  const { name, description } = tool;

  async function run(args: JsonObject, step: string): Promise<ToolAnswer> {
    const call = { tool: name, arguments: args };
    const parsed = tool.arguments.safeParse(args);
    if (!parsed.success) return traceCall(journal, step, call, misfit(parsed.error));
    const answer = await traceCall(journal, step, call, await tool.answer(parsed.data, step));
    await tool.afterwards?.(parsed.data, answer, step);
    return answer;
  }

  return { name, description, parameters: parametersOf(tool.arguments), run };
}

function misfit({ issues }: z.ZodError): ToolAnswer {
  const reasons = issues.map(({ path, message }) => describeIssue({ path: formatPath(path), message }));
  return { ok: false, text: `The tool did not run, because of its arguments. ${reasons.join("; ")}` };
}
