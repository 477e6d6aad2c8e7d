import { z } from "zod";
import { skillsOf } from "../../../shared/app/stage-skills.ts";
import { isRecord, type Json, type JsonObject, jsonValue } from "../../../shared/json.ts";
import { withoutBytes } from "../../../shared/run/tool-file.ts";
import { checkJson, markScannedPages } from "../../platform/content/index.ts";
import { stringifyInTurns } from "../../platform/json/index.ts";
import { withinBudget } from "../budget.ts";
import type { CallOptions, EarlierWrite, StepOptions, ToolResult } from "../stages/context.ts";
import { Suspension } from "../stages/interruptions.ts";
import type { JournalEntry } from "../stages/journal.ts";
import { portFile } from "../stages/ports.ts";
import type { Attempt, StageRun, Unit } from "../stages/stage-run.ts";
import { principalOf, type Skill, type Tool, type ToolEffect } from "../tool.ts";
import { callApp, leftOutOf } from "./app-calls.ts";
import { EarlierWrites, effectKey, serviceOf } from "./earlier-writes.ts";
import { storedResult } from "./effect-rows.ts";
import { type CallEnd, callDry, callRead, callWithEffect } from "./effects.ts";
import { callInDatabase } from "./in-database.ts";

const toolResultSchema: z.ZodType<ToolResult> = z.union([
  z.object({
    ok: z.literal(true),
    value: jsonValue,
    standIn: z.boolean(),
    repeated: z.boolean().optional(),
    wroteNothing: z.boolean().optional(),
  }),
  z.object({
    ok: z.literal(false),
    message: z.string(),
    value: jsonValue.optional(),
    inDoubt: z.boolean().optional(),
    rateLimited: z.boolean().optional(),
  }),
]);

export type Step = <T>(
  name: string,
  schema: z.ZodType<T>,
  produce: () => Promise<JournalEntry<T>>,
  options?: StepOptions,
) => Promise<T>;

interface ToolRequest extends CallOptions {
  tool: string;
  args: Json;
  /** The key of an earlier attempt's write, which an agent asks for again before it has done anything new. */
  repeats?: string;
  /** An earlier attempt made it, and it is being settled. */
  isEarlier?: boolean;
}

/** Makes and journals the tool calls of one pass over a unit. */
export class ToolCaller {
  /** A call gave up on a service whose rate limit would fail other items too. */
  metRateLimit = false;
  readonly #attempt: Attempt;
  readonly #tools: StageTools;
  readonly #step: Step;
  readonly #earlier: EarlierWrites;
  readonly #calls: Promise<unknown>[] = [];
  readonly #suspensions: Suspension[] = [];
  /** An agent's writes that happened or may have, in order. `likeness` is equal for identical calls. */
  readonly #made: { key: string; likeness: string; isEarlier: boolean }[] = [];
  /** The keys, by likeness, of the calls whose App failed after it had written. The same call goes on from there. */
  readonly #unfinished = new Map<string, string>();
  /** By the key of a call of an App. */
  readonly #leftOut = new Map<string, number>();
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(attempt: Attempt, tools: StageTools, step: Step) {
    this.#attempt = attempt;
    this.#tools = tools;
    this.#step = step;
    this.#earlier = new EarlierWrites(attempt, tools.apps);
  }

