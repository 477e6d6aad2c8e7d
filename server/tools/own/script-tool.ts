import { createHash } from "node:crypto";
import { isExactNumber, isRecord, type Json, stringifyJson } from "../../../shared/json.ts";
import { EFFECTS, type ToolOfKind } from "../../../shared/skills/own-skill.ts";
import type { Tool, ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { checkJson, cleanFileName, mimeOfName, toToolFile } from "../../platform/content/index.ts";
import type { Sandbox, ScriptValue, ToolAnswer } from "../../platform/sandbox/index.ts";
import { runAlone } from "../run-alone.ts";

const PRINTED_CHARS = 2000;

/**
 * Runs the script with the arguments as `ctx.input`. Its `ctx.call` reaches `siblings`, as far as its own effect covers
 * theirs. The journal knows only the outer call, so a failure after something was sent is an unknown outcome.
 */
export async function callScriptTool(
  tool: ToolOfKind<"script">,
  siblings: Tool[],
  sandbox: Sandbox,
  outer: ToolCall,
): Promise<ToolOutcome> {
  const counts = new Map<string, number>();
  let sent = 0;
  let isInDoubt = false;
  let printed = "";
  /** The last call, if its key was refused. A script that then fails has most likely failed of that. */
  let refused: ToolOutcome | undefined;
  let rateLimit: { waitMs?: number } | undefined;

  async function callSibling(name: string, args: Json): Promise<ToolAnswer> {
    const sibling = siblings.find((candidate) => candidate.name === name);
    if (!sibling) return { error: `This skill has no request or MCP tool called ${name}.` };
    if (!isRecord(args)) return { error: `The arguments of ${name} must be an object.` };
    const effect = sibling.effect(args, { idempotent: false });
    if (EFFECTS.indexOf(effect) > EFFECTS.indexOf(tool.effect)) {
      return { error: `${tool.name} has the effect ${tool.effect}, so it cannot call ${name}, which has ${effect}.` };
    }
    const checked = await checkJson(args, sibling.parameters);
    if (!checked.ok) return { error: checked.issues.map(({ message }) => message).join(" ") };
    const identity = stringifyJson([outer.key, name, args]);
    const count = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, count);
    const key = createHash("sha256").update(`${identity}${count}`).digest("hex").slice(0, 32);
    const changes = effect === "read" ? 0 : 1;
    sent += changes;
    const outcome = await sibling.call({ ...outer, arguments: args, key });
    if (outcome.status === "failed" && !outcome.mayHaveHappened) sent -= changes;
    rateLimit = outcome.status === "failed" ? outcome.rateLimit : undefined;
    refused = outcome.status === "failed" && outcome.unauthorized ? outcome : undefined;
    if (outcome.status === "unknown" && changes) isInDoubt = true;
    return outcome.status === "ok" ? { value: outcome.value } : { error: outcome.message };
  }

  const ran = await runAlone(sandbox, {
    language: tool.language,
    code: tool.code,
    input: outer.arguments,
    artifacts: {},
    signal: outer.signal,
    untimed: outer.untimed,
    owner: outer.principal.userId ?? undefined,
    call: callSibling,
    print(text): void {
      printed = (printed + text).slice(-PRINTED_CHARS);
    },
  });
  if (isInDoubt)
    return {
      status: "unknown",
      message: `A request of ${tool.name} was sent, and may or may not have been carried out.`,
    };
  if ("value" in ran) return { status: "ok", value: asJson(ran.value) };
  const message = printed.trim() ? `${ran.error}\nIt printed: ${printed.trim()}` : ran.error;
  return sent > 0 ? { status: "unknown", message } : (refused ?? { status: "failed", message, rateLimit });
}

/** A script gives a file as `{ name, mime, bytes }`, as it does in a stage. */
function asJson(value: ScriptValue): Json {
  if (value instanceof Uint8Array) return asJson({ name: "file", bytes: value });
  if (Array.isArray(value)) return value.map(asJson);
  if (typeof value !== "object" || value === null || isExactNumber(value)) return value;
  const { name, mime, bytes } = value;
  if (typeof name === "string" && (bytes instanceof Uint8Array || typeof bytes === "string")) {
    const type = typeof mime === "string" ? mime : mimeOfName(name);
    return toToolFile({ name: cleanFileName(name), mime: type, bytes: Buffer.from(bytes) });
  }
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asJson(inner)]));
}
