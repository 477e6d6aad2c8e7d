import { stringifyJson } from "../../shared/json.ts";
import type { AgentTool, CallOrigin, Journal, ToolAnswer } from "./agent.ts";
import { argumentsOf } from "./models/call-arguments.ts";
import type { AssistantMessage, ModelCall } from "./models/conversation.ts";
import { traceCall } from "./trace-once.ts";

export interface CallResult extends ToolAnswer {
  call: ModelCall;
  step: string;
  /** Equal for calls of the same tool with the same arguments. */
  signature: string;
}

/**
 * Runs one reply's calls side by side. When one throws, as it does to wait for a person, the others are first
 * left to end, so that their results are journaled and none is in flight when the work is suspended.
 */
export async function runCalls(
  reply: AssistantMessage,
  tools: AgentTool[],
  journal: Journal,
  step: string,
): Promise<CallResult[]> {
  const running = reply.calls.map(async (call, index) => {
    const own = `${step}-${index + 1}`;
    const answer = await runCall(call, tools, journal, own, { reply, index });
    return { ...answer, call, step: own, signature: signatureOf(call) };
  });
  await Promise.allSettled(running);
  return Promise.all(running);
}

function runCall(
  call: ModelCall,
  tools: AgentTool[],
  journal: Journal,
  step: string,
  origin: CallOrigin,
): Promise<ToolAnswer> {
  const tool = tools.find(({ name }) => name === call.name);
  const args = argumentsOf(call);
  if (tool && args) return tool.run(args, step, origin);
  const text = tool
    ? "The tool did not run, because its arguments were not a valid JSON object. Call it again with complete JSON."
    : `There is no tool called "${call.name}". The tools are: ${tools.map(({ name }) => name).join(", ")}.`;
  return traceCall(journal, step, { tool: call.name, arguments: args ?? call.arguments }, { ok: false, text });
}

function signatureOf(call: ModelCall): string {
  const args = argumentsOf(call);
  return stringifyJson([
    call.name,
    args ? Object.entries(args).sort(([a], [b]) => a.localeCompare(b)) : call.arguments,
  ]);
}