  /** How many items are missing from the results that Apps have given. */
  get leftOut(): number {
    return [...this.#leftOut.values()].reduce((sum, count) => sum + count, 0);
  }

  call(name: string, request: ToolRequest): Promise<ToolResult> {
    const { tool, args, occurrence } = request;
    const found = this.#tools.find(tool, args);
    if (occurrence !== undefined || !found || !isRecord(args) || this.#effectOf(found, args) === "read")
      return this.#track(this.#journal(name, request, this.#keyOf(request, occurrence ?? 0)));
    const result = this.#lastWrite.then(() => this.#writeInTurn(name, request));
    this.#lastWrite = result;
    return this.#track(result);
  }

  async earlierWrites(): Promise<EarlierWrite[]> {
    const writes: EarlierWrite[] = [];
    for (const { effect, memo } of await this.#earlier.ofEarlierAttempts()) {
      const { key, tool, arguments: args } = effect;
      // A call of an App can be taken up later in this attempt, so what is said of it now is journaled.
      const stored = effect.child_run_id && this.#tools.find(tool, args) ? undefined : storedResult(effect);
      const result = stored ?? (await this.#journal(`earlier:${key}`, { tool, args, isEarlier: true }, key));
      const likeness = this.#keyOf({ tool, args }, 0);
      if (result.ok || result.inDoubt) this.#made.push({ key, likeness, isEarlier: true });
      if (effect.child_run_id && !result.ok && result.inDoubt) this.#unfinished.set(likeness, key);
      writes.push({ key, tool, arguments: args, result, memo });
    }
    return writes;
  }

  memos(): Promise<Json[]> {
    return this.#earlier.memos();
  }

  /** Waits for the calls that the executor left in flight, and returns every suspension that any call met. */
  async settle(): Promise<Suspension[]> {
    await Promise.all(this.#calls);
    return this.#suspensions;
  }

  #track(result: Promise<ToolResult>): Promise<ToolResult> {
    const ended = result.then(
      (value) => {
        this.metRateLimit ||= !value.ok && value.rateLimited === true;
      },
      (error: unknown) => error instanceof Suspension && this.#suspensions.push(error),
    );
    this.#calls.push(ended);
    return result;
  }

  /** The same write gets a new key once another has come between, as when a switch goes on, off and on again. */
  async #writeInTurn(name: string, request: ToolRequest): Promise<ToolResult> {
    const likeness = this.#keyOf(request, 0);
    const last = this.#made.at(-1);
    const unfinished = this.#unfinished.get(likeness);
    if (unfinished) {
      const result = await this.#journal(name, request, unfinished);
      if (result.ok) {
        this.#unfinished.delete(likeness);
        this.#made.push({ key: unfinished, likeness, isEarlier: false });
      }
      return result;
    }
    if (last?.likeness === likeness) return this.#journal(name, request, last.key);
    let key = likeness;
    for (let occurrence = 1; this.#made.some((write) => write.key === key); occurrence++)
      key = this.#keyOf(request, occurrence);
    const repeats = last?.isEarlier ? this.#made.find((write) => write.likeness === likeness)?.key : undefined;
    const result = await this.#journal(name, { ...request, repeats }, key);
    if (result.ok ? !(result.wroteNothing || (repeats && result.repeated)) : result.inDoubt)
      this.#made.push({ key, likeness, isEarlier: false });
    if (!result.ok && result.inDoubt && this.#tools.isApp(request.tool)) this.#unfinished.set(likeness, key);
    return result;
  }

  #keyOf({ tool, args }: ToolRequest, occurrence: number): string {
    return effectKey(this.#attempt.unit, tool, args, occurrence);
  }

  #effectOf(tool: Tool, args: JsonObject): ToolEffect {
    return tool.effect(args, { idempotent: this.#attempt.unit.stage.idempotent ?? false });
  }

  async #journal(name: string, request: ToolRequest, key: string): Promise<ToolResult> {
    const ended = await this.#earlier.during(key, () =>
      this.#step(name, toolResultSchema, async () => {
        const started = performance.now();
        const { result, outcome, record, usage, durationMs } = await this.#checkAndCall(name, request, key);
        const duration_ms = durationMs ?? Math.round(performance.now() - started);
        const shown = result.ok ? await traceText(result.value) : result.message;
        const call = { tool: request.tool, arguments: withoutBytes(request.args) };
        return {
          value: result,
          usage,
          alongside: record && (() => this.#attempt.stageRun.lease.changes.alongside.push(record)),
          trace: [{ kind: "tool", ...call, result: shown, outcome, duration_ms }],
        };
      }),
    );
    if (this.#tools.isApp(request.tool)) this.#leftOut.set(key, leftOutOf(ended));
    return ended;
  }

  async #checkAndCall(name: string, request: ToolRequest, key: string): Promise<CallEnd> {
    const attempt = this.#attempt;
    const { stageRun, unit } = attempt;
    const { args } = request;
    const tool = this.#tools.find(request.tool, args);
    if (!tool) return refusal(this.#tools.whyNot(request.tool));
    if (!isRecord(args)) return refusal(`The arguments of ${tool.name} must be an object.`);
    // An App's form checks its own answers.
    const checked = tool.app ? undefined : await checkJson(args, tool.parameters);
    if (checked?.ok === false) {
      return refusal(
        [`The arguments do not fit ${tool.name}.`, ...checked.issues.map(({ message }) => message)].join(" "),
      );
    }
    const call = {
      tool,
      service: serviceOf(tool, args),
      arguments: args,
      key,
      untimed: <T>(wait: () => Promise<T>) => attempt.time.excluding(wait),
      principal: principalOf(stageRun.run),
      ports: () => Object.fromEntries(Object.entries(unit.ports).map(([id, port]) => [id, portFile(id, port)])),
    };
    const effect = this.#effectOf(tool, args);
    if (tool.app) {
      if (effect === "read" && !request.isEarlier) return callApp(attempt, name, call, tool.app);
      const { memo, repeats, isEarlier = false } = request;
      const doubt = await this.#earlier.doubtAboutAgent(call, repeats);
      return callApp(attempt, name, call, tool.app, { memo, doubt, isEarlier });
    }
    if (effect === "read")
      return callRead(attempt, { ...call, tool: withinBudget(tool, stageRun.host.budget(attempt)) });
    if (stageRun.run.dry_run && !tool.inDatabase) return callDry(attempt, call);
    const doubt =
      request.occurrence === undefined
        ? await this.#earlier.doubtAboutAgent(call, request.repeats)
        : await this.#earlier.doubtAbout(call, request.concurrent ?? false);
    if (tool.inDatabase)
      return callInDatabase(attempt, { ...call, key: request.repeats ?? key }, { memo: request.memo, doubt });
    return callWithEffect(attempt, call, { idempotent: effect === "idempotent", memo: request.memo, doubt });
  }
}

function refusal(message: string): CallEnd {
  return { result: { ok: false, message }, outcome: "error" };
}

async function traceText(value: Json): Promise<string> {
  const text = await stringifyInTurns(value);
  // Taking the bytes out copies the whole value in one step, so a long reply that holds no file is spared it.
  return markScannedPages(text.includes('"base64":') ? await stringifyInTurns(withoutBytes(value)) : text, "is a scan");
}

/** A stage's tools, less those of connects that its run was not let use. */
export class StageTools {
  readonly apps: Tool[];
  readonly #tools: Tool[];
  readonly #withheld: Skill[];

  constructor({ definition, run }: StageRun, { stage, skills }: Unit, apps: Tool[]) {
    const all = skillsOf(definition, stage, skills);
    this.#withheld = all.filter(({ connect }) => connect && !run.connects.includes(connect.provider));
    this.apps = apps;
    this.#tools = [...all.filter((skill) => !this.#withheld.includes(skill)).flatMap(({ tools }) => tools), ...apps];
  }

  isApp(name: string): boolean {
    return this.apps.some((app) => app.name === name);
  }

  /** One for each name, described by all that share it. */
  get offered(): Tool[] {
    const byName = new Map<string, Tool>();
    for (const tool of this.#tools.filter(({ onlyAsStage }) => !onlyAsStage)) {
      const first = byName.get(tool.name);
      byName.set(tool.name, first ? { ...first, description: `${first.description} ${tool.description}` } : tool);
    }
    return [...byName.values()];
  }

  find(name: string, args: Json): Tool | undefined {
    const named = this.#tools.filter((tool) => tool.name === name);
    return named.find((tool) => !tool.takes || (isRecord(args) && tool.takes(args))) ?? named[0];
  }

  whyNot(name: string): string {
    const connect = this.#withheld.find(({ tools }) => tools.some((tool) => tool.name === name))?.connect;
    if (connect) return `${name} needs ${connect.name}, which was not connected when this run began.`;
    const known = this.offered.map((tool) => tool.name).join(", ");
    return `This stage has no tool called ${name}. ${known ? `It has: ${known}.` : "Give it a skill first."}`;
  }
}
