import { z } from "zod";
import { isRecord, type Json } from "../../shared/json.ts";
import { withoutBytes } from "../../shared/run/tool-file.ts";
import { checkJson } from "../artifacts/check-json.ts";
import { portFile } from "../stages/port-file.ts";
import type { ToolResult } from "../stages/stage-context.ts";
import { callWithinBudget } from "./attempt-budget.ts";
import { type Call, type CallEnd, callDry, callRead, callWithEffect } from "./effects.ts";
import { fingerprint } from "./fingerprint.ts";
import type { JournalEntry } from "./journal.ts";
import { principalOf } from "./principal.ts";
import type { StageTools } from "./stage-tools.ts";
import type { Attempt } from "./unit.ts";

export const toolResultSchema: z.ZodType<ToolResult> = z.union([
  z.object({ ok: z.literal(true), value: z.json(), standIn: z.boolean() }),
  z.object({ ok: z.literal(false), message: z.string(), value: z.json().optional() }),
]);

export interface ToolRequest {
  tool: string;
  args: Json;
  /** How many identical calls a script has made before this one. */
  occurrence: number;
}

/** Makes the journal entry for one tool call of an attempt. */
export class ToolCaller {
  readonly #attempt: Attempt;
  readonly #tools: StageTools;

  constructor(attempt: Attempt, tools: StageTools) {
    this.#attempt = attempt;
    this.#tools = tools;
  }

  keyOf({ tool, args, occurrence }: ToolRequest): string {
    const { keyRoot, stage, item } = this.#attempt.unit;
    return fingerprint([keyRoot, stage.uid, item, tool, args, occurrence]);
  }

  async call(request: ToolRequest): Promise<JournalEntry<ToolResult>> {
    const started = performance.now();
    const { result, outcome, record, usage } = await this.#checkAndCall(request);
    const duration_ms = Math.round(performance.now() - started);
    const shown = result.ok ? JSON.stringify(withoutBytes(result.value)) : result.message;
    return {
      value: result,
      usage,
      alongside: record,
      trace: [
        {
          kind: "tool",
          tool: request.tool,
          arguments: withoutBytes(request.args),
          result: shown,
          outcome,
          duration_ms,
        },
      ],
    };
  }

  async #checkAndCall(request: ToolRequest): Promise<CallEnd> {
    const { args } = request;
    const tool = this.#tools.find(request.tool, args);
    if (!tool) return refusal(this.#tools.whyNot(request.tool));
    if (!isRecord(args)) return refusal(`The arguments of ${tool.name} must be an object.`);
    const checked = checkJson(args, tool.parameters);
    if (!checked.ok) {
      return refusal(
        [`The arguments do not fit ${tool.name}.`, ...checked.issues.map(({ message }) => message)].join(" "),
      );
    }
    const { shift, unit } = this.#attempt;
    return this.#call({
      tool,
      arguments: args,
      key: this.keyOf(request),
      principal: principalOf(shift.hold.run),
      ports: () => Object.fromEntries(Object.entries(unit.ports).map(([id, port]) => [id, portFile(id, port)])),
    });
  }

  async #call(call: Call): Promise<CallEnd> {
    const attempt = this.#attempt;
    const effect = call.tool.effect(call.arguments, { idempotent: attempt.unit.stage.idempotent ?? false });
    if (effect === "read") return callWithinBudget(attempt, call, (read) => callRead(attempt, read));
    if (attempt.shift.hold.run.dry_run) return callDry(attempt, call);
    return callWithEffect(attempt, call, effect === "idempotent");
  }
}

function refusal(message: string): CallEnd {
  return { result: { ok: false, message }, outcome: "error" };
}
