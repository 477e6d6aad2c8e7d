import { setTimeout as sleep } from "node:timers/promises";
import { isRecord, type Json } from "../../../shared/json.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { REPLAY_PATIENCE_MS } from "../stages/context.ts";
import type { Attempt, Unit } from "../stages/stage-run.ts";
import type { EffectRow, GateRow } from "../tables.ts";
import type { Tool } from "../tool.ts";
import { cameToNothing, endEffect } from "./effect-rows.ts";

const POLL_MS = 25;

/** Why a write that the unit has not made before cannot simply be sent. */
export type Doubt =
  /** It is the write that its item made under `key`, at another place in the list. */
  | { kind: "moved"; key: string }
  /** It may be `earlier` in other words. `key` is that of the call which a person was first asked about. */
  | { kind: "differs"; earlier: EffectRow; key: string; gateName: string }
  /** Twice over, a person approved a call that the next pass did not make. */
  | { kind: "never_the_same"; approved: Json };

interface NewWrite {
  key: string;
  tool: Tool;
  service: string;
}

interface History {
  /** In the order made. */
  effects: Map<string, EffectRow>;
  /** Those that an earlier run made for other answers, ports or rows. */
  foreign: Set<EffectRow>;
  /** For each inherited write, the key that this unit would give it. */
  localKeys: Map<string, string>;
  memos: { key: string; attempt: number; memo: Json }[];
  approvals: Map<string, GateRow>;
  /** Each call that a person was asked about in this attempt, by the key of the write that it might repeat. */
  questions: Map<string, string>;
}

