import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { isBatched } from "../../../shared/app/loop-items.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { type ArtifactDef, type ForEach, STAGE_DEFAULTS, type Stage } from "../../../shared/app/stage.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import { type Path, pathOf, WHOLE_STAGE } from "../../../shared/run/path.ts";
import type { StageLog } from "../../../shared/run/run.ts";
import { type RunError, type RunErrorCode, StageFailure } from "../../../shared/run/run-error.ts";
import { type Content, conform } from "../../platform/content/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { findMovedItems, moveWrites } from "../effects/inherited-writes.ts";
import { findArtifacts } from "../run-artifacts.ts";
import { runUnit } from "./attempt.ts";
import { requireFit, type StageOutputs } from "./context.ts";
import { HandOver, Suspension, toRunError } from "./interruptions.ts";
import { gather, type Items, itemDefs, splitItems } from "./items.ts";
import { requireKeptColumns, withColumnsKept } from "./keep-columns.ts";
import { contentsOf, loadResults } from "./ports.ts";
import { itemScope } from "./scope.ts";
import type { StageRun, Unit } from "./stage-run.ts";

/** After one of these every further item would fail too, and the stage would seem to have succeeded. */
const AFFECTS_ALL: RunErrorCode[] = ["budget_exceeded", "rate_limited", "model_not_configured", "sandbox_unavailable"];
/** With this many writes in doubt in a row the service is down, and more items would only be more questions. */
const MOST_IN_DOUBT = 5;

/** Runs a stage once for each item. No finished item runs again, and nor does one that still waits. */
export class ForEachRun {
  readonly #stageRun: StageRun;
  readonly #whole: Unit;
  readonly #loop: ForEach;
  readonly #items: Items;
  /** The stage as one item sees it. */
  readonly #itemStage: Stage;
  /** The outputs that each item has a part of. A review's other ports come out as they went in. */
  readonly #gathered: ArtifactDef[];
  readonly #progress: NonNullable<StageLog["items"]>;
  /** The items that wait. */
  readonly #waiting = new Map<number, Path>();
  /** Why no further item may start. */
  readonly #stops: unknown[] = [];
  #inDoubt = 0;

