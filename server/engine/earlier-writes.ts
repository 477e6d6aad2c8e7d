import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { isRecord, type Json } from "../../shared/json.ts";
import type { Db } from "../db/database.ts";
import { inBatches } from "../db/in-batches.ts";
import type { EffectRow, GateRow } from "../db/tables/runs.ts";
import type { Tool } from "../skills/tool.ts";
import { REPLAY_PATIENCE_MS } from "../stages/stage-context.ts";
import type { Attempt } from "./unit.ts";

const POLL_MS = 25;

/** Why a write that the unit has not made before cannot simply be sent. */
export type Doubt =
  /** It may be `earlier` in other words. `key` is that of the call which a person was first asked about. */
  | { kind: "differs"; earlier: EffectRow; key: string; gateName: string }
  /** Twice over, a person approved a call that the next pass did not make. */
  | { kind: "never_the_same" };

interface History {
  /** In the order made. */
  effects: Map<string, EffectRow>;
  memos: { key: string; attempt: number; memo: Json }[];
  approvals: Map<string, GateRow>;
  /** Each call that a person was asked about in this attempt, by the key of the write that it might repeat. */
  questions: Map<string, string>;
}

export function approvalGateName(key: string): string {
  return `approval:${key}`;
}

/** Where a call goes: the host of its address, or else its tool. */
export function serviceOf({ name, urlArguments = [] }: Pick<Tool, "name" | "urlArguments">, args: Json): string {
  const urls = urlArguments.map((argument) => URL.parse(String(isRecord(args) && args[argument])));
  return urls.find((url) => url !== null)?.host ?? name;
}

/** What a unit had written when this pass began, and which of those writes the pass has come to again. */
export class EarlierWrites {
  readonly #attempt: Attempt;
  #history: Promise<History> | undefined;
  /** The keys that this pass has asked for. */
  readonly #asked = new Set<string>();
  /** Earlier writes that a call of this pass has been taken to stand for. */
  readonly #paired = new Set<string>();
  #missing: EffectRow[] | undefined;
  #inFlight = 0;
  #lastActivity = 0;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  /** Every call goes through here, whether it is made or answered from the journal. */
  async during<T>(key: string, call: () => Promise<T>): Promise<T> {
    this.#asked.add(key);
    this.#inFlight++;
    try {
      return await call();
    } finally {
      this.#inFlight--;
      this.#lastActivity = performance.now();
    }
  }

  async ofEarlierAttempts(): Promise<{ effect: EffectRow; memo: Json | undefined }[]> {
    const { effects, memos } = await this.#load();
    const byKey = new Map(memos.toReversed().map(({ key, memo }) => [key, memo]));
    return [...effects.values()]
      .filter((effect) => effect.attempt < this.#attempt.number && mayHaveHappened(effect))
      .map((effect) => ({ effect, memo: byKey.get(effect.key) }));
  }

  /** A new attempt is free to differ after the last write that stands, so a refused call does not keep its old time. */
  async memos(): Promise<Json[]> {
    const { effects, memos } = await this.#load();
    const last = memos.findLastIndex(
      ({ key, attempt }) => attempt === this.#attempt.number || mayHaveHappened(effects.get(key)),
    );
    return memos.slice(0, last + 1).map(({ memo }) => memo);
  }

  async doubtAbout(
    call: { key: string; tool: Tool; service: string },
    concurrent: boolean,
  ): Promise<Doubt | undefined> {
    const history = await this.#load();
    const { effects, approvals, questions } = history;
    if (effects.has(call.key)) return undefined;
    const differs = (earlier: EffectRow): Doubt => {
      const key = questions.get(earlier.key) ?? call.key;
      this.#paired.add(earlier.key);
      return { kind: "differs", earlier, key, gateName: `${this.#questionPrefix}${earlier.key}:${key}` };
    };
    const askedAbout = effects.get([...questions].find(([, key]) => key === call.key)?.[0] ?? "");
    if (askedAbout) return differs(askedAbout);
    if (approvals.has(call.key)) return undefined;

    const missing = (): EffectRow | undefined =>
      this.#stillMissing(history).find(
        (effect) => effect.tool === call.tool.name && serviceOf(call.tool, effect.arguments) === call.service,
      );
    if (concurrent) await this.#waitWhile(() => missing() !== undefined || this.#isNeverTheSame(history));
    if (this.#isNeverTheSame(history)) return { kind: "never_the_same" };
    const earlier = missing();
    return earlier && differs(earlier);
  }

  get #questionPrefix(): string {
    return `differs:${this.#attempt.number}:`;
  }

