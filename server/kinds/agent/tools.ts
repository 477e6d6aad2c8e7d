import { z } from "zod";
import { mapEmbeddedImages } from "../../../shared/embedded-image.ts";
import { sameJson, stringifyJson } from "../../../shared/json.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import {
  type AgentTool,
  type AssistantMessage,
  askingForHandles,
  assistantMessageSchema,
  briefResult,
  type CallOrigin,
  type FileHandles,
  localTool,
  type Message,
  type PagedTexts,
  type ToolAnswer,
  traceOnce,
} from "../../agent/index.ts";
import type { EarlierWrite, StageContext, ToolResult } from "../../kernel/index.ts";
import type { Delivery } from "./delivery.ts";
import type { Readers } from "./prompt.ts";

const LONGEST_WHOLE_RESULT = 16_000;
const REPEATED = "You had just made this very call, so it was not sent again. This is the result that it had:";
const MADE_EARLIER =
  "An earlier attempt at this task made this call, and it has taken effect. Do not make it again, in these words or in others. Its result:";
const NOT_KEPT = "An earlier attempt at this task made this call, and its result was not kept.";

const questionSchema = z.object({ question: z.string().trim().min(1) });
const reasonSchema = z.object({ reason: z.string() });
const originSchema = z.object({ reply: assistantMessageSchema, index: z.int() });

/** A tool that would have nothing to work on is not offered. Each question and its answer is added to `answered`. */
export function stageTools(
  context: StageContext,
  readers: Readers,
  files: FileHandles,
  delivery: Delivery,
  answered: string[],
): AgentTool[] {
  const { stage, ports, tools } = context;
  return [
    ...tools.map((tool) => skillTool(context, readers, files, tool)),
    ...(stage.artifact_defs.length > 0 ? [delivery.tool()] : []),
    ...(Object.keys(ports).length + tools.length > 0 ? [readers.pagedTexts.tool(context)] : []),
    askUser(context, answered),
    giveUp(context),
  ];
}

function skillTool(
  context: StageContext,
  { pagedTexts, scans }: Readers,
  files: FileHandles,
  { name, description, parameters, app }: StageContext["tools"][number],
): AgentTool {
  return {
    name,
    description,
    parameters: askingForHandles(parameters),
    async run(args, step, { reply, index }): Promise<ToolAnswer> {
      const result = await context.callTool(step, name, files.reveal(args), { memo: () => ({ reply, index }) });
      const described = describeResult(result, files, app !== undefined);
      // A step's name holds a hyphen, so it cannot be a port's id.
      const text = await scans.showResult(pagedTexts, step, described, LONGEST_WHOLE_RESULT);
      if (result.ok && result.repeated) return { ok: true, text: `${REPEATED}\n${text}` };
      return {
        ok: result.ok,
        text,
        brief: text === described ? briefResult(result.ok, files.hide(result.value ?? null)) : undefined,
      };
    },
  };
}

function describeResult(result: ToolResult, files: FileHandles, isApp: boolean): string {
  const shown = result.value === undefined ? "" : files.hide(result.value);
  const value = typeof shown === "string" ? shown : stringifyJson(shown);
  if (result.ok && isApp)
    return mapEmbeddedImages(value, (mime, base64) => files.handleFor({ name: "picture", mime, base64 }));
  if (result.ok) return value;
  // An App's failure says for itself how far it got.
  if (isApp) return result.message;
  const lead = result.inDoubt ? "The call may or may not have been carried out" : "The call failed";
  return [`${lead}: ${result.message}`, value].filter(Boolean).join("\n");
}

/**
 * A new attempt's conversation begins with the writes that earlier ones made, so that the model goes on from them. Each
 * comes in the very reply that asked for it, since a server may want that reply's signed reasoning back.
 */
export async function earlierTurns(
  context: StageContext,
  pagedTexts: PagedTexts,
  files: FileHandles,
): Promise<Message[]> {
  const writes = await context.earlierWrites();
  const turns: { reply: AssistantMessage; results: Map<number, string> }[] = [];
  for (const [place, write] of writes.entries()) {
    const { reply, index } = originSchema.safeParse(write.memo).data ?? plainOrigin(write, files);
    const last = turns.at(-1);
    const turn = last && !last.results.has(index) && sameJson(last.reply, reply) ? last : { reply, results: new Map() };
    if (turn !== last) turns.push(turn);
    const isApp = context.tools.some(({ name, app }) => app && name === write.tool);
    const described = describeResult(write.result, files, isApp);
    const text = pagedTexts.show(`earlier-${place + 1}`, described, LONGEST_WHOLE_RESULT);
    turn.results.set(index, write.result.ok ? `${MADE_EARLIER}\n${text}` : text);
  }
  if (writes.length > 0) {
    const count = writes.length === 1 ? "the call that was" : `the ${writes.length} calls that were`;
    const text = `The model goes on from ${count} already sent. Nothing is sent again.`;
    await traceOnce(context, "earlier-writes", [{ kind: "notice", level: "info", text }]);
  }
  return turns.flatMap(({ reply, results }) => [
    reply,
    ...reply.calls.map((call, index): Message => ({ role: "tool", call, text: results.get(index) ?? NOT_KEPT })),
  ]);
}

/** For a write whose reply was not kept. */
function plainOrigin({ key, tool, arguments: args }: EarlierWrite, files: FileHandles): CallOrigin {
  const call = { id: key.slice(0, 9), name: tool, arguments: stringifyJson(files.hide(args)), extras: {} };
  return { reply: { role: "assistant", text: "", calls: [call], extras: {}, origin: "" }, index: 0 };
}

function askUser(context: StageContext, answered: string[]): AgentTool {
  return localTool(context, {
    name: "ask_user",
    description: "Ask the user one question. Only for something that the task needs and does not say.",
    arguments: questionSchema,
    async answer({ question }, step): Promise<ToolAnswer> {
      const answer = await context.ask(step, question);
      answered.push(`The user has been asked: ${question}\nTheir answer: ${answer.trim() || "none"}`);
      return { ok: true, text: answer.trim() ? answer : "The user gave no answer. Go on without one." };
    },
  });
}

function giveUp(context: StageContext): AgentTool {
  return localTool(context, {
    name: "give_up",
    description: "Stop, and say why. Only when the task cannot be done.",
    arguments: reasonSchema,
    answer: () => ({ ok: true, text: "Stopped." }),
    afterwards({ reason }): never {
      const advice = "Change the input or the goal to give it what it lacks, then run again.";
      throw new StageFailure("agent_gave_up", `The model gave up: ${reason}\n${advice}`);
    },
  });
}
