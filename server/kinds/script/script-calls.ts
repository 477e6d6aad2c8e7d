import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { isRecord, type Json, stringifyJson } from "../../../shared/json.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { REPLAY_PATIENCE_MS, type StageContext } from "../../kernel/index.ts";
import { type Reading, readingsSchema, type ToolAnswer } from "../../platform/sandbox/index.ts";

/** What a script has read since the memo before: `readings` go on from the first `from` of all the earlier ones. */
const memoSchema = z.object({ from: z.int(), readings: readingsSchema });
/** The source under which the order of the calls' answers is kept, beside the clock and the random values. */
const ANSWERS = "answer";
const MOST_READINGS = 200_000;
const DIVERGED =
  "The script had to start again to wait for memory, and then made other calls than before, which were not sent. Retry the run.";

/**
 * Answers `ctx.call`, and keeps all that could make a script differ when it starts again: its clock, its random
 * values and the order of its answers. A call is journaled under what it asks for, not under its place in the script.
 */
export class ScriptCalls {
  /** What the script's own sources gave before. */
  earlier: Reading[] = [];
  readonly #context: Pick<StageContext, "callTool">;
  readonly #counts = new Map<string, number>();
  readonly #pending = new Set<Promise<unknown>>();
  readonly #readings: Reading[];
  #stored: number;
  /** The calls in the order in which they were answered before, with the next one last. */
  #answerOrder: string[] = [];
  /** Answers that wait for their turn. */
  readonly #held = new Map<string, () => void>();
  #patience: NodeJS.Timeout | undefined;
  readonly #made = new Set<string>();
  /** After `rewind`, the calls that were made and have not come up again. */
  readonly #owed = new Set<string>();

  constructor(context: Pick<StageContext, "callTool">, memos: Json[]) {
    this.#context = context;
    this.#readings = [];
    for (const { from, readings } of memos.flatMap((memo) => memoSchema.safeParse(memo).data ?? [])) {
      this.#readings.splice(from);
      this.add(readings);
    }
    this.#stored = this.#readings.length;
    this.rewind();
  }

  /** The script is about to start from its first line. The journal answers the calls that it has made. */
  rewind(): void {
    this.#counts.clear();
    for (const name of this.#made) this.#owed.add(name);
    this.earlier = this.#readings.filter(([source]) => source !== ANSWERS);
    this.#answerOrder = this.#readings.flatMap(([source, name]) => (source === ANSWERS ? `${name}` : [])).reverse();
  }

  add(readings: Reading[]): void {
    for (const reading of readings.slice(0, MOST_READINGS - this.#readings.length)) this.#readings.push(reading);
  }

  async call(tool: string, args: Json): Promise<ToolAnswer> {
    const identity = `call:${tool}:${fingerprint(args)}`;
    const occurrence = this.#counts.get(identity) ?? 0;
    this.#counts.set(identity, occurrence + 1);
    const options = { occurrence, concurrent: true, memo: () => this.#memo() };
    const name = `${identity}:${occurrence}`;
    if (!this.#owed.delete(name) && this.#owed.size > 0) await this.#caughtUp();
    this.#made.add(name);
    const pending = this.#context.callTool(name, tool, args, options);
    this.#pending.add(pending);
    clearTimeout(this.#patience);
    const result = await pending.finally(() => this.#pending.delete(pending));
    await new Promise<void>((answer) => {
      this.#held.set(fingerprint([identity, occurrence]).slice(0, 16), answer);
      // Not before this call awaits its turn, or it would go on after the calls that it lets through.
      queueMicrotask(() => this.#answerInOrder());
    });
    return result.ok ? { value: result.value } : { error: result.message };
  }

  /** A write that is under way when the script fails must still get its answer journaled. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#pending);
    this.#giveUpOrder();
  }

  /** A new call may be an earlier write with other arguments, which the journal would not know for one. */
  async #caughtUp(): Promise<void> {
    for (let owed = Number.POSITIVE_INFINITY; this.#owed.size > 0; ) {
      if (this.#owed.size === owed) throw new StageFailure("script_error", DIVERGED);
      owed = this.#owed.size;
      await sleep(REPLAY_PATIENCE_MS);
    }
  }

  #memo(): Json {
    const from = this.#stored;
    this.#stored = this.#readings.length;
    return { from, readings: this.#readings.slice(from) };
  }

  #answerInOrder(): void {
    clearTimeout(this.#patience);
    for (;;) {
      const name = this.#answerOrder.at(-1) ?? this.#held.keys().next().value;
      const answer = name === undefined ? undefined : this.#held.get(name);
      if (name === undefined || !answer) break;
      if (!this.#answerOrder.pop()) this.add([[ANSWERS, name, 1]]);
      this.#held.delete(name);
      answer();
    }
    if (this.#held.size > 0 && this.#pending.size === 0)
      this.#patience = setTimeout(() => this.#giveUpOrder(), REPLAY_PATIENCE_MS);
  }

  /** The script has taken another way, as when a read has a new answer. */
  #giveUpOrder(): void {
    this.#answerOrder.length = 0;
    this.#answerInOrder();
  }
}

function fingerprint(args: Json): string {
  const canonical = stringifyJson(args, (_key, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
  return createHash("sha256").update(canonical).digest("hex").slice(0, 32);
}