  /** A call that was sent on a person's word is stood for by the write that they were asked about. */
  #stillMissing({ effects, questions }: History): EffectRow[] {
    this.#missing ??= [...effects.values()].filter(
      (effect) => mayHaveHappened(effect) && ![...questions.values()].includes(effect.key),
    );
    this.#missing = this.#missing.filter(
      ({ key }) => !this.#asked.has(key) && !this.#paired.has(key) && !this.#asked.has(questions.get(key) ?? key),
    );
    return this.#missing;
  }

  #isNeverTheSame({ effects, approvals }: History): boolean {
    const unused = [...approvals].flatMap(([key, gate]) =>
      gate.status === "approved" && !effects.has(key) && !this.#asked.has(key) ? [gate] : [],
    );
    return unused.some(({ closed_at }) => closed_at && unused.some(({ created_at }) => created_at > closed_at));
  }

  /** Calls that run side by side may come in another order, so those that are missing get time to turn up. */
  async #waitWhile(isMissing: () => boolean): Promise<void> {
    if (!isMissing()) return;
    const { time, signal } = this.#attempt;
    this.#inFlight--;
    this.#lastActivity = performance.now();
    const isBusy = (): boolean => this.#inFlight > 0 || performance.now() - this.#lastActivity < REPLAY_PATIENCE_MS;
    await time.excluding(async () => {
      while (isMissing() && isBusy() && !signal.aborted) await sleep(POLL_MS);
    });
    this.#inFlight++;
    signal.throwIfAborted();
  }

  #load(): Promise<History> {
    this.#history ??= this.#read();
    return this.#history;
  }

  async #read(): Promise<History> {
    const { shift, unit, number } = this.#attempt;
    const { run, row } = shift.hold;
    const isFirstPass = row.claim === 1 && number === 1 && !run.prior_run_id;
    if (isFirstPass) return { effects: new Map(), memos: [], approvals: new Map(), questions: new Map() };
    const place = { run_id: run.id, stage_id: unit.stage.id, item: unit.item };
    return shift.hold.read(async (db) => {
      const effects = await db
        .selectFrom("run_effects")
        .selectAll()
        .where((eb) => eb.and(place))
        .orderBy("created_at")
        .execute();
      const memos = await db
        .selectFrom("run_write_memos")
        .select(["key", "attempt", "memo"])
        .where((eb) => eb.and(place))
        .orderBy("position")
        .execute();
      const gates = await db
        .selectFrom("gates")
        .selectAll()
        .where((eb) => eb.and(place))
        .execute();
      const named = (prefix: string): [string, GateRow][] =>
        gates.flatMap((gate) => (gate.name.startsWith(prefix) ? [[gate.name.slice(prefix.length), gate]] : []));
      const questions = named(this.#questionPrefix).map(([keys]): [string, string] => {
        const [earlier = "", key = ""] = keys.split(":");
        return [earlier, key];
      });
      return {
        effects: new Map(effects.map((effect) => [effect.key, effect])),
        memos,
        approvals: new Map(named(approvalGateName(""))),
        questions: new Map(questions),
      };
    });
  }
}

function mayHaveHappened(effect: EffectRow | undefined): boolean {
  return effect !== undefined && effect.status !== "failed" && effect.status !== "dry_run";
}

/** Gives a stage of a re-run the writes that it made in the run before, with their memos. */
export async function inheritWrites(
  db: Db,
  place: Pick<EffectRow, "run_id" | "stage_id">,
  effects: EffectRow[],
): Promise<void> {
  const [prior] = effects;
  if (!prior) return;
  const copies = effects.map((effect) => ({
    ...effect,
    ...place,
    arguments: JSON.stringify(effect.arguments),
    result: JSON.stringify(effect.result),
    inherited: true,
    attempt: 0,
  }));
  await inBatches(copies, (rows) => db.insertInto("run_effects").values(rows).execute());
  await sql`
    insert into run_write_memos (run_id, stage_id, item, position, key, attempt, memo)
    select ${place.run_id}, ${place.stage_id}, item, position, key, 0, memo from run_write_memos
    where run_id = ${prior.run_id} and stage_id = ${prior.stage_id}
      and item = any(${[...new Set(effects.map(({ item }) => item))]}::integer[])
  `.execute(db);
}
