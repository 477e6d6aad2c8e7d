import { z } from "zod";
import { isRecord, type Json, type JsonObject, jsonValue, stringifyJson } from "../../../shared/json.ts";
import { withoutBytes } from "../../../shared/run/tool-file.ts";
import {
  type AgentTool,
  askingForHandles,
  briefResult,
  FileHandles,
  localTool,
  needsFile,
  type ScanReader,
  type ToolAnswer,
} from "../../agent/index.ts";
import { type Tool, type ToolOutcome, withinBudget } from "../../kernel/index.ts";
import { checkJson, markScannedPages } from "../../platform/content/index.ts";
import { newId } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { buildBrief } from "./builder/builder-briefs.ts";
import { DATA_RULE } from "./builder/instructions.ts";
import type { ChatChange } from "./chat-change.ts";
import { keepFiles, recallFiles } from "./chat-files.ts";
import { UNKNOWN_OUTCOME } from "./turn/end-turn.ts";
import { AwaitingApproval, type Brief, type Turn } from "./turn/turn.ts";

const SYSTEM = `You are the assistant in Stagecraft, where people turn work that they repeat into Apps: a form, some stages and a result.
Answer in the user's language, briefly, in Markdown. Use your tools when they help, and invent no facts.
A tool that changes something waits for the user's approval by itself, so call it without asking first.
The user is shown each file that a tool returns, so write no link to one.
When the user asks for an App, or to save this conversation as one, call start_builder and follow what it returns.
${DATA_RULE}`;

/** Chat with the user's skills. The builder's long instructions are read only when an App is asked for. */
export async function plainBrief(turn: Turn, scans: ScanReader): Promise<Brief> {
  const { journal, pagedTexts, skills } = turn;
  let isBuilding = false;
  const builder = buildBrief(turn, () => isBuilding);
  const startBuilder = localTool(journal, {
    name: "start_builder",
    description: "Get the instructions for building an App. Call it before save_app.",
    arguments: z.object({}),
    answer: () => ({ ok: true, text: builder.system }),
    async afterwards(): Promise<void> {
      isBuilding = true;
      await journal.write(async ({ chat }) => {
        chat.kind = "build";
      });
    },
  });
  const own = [
    startBuilder,
    ...builder.tools.map((tool) => ({ ...tool, usefulAfter: "save_app" })),
    pagedTexts.tool(journal),
  ];
  const offered = skills
    .filter(({ connect, notReady }) => !connect && !notReady)
    .flatMap(({ tools }) => tools)
    .filter((tool) => !tool.onlyInRuns && !own.some(({ name }) => name === tool.name));
  return {
    ...builder,
    system: SYSTEM,
    context: [],
    tools: [...skillTools(turn, offered, scans), ...own],
  };
}

const LONGEST_WHOLE_RESULT = 16_000;
const DECLINED = "The user did not approve this call, so it was not made. Do not try it again unless they ask.";

const resultSchema = z.object({ ok: z.boolean(), message: z.string(), value: jsonValue.optional() });

/** Tools that only read are called at once. Any other waits for the user to approve its exact arguments. */
function skillTools(turn: Turn, tools: Tool[], scans: ScanReader): AgentTool[] {
  const files = new FileHandles();
  return tools.map((tool) => ({
    name: tool.name,
    description: tool.description,
    parameters: askingForHandles(tool.parameters),
    usefulAfter: needsFile(tool.parameters) ? "file:" : undefined,
    async run(written, step): Promise<ToolAnswer> {
      await recallFiles(turn, files, written);
      const { ok, message, value } = await journaledCall(turn, tool, files, files.reveal(written), step);
      await keepFiles(turn, files, value ?? null, step);
      const shown = value === undefined ? value : files.hide(value);
      const described = describe(message, shown);
      const text = await scans.showResult(turn.pagedTexts, step, described, LONGEST_WHOLE_RESULT);
      return { ok, text, brief: text === described ? briefResult(ok, shown) : undefined };
    },
  }));
}

function describe(message: string, value: Json | undefined): string {
  return [message, typeof value === "string" ? value : stringifyJson(value)].filter(Boolean).join("\n");
}

