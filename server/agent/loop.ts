import { stringifyJson } from "../../shared/json.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { shorten } from "../../shared/service-reply.ts";
import type { Agent, AgentTool, CallOrigin, Journal, ToolAnswer } from "./agent.ts";
import { traceCall, traceOnce } from "./journal.ts";
import type { AssistantMessage, ModelCall, ToolMessage } from "./models/conversation.ts";
import { argumentsOf, splitThinking } from "./models/conversation.ts";
import { NO_QUIRKS } from "./prompt-for-model.ts";
import { nextReply } from "./reply.ts";

const SAME_FAILURE_LIMIT = 3;
/** A small model is apt to make up what a tool would have told it. */
const NO_CALL = {
  notice: "The model answered without calling a tool, so it is asked to check that it needs none.",
  feedback:
    "You have called no tool. If the task needs one, call it now. Only if it needs none, give your answer again.",
};

/** Asks the model, runs the tools that it calls, and asks again, until a reply calls none and is accepted. */
export async function runAgent<T>(agent: Agent<T>, journal: Journal): Promise<T> {
  const { pagedTexts, stepPrefix = "" } = agent;
  const messages = [...agent.messages];
  const failures = new Map<string, number>();
  let quirks = NO_QUIRKS;

  for (let turn = 1; turn <= agent.maxReplies; turn++) {
    pagedTexts?.keepResults(messages);
    const reply = await nextReply({ agent, journal, messages, quirks }, `${stepPrefix}reply-${turn}`);
    quirks = reply.quirks;
    messages.push(reply.message);

    const { text, calls } = reply.message;
    if (calls.length > 0) {
      const results = await runCalls(reply.message, agent.tools, journal, `${stepPrefix}call-${turn}`);
      countFailures(failures, results);
      messages.push(
        ...results.map(({ call, text, brief, step }): ToolMessage => ({ role: "tool", call, text, brief, step })),
      );
    } else if (quirks.prompted && turn === 1 && isAnswerSuspect(agent)) {
      await traceOnce(journal, `${stepPrefix}no-call`, [{ kind: "notice", level: "warning", text: NO_CALL.notice }]);
      messages.push({ role: "user", text: NO_CALL.feedback });
    } else {
      const conclusion = await agent.conclude(agent.answerIn(splitThinking(text).text), `${stepPrefix}answer-${turn}`);
      if (conclusion.done) return conclusion.value;
      messages.push(conclusion.feedback);
    }
  }
  throw new StageFailure(
    "step_limit",
    `The model had not finished at its limit of ${agent.maxReplies} steps. Narrow the goal, or raise the step limit.`,
  );
}

function isAnswerSuspect({ expectsCalls = false, maxReplies, messages }: Agent<unknown>): boolean {
  return expectsCalls && maxReplies > 1 && !messages.some(({ role }) => role === "tool");
}

/** Identical calls in one reply count once, since the model has seen none of them fail. */
function countFailures(failures: Map<string, number>, results: CallResult[]): void {
  for (const { call, signature, ok, text } of new Map(results.map((result) => [result.signature, result])).values()) {
    const count = ok ? 0 : (failures.get(signature) ?? 0) + 1;
    failures.set(signature, count);
    if (count >= SAME_FAILURE_LIMIT) {
      const advice = "Mend what the call needs, or say in the goal what to do when it fails.";
      const reason = `The model made the same failing call to ${call.name} ${count} times: ${shorten(text)}`;
      throw new StageFailure("tool_error", `${reason}\n${advice}`);
    }
  }
}

interface CallResult extends ToolAnswer {
  call: ModelCall;
  step: string;
  /** Equal for calls of the same tool with the same arguments. */
  signature: string;
}

/**
 * Runs one reply's calls side by side. When one throws, as it does to wait for a person, the others are first
 * left to end, so that their results are journaled and none is in flight when the work is suspended.
 */
async function runCalls(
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