export function effectKey({ keyRoot, stage, item }: Unit, tool: string, args: Json, occurrence: number): string {
  return fingerprint([keyRoot, stage.uid, item, tool, args, occurrence]);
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
  readonly #apps: Tool[];
  #history: Promise<History> | undefined;
  /** The keys that this pass has asked for. */
  readonly #asked = new Set<string>();
  /** Earlier writes that a call of this pass has been taken to stand for. */
  readonly #paired = new Set<string>();
  #missing: EffectRow[] | undefined;
  #inFlight = 0;
  #lastActivity = 0;

  constructor(attempt: Attempt, apps: Tool[]) {
    this.#attempt = attempt;
    this.#apps = apps;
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
    const { effects, foreign, memos } = await this.#load();
    const byKey = new Map(memos.toReversed().map(({ key, memo }) => [key, memo]));
    return [...effects.values()]
      .filter((effect) => effect.attempt < this.#attempt.number && mayHaveHappened(effect) && !foreign.has(effect))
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

  /** For an executor that makes the same calls each time that it starts. */
  async doubtAbout(call: NewWrite, concurrent: boolean): Promise<Doubt | undefined> {
    const history = await this.#load();
    const { effects, localKeys, approvals, questions } = history;
    if (effects.has(call.key)) return undefined;
    const [moved] = [...localKeys].find(([, key]) => key === call.key) ?? [];
    if (moved) return { kind: "moved", key: moved };
    const askedAbout = effects.get([...questions].find(([, key]) => key === call.key)?.[0] ?? "");
    if (askedAbout) return this.#differs(history, call, askedAbout);
    if (approvals.has(call.key)) return undefined;

    const missing = (): EffectRow | undefined => this.#stillMissing(history).find((effect) => isLike(call, effect));
    if (concurrent) await this.#waitWhile(() => Boolean(missing() ?? this.#secondUnusedApproval(history)));
    const unused = this.#secondUnusedApproval(history);
    if (unused) return { kind: "never_the_same", approved: unused.call?.arguments ?? null };
    const earlier = missing();
    return earlier && this.#differs(history, call, earlier);
  }

  /**
   * An agent is shown its own writes, so only two things are in doubt: a call like one that was made for other input,
   * and one that `repeats` an earlier attempt's word for word.
   */
  async doubtAboutAgent(call: NewWrite, repeats: string | undefined): Promise<Doubt | undefined> {
    const history = await this.#load();
    const { effects, foreign, questions } = history;
    if (effects.has(call.key)) return undefined;
    const earlier =
      effects.get(repeats ?? "") ??
      [...foreign].find(
        (effect) =>
          (questions.get(effect.key) ?? call.key) === call.key &&
          !this.#asked.has(effect.key) &&
          !this.#paired.has(effect.key) &&
          isLike(call, effect),
      );
    return earlier && this.#differs(history, call, earlier, call.key);
  }

  #differs(
    { questions }: History,
    call: NewWrite,
    earlier: EffectRow,
    key: string = questions.get(earlier.key) ?? call.key,
  ): Doubt {
    this.#paired.add(earlier.key);
    return { kind: "differs", earlier, key, gateName: `${this.#questionPrefix}${earlier.key}:${key}` };
  }

  get #questionPrefix(): string {
    return `differs:${this.#attempt.number}:`;
  }

  /** A call that was sent on a person's word is stood for by the write that they were asked about. */
  #stillMissing({ effects, localKeys, questions }: History): EffectRow[] {
    this.#missing ??= [...effects.values()].filter(
      (effect) => mayHaveHappened(effect) && ![...questions.values()].includes(effect.key),
    );
    this.#missing = this.#missing.filter(
      ({ key }) =>
        !this.#paired.has(key) &&
        ![key, localKeys.get(key), questions.get(key)].some((own) => own && this.#asked.has(own)),
    );
    return this.#missing;
  }

  #secondUnusedApproval({ effects, approvals }: History): GateRow | undefined {
    const unused = [...approvals].flatMap(([key, gate]) =>
      gate.status === "approved" && !effects.has(key) && !this.#asked.has(key) ? [gate] : [],
    );
    return unused.find(({ created_at }) => unused.some(({ closed_at }) => closed_at && closed_at < created_at));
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

  /** For an earlier call of an App, which may have another name by now. */
  async #catchUp(db: Db, call: EffectRow): Promise<void> {
    call.tool = this.#apps.find(({ app }) => app?.appId === call.child_app_id)?.name ?? call.tool;
    if (!(await cameToNothing(db, call))) return;
    call.status = "failed";
    this.#attempt.stageRun.lease.changes.alongside.push((trx) => endEffect(trx, this.#attempt, call, "failed"));
  }

  #load(): Promise<History> {
    this.#history ??= this.#read();
    return this.#history;
  }

  async #read(): Promise<History> {
    const { stageRun, unit, number } = this.#attempt;
    const { run } = stageRun;
    const isFirstPass = stageRun.isFirstPass(unit.item) && number === 1 && !run.prior_run_id;
    if (isFirstPass)
      return {
        effects: new Map(),
        foreign: new Set(),
        localKeys: new Map(),
        memos: [],
        approvals: new Map(),
        questions: new Map(),
      };
    const place = { run_id: run.id, stage_id: stageRun.path, item: unit.item };
    const inputs = run.prior_run_id && (await unit.inputs());
    return stageRun.readCommitted(async (db) => {
      const effects = await db
        .selectFrom("run_effects")
        .selectAll()
        .where((eb) => eb.and({ ...place, in_child: false }))
        .orderBy("created_at")
        .execute();
      for (const effect of effects) if (effect.child_run_id && effect.attempt < number) await this.#catchUp(db, effect);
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
      const inherited = effects.filter((effect) => effect.attempt === 0 && mayHaveHappened(effect));
      const isOwn = (effect: EffectRow): boolean =>
        (effect.inputs ?? inputs) === inputs &&
        (effect.item_fingerprint ?? unit.itemFingerprint) === unit.itemFingerprint;
      const foreign = new Set(inherited.filter((effect) => !isOwn(effect)));
      const foreignKeys = new Set([...foreign].map(({ key }) => key));
      return {
        effects: new Map(effects.map((effect) => [effect.key, effect])),
        foreign,
        localKeys: localKeysOf(unit, inherited.filter(isOwn)),
        // Another row's random id must not become this one's.
        memos: memos.slice(memos.findLastIndex(({ key, attempt }) => attempt === 0 && foreignKeys.has(key)) + 1),
        approvals: new Map(named(approvalGateName(""))),
        questions: new Map(questions),
      };
    });
  }
}

function localKeysOf(unit: Unit, effects: EffectRow[]): Map<string, string> {
  const counts = new Map<string, number>();
  return new Map(
    effects.map(({ key, tool, arguments: args }) => {
      const first = effectKey(unit, tool, args, 0);
      const occurrence = counts.get(first) ?? 0;
      counts.set(first, occurrence + 1);
      return [key, effectKey(unit, tool, args, occurrence)];
    }),
  );
}

function isLike({ tool, service }: NewWrite, effect: EffectRow): boolean {
  return effect.tool === tool.name && serviceOf(tool, effect.arguments) === service;
}

function mayHaveHappened(effect: EffectRow | undefined): boolean {
  return effect !== undefined && effect.status !== "failed" && effect.status !== "dry_run";
}