function journaledCall(
  turn: Turn,
  tool: Tool,
  files: FileHandles,
  args: Json,
  step: string,
): Promise<z.output<typeof resultSchema>> {
  return turn.journal.step(step, resultSchema, async () => {
    const started = performance.now();
    const outcome = await checkAndCall(turn, tool, args, step);
    const ok = outcome.status === "ok";
    const message = ok ? "" : outcome.message;
    const value = outcome.status === "unknown" ? undefined : outcome.value;
    const call = { kind: "tool", tool: tool.name, arguments: withoutBytes(args) } as const;
    const result = markScannedPages(describe(message, value === undefined ? value : files.hide(value)), "is a scan");
    return {
      value: { ok, message, value },
      usage: ok ? outcome.usage : undefined,
      trace: [{ ...call, result, outcome: ok ? "ok" : "error", duration_ms: Math.round(performance.now() - started) }],
    };
  });
}

async function checkAndCall(turn: Turn, tool: Tool, args: Json, step: string): Promise<ToolOutcome> {
  const { journal } = turn;
  const checked = await checkJson(args, tool.parameters);
  if (!checked.ok || !isRecord(args)) {
    const reasons = checked.ok ? [] : checked.issues.map(({ message }) => message);
    return { status: "failed", message: [`The arguments do not fit ${tool.name}.`, ...reasons].join(" ") };
  }
  if (tool.effect(args, { idempotent: false }) === "read") {
    const outcome = await send(turn, withinBudget(tool, journal), args, step, journal.signal);
    // An interrupted call has not failed, and must not be journaled as if it had.
    if (outcome.status !== "ok") journal.signal.throwIfAborted();
    return outcome;
  }

  const word = await journal.write((change) => seekApproval(change, step, tool.name, args));
  if (word === "wait") throw new AwaitingApproval();
  if (word === "declined") return { status: "failed", message: DECLINED };
  const outcome = word === "send" ? await send(turn, tool, args, step, turn.effectSignal) : undefined;
  if (outcome && outcome.status !== "unknown") return outcome;
  await journal.write(({ db, chat }) =>
    db
      .updateTable("chat_proposals")
      .set({ status: "unknown" })
      .where((eb) => eb.and({ chat_id: chat.id, turn: chat.turn, step }))
      .execute(),
  );
  return { status: "unknown", message: UNKNOWN_OUTCOME };
}

/** Says `send` once at most for a call, and only after the user has approved it. */
async function seekApproval(
  { db, chat, messages }: ChatChange,
  step: string,
  tool: string,
  args: JsonObject,
): Promise<"wait" | "declined" | "send" | "already_sent"> {
  const place = { chat_id: chat.id, turn: chat.turn, step };
  const asked = await db
    .selectFrom("chat_proposals")
    .select(["id", "status", "is_sent"])
    .where((eb) => eb.and(place))
    .executeTakeFirst();
  if (!asked) {
    const [id, summary] = [newId("prop"), `Call ${tool}`];
    const call = stringifyJson({ tool, arguments: withoutBytes(args) });
    await db
      .insertInto("chat_proposals")
      .values({ id, ...place, kind: "call", summary, call })
      .execute();
    messages.push({ role: "proposal", proposal_id: id, text: summary });
    return "wait";
  }
  if (asked.status === "pending") return "wait";
  if (asked.is_sent) return "already_sent";
  if (asked.status !== "approved") return "declined";
  await db.updateTable("chat_proposals").set({ is_sent: true }).where("id", "=", asked.id).execute();
  return "send";
}

async function send(
  { actor, chat }: Turn,
  tool: Tool,
  args: JsonObject,
  step: string,
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const principal = { userId: actor.id, runId: null, appId: null, privateHosts: true };
  const key = fingerprint([chat.id, chat.turn, step]);
  try {
    return await tool.call({ arguments: args, key, signal, principal, ports: () => ({}) });
  } catch (error) {
    if (!signal.aborted) throw error;
    return { status: "unknown", message: "The call was interrupted." };
  }
}