  constructor(stageRun: StageRun, whole: Unit, loop: ForEach) {
    this.#stageRun = stageRun;
    this.#whole = whole;
    this.#loop = loop;
    const port = new Map(Object.entries(whole.ports)).get(loop.over);
    requireKeptColumns(loop, port);
    this.#items = splitItems(loop, port);
    this.#itemStage = { ...whole.stage, artifact_defs: itemDefs(whole.stage) };
    this.#gathered = outputsOf(stageRun.definition, whole.stage).filter(
      ({ id, uid }) => id === loop.over || whole.stage.artifact_defs.some((def) => def.uid === uid),
    );
    const available = this.#items.count;
    this.#progress = {
      total: Math.min(available, Math.ceil((stageRun.run.max_items ?? Infinity) / (loop.batch_size ?? 1))),
      available,
      completed: 0,
      failed: 0,
    };
  }

  /** Returns the paths of the items that wait. With none, the results can be gathered. */
  async run(): Promise<Path[]> {
    const unfinished = this.#unfinished();
    await this.#takeUpEarlierWrites(unfinished);
    this.#showProgress();
    const queue = unfinished.values();
    const lanes = this.#loop.concurrency ?? STAGE_DEFAULTS.concurrency;
    // Items under way are left to finish: cutting one short could leave an effect with no answer.
    await Promise.all(Array.from({ length: lanes }, () => this.#runLane(queue)));
    const failures = this.#stops.filter((stop) => stop instanceof StageFailure);
    if (this.#stops.length > 0) throw failures.find(({ stopsRun }) => stopsRun) ?? failures[0] ?? this.#stops[0];
    return [...this.#waiting.values()];
  }

  #unfinished(): number[] {
    const unfinished: number[] = [];
    // Only a re-run can have brought along a result for other input.
    const isRerun = this.#stageRun.run.prior_run_id !== null;
    for (let item = 0; item < this.#progress.total; item++) {
      const row = this.#stageRun.unit(item);
      if (row?.status === "failed" && row.error) this.#countFailure(item, row.error);
      else if (row?.status === "completed" && (!isRerun || row.fingerprint === this.#fingerprint(item)))
        this.#progress.completed++;
      else unfinished.push(item);
    }
    return unfinished;
  }

  /** An index whose writes have gone to another gets new keys, or its new item would find those again. */
  async #takeUpEarlierWrites(unfinished: number[]): Promise<void> {
    const stageRun = this.#stageRun;
    const { run, lease } = stageRun;
    if (!run.prior_run_id) return;
    const place = { run_id: run.id, stage_id: this.#whole.stage.id };
    const items = { unfinished, total: this.#progress.total };
    const moves = await stageRun.readCommitted((db) =>
      findMovedItems(db, place, items, (item) => this.#fingerprint(item)),
    );
    if (moves.length === 0) return;
    for (const { from } of moves) stageRun.saveUnit({ item: from, keyRoot: run.id }, { status: "pending" });
    lease.changes.alongside.push((trx) => moveWrites(trx, place, moves));
    await lease.commit();
  }

  async #runLane(queue: Iterator<number, undefined>): Promise<void> {
    const stageRun = this.#stageRun;
    for (let ended = 0; ; ) {
      const item = this.#nextWoken() ?? queue.next().value;
      if (item === undefined) return;
      if (stageRun.signals.stopping.aborted || (ended > 0 && stageRun.shouldMakeWay()))
        this.#stops.push(new HandOver());
      if (this.#stops.length > 0 || this.#inDoubt >= MOST_IN_DOUBT) return;
      const path = pathOf(this.#whole.stage.id, item);
      let wait = stageRun.record.waits.get(path);
      try {
        if (!wait) await this.#runItem(item);
      } catch (error) {
        if (!(error instanceof Suspension)) return void this.#stops.push(error);
        stageRun.suspend(item, error);
        wait = error.wait;
      }
      if (wait) {
        this.#waiting.set(item, path);
        if (wait.inDoubt) this.#inDoubt++;
        if (wait.keepsPlace) return;
      } else {
        ended++;
        if (this.#inDoubt < MOST_IN_DOUBT) this.#inDoubt = 0;
      }
    }
  }

  /** An item that is answered need not wait for the rest of the list. */
  #nextWoken(): number | undefined {
    if (this.#inDoubt >= MOST_IN_DOUBT) return undefined;
    const { wokenItems } = this.#stageRun;
    for (let item = wokenItems.shift(); item !== undefined; item = wokenItems.shift())
      if (this.#waiting.delete(item)) return item;
    return undefined;
  }

  async #runItem(item: number): Promise<void> {
    const stageRun = this.#stageRun;
    const { stage, ports, scope, keyRoot } = this.#whole;
    const { over } = this.#loop;
    const source = this.#items.at(item);
    const unit: Unit = {
      ...this.#whole,
      stage: this.#itemStage,
      item,
      itemFingerprint: this.#fingerprint(item),
      keyRoot: stageRun.unit(item)?.key_root ?? keyRoot,
    };
    // Items that never wait would otherwise keep the event loop, and the commits, waiting.
    await (stageRun.lease.isBehind ? stageRun.lease.commit() : setImmediate());
    stageRun.lease.lost.throwIfAborted();
    try {
      const port = await source.read();
      const given = { ports: { ...ports, [over]: port }, scope: itemScope(scope, over, port) };
      const results = await runUnit(stageRun, { ...unit, ...given });
      const outputs = await loadResults(results, (stored) => stageRun.readContent(stored));
      await this.#endItem(unit, withColumnsKept(stage, source, outputs));
    } catch (error) {
      if (!(error instanceof StageFailure)) throw error;
      await this.#endItem(unit, {}, toRunError(error, stage.id));
    } finally {
      stageRun.releaseResults(item);
    }
  }

  async #endItem(unit: Unit, outputs: StageOutputs, error: RunError | null = null): Promise<void> {
    const stageRun = this.#stageRun;
    const { item } = unit;
    const { label } = this.#items.at(item);
    const place = { stage_id: unit.stage.id, role: "item", item } as const;
    const newArtifacts = await stageRun.storeResults(this.#gathered, outputs);
    if (error) this.#countFailure(item, error);
    else this.#progress.completed++;
    stageRun.saveUnit(unit, {
      status: error ? "failed" : "completed",
      fingerprint: unit.itemFingerprint,
      label,
      error,
    });
    const ids = stageRun.record.addArtifacts(place, newArtifacts);
    // A re-run may have brought along this item's result for other input.
    if (stageRun.run.prior_run_id) {
      stageRun.lease.changes.alongside.push((trx) =>
        trx
          .deleteFrom("artifacts")
          .where((eb) => eb.and({ run_id: stageRun.run.id, ...place }))
          .where(sql<boolean>`id <> all(${ids})`)
          .execute(),
      );
    }
    stageRun.trace(item, { kind: "item_ended", label, error });
    stageRun.noteProgress();
    this.#showProgress();
  }

  #showProgress(): void {
    this.#stageRun.record.updateStage(this.#whole.stage.id, { items: { ...this.#progress } });
  }

  #countFailure(item: number, { code, message, stops_run }: RunError): void {
    this.#progress.failed++;
    if (this.#loop.on_error === "skip" && !stops_run && !AFFECTS_ALL.includes(code)) return;
    const { label } = this.#items.at(item);
    const which = `Item ${item + 1} of ${this.#progress.total}${label ? ` (${label})` : ""}`;
    this.#stops.push(new StageFailure(code, `${which} failed. ${message}`, { stopsRun: stops_run }));
  }

  #fingerprint(item: number): string {
    return fingerprint([this.#items.at(item).identity, this.#loop.keep_columns ?? []]);
  }

  async gather(): Promise<StageOutputs> {
    const stageRun = this.#stageRun;
    const { run, stage } = stageRun;
    const parts = await stageRun.readCommitted((db) =>
      findArtifacts(db, { run_id: run.id, stage_id: stage.id, role: "item" }),
    );
    await stageRun.reserveResults(WHOLE_STAGE, parts);
    const { ports } = this.#whole;
    const outputs: StageOutputs = kindOf(stage).passesPorts ? contentsOf(ports) : {};
    for (const def of this.#gathered) {
      const results: Content[] = [];
      for (const part of parts) {
        if (part.def_id === def.id && part.item < this.#progress.total) results.push(await stageRun.readContent(part));
      }
      const whole = gather(def, results, isBatched(this.#loop));
      outputs[def.id] = run.dry_run
        ? whole
        : requireFit(await conform(whole, def), `The items' results do not add up to a valid ${def.id}.`);
    }
    return outputs;
  }
}
