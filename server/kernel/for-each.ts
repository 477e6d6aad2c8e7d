import { isBatched } from "../../shared/app/loop-items.ts";
import { outputsOf } from "../../shared/app/port-types.ts";
import type { Stage } from "../../shared/app/stage.ts";
import { type ArtifactDef, type ForEach, STAGE_DEFAULTS } from "../../shared/app/stage.ts";
import { kindOf } from "../../shared/kinds/registry.ts";
import type { StageLog } from "../../shared/run/run.ts";
import { type RunError, type RunErrorCode, StageFailure } from "../../shared/run/run-error.ts";
import { type Content, conform } from "../platform/content/index.ts";
import { fingerprint } from "../platform/json/index.ts";
import { toRunError } from "./failures.ts";
import { gather } from "./gather.ts";
import { followItems } from "./inherited-writes.ts";
import { HandOver, Suspension } from "./interruptions.ts";
import { itemDefs } from "./item-types.ts";
import { type Items, splitItems } from "./items.ts";
import { requireKeptColumns, withColumnsKept } from "./keep-columns.ts";
import { requireFit } from "./require-fit.ts";
import { depositAll, findArtifacts, readContent, shelve } from "./run-artifacts.ts";
import { updateStage } from "./run-change.ts";
import { runUnit } from "./run-unit.ts";
import type { StageOutputs } from "./stage-context.ts";
import { contentsOf, loadResults, withResults } from "./stage-ports.ts";
import { itemScope } from "./stage-scope.ts";
import type { ArtifactRow, UnitRow } from "./tables.ts";
import { traceEvent } from "./trace-buffer.ts";
import type { Shift, Unit } from "./unit.ts";
import { loadUnits, saveUnit } from "./unit-rows.ts";

/** After one of these every further item would fail too, and the stage would seem to have succeeded. */
const AFFECTS_ALL: RunErrorCode[] = ["budget_exceeded", "rate_limited", "model_not_configured", "sandbox_unavailable"];
/** With this many writes in doubt in a row the service is down, and more items would only be more questions. */
const MOST_IN_DOUBT = 5;

/** Runs a stage once for each item. Each item's end is committed, so no finished item runs again. */
export class ForEachRun {
  readonly #shift: Shift;
  readonly #whole: Unit;
  readonly #loop: ForEach;
  readonly #saved: Map<number, UnitRow>;
  readonly #items: Items;
  /** The stage as one item sees it. */
  readonly #itemStage: Stage;
  /** The outputs that each item has a part of. A review's other ports come out as they went in. */
  readonly #gathered: ArtifactDef[];
  readonly #progress: NonNullable<StageLog["items"]>;
  readonly #suspensions: Suspension[] = [];
  /** Why no further item may start. */
  readonly #stops: unknown[] = [];
  #inDoubt = 0;

  constructor(shift: Shift, whole: Unit, loop: ForEach, saved: Map<number, UnitRow>) {
    this.#shift = shift;
    this.#whole = whole;
    this.#loop = loop;
    this.#saved = saved;
    const port = new Map(Object.entries(whole.ports)).get(loop.over);
    requireKeptColumns(loop, port);
    this.#items = splitItems(loop, port);
    this.#itemStage = { ...whole.stage, artifact_defs: itemDefs(whole.stage) };
    this.#gathered = outputsOf(shift.definition, whole.stage).filter(
      ({ id, uid }) => id === loop.over || whole.stage.artifact_defs.some((def) => def.uid === uid),
    );
    const available = this.#items.count;
    this.#progress = {
      total: Math.min(available, Math.ceil((shift.hold.run.max_items ?? Infinity) / (loop.batch_size ?? 1))),
      available,
      completed: 0,
      failed: 0,
    };
  }

  async run(): Promise<StageOutputs> {
    const unfinished = this.#unfinished();
    await this.#takeUpEarlierWrites(unfinished);
    const queue = unfinished.values();
    await this.#shift.hold.write((change) =>
      updateStage(change, this.#whole.stage.id, { items: JSON.stringify(this.#progress) }),
    );
    const lanes = this.#loop.concurrency ?? STAGE_DEFAULTS.concurrency;
    // Items under way are left to finish: cutting one short could leave an effect with no answer.
    await Promise.all(Array.from({ length: lanes }, () => this.#runLane(queue)));
    const failures = this.#stops.filter((stop) => stop instanceof StageFailure);
    if (this.#stops.length > 0) throw failures.find(({ stopsRun }) => stopsRun) ?? failures[0] ?? this.#stops[0];
    if (this.#suspensions.length > 0) throw Suspension.merge(this.#suspensions);
    return this.#gather();
  }

  #unfinished(): number[] {
    const unfinished: number[] = [];
    for (let item = 0; item < this.#progress.total; item++) {
      const row = this.#saved.get(item);
      if (row?.status === "failed" && row.error) this.#countFailure(item, row.error);
      else if (row?.status === "completed" && row.fingerprint === this.#fingerprint(item)) this.#progress.completed++;
      else unfinished.push(item);
    }
    return unfinished;
  }

  /** An index whose writes have gone to another gets new keys, or its new item would find those again. */
  async #takeUpEarlierWrites(unfinished: number[]): Promise<void> {
    const { hold } = this.#shift;
    if (!hold.run.prior_run_id) return;
    const renewed = await hold.write(async (change) => {
      const place = { run_id: hold.run.id, stage_id: this.#whole.stage.id };
      const left = await followItems(change.db, place, { unfinished, total: this.#progress.total }, (item) =>
        this.#fingerprint(item),
      );
      for (const item of left)
        await saveUnit(change, { ...this.#whole, item, keyRoot: hold.run.id }, { status: "pending" });
      return left.length > 0;
    });
    if (renewed) for (const [item, row] of await loadUnits(hold)) this.#saved.set(item, row);
  }

  async #runLane(queue: Iterable<number>): Promise<void> {
    let ended = 0;
    for (const item of queue) {
      if (this.#shift.stopping.aborted || (ended > 0 && this.#shift.turnIsOver())) this.#stops.push(new HandOver());
      if (this.#stops.length > 0 || this.#inDoubt >= MOST_IN_DOUBT) return;
      try {
        await this.#runItem(item);
        ended++;
        if (this.#inDoubt < MOST_IN_DOUBT) this.#inDoubt = 0;
      } catch (error) {
        if (!(error instanceof Suspension)) return void this.#stops.push(error);
        this.#suspensions.push(error);
        if (error.inDoubt) this.#inDoubt++;
        if (error.keepsPlace) return;
      }
    }
  }

  async #runItem(item: number): Promise<void> {
    const { stage, ports, scope, keyRoot } = this.#whole;
    const { over } = this.#loop;
    const source = this.#items.at(item);
    const saved = this.#saved.get(item);
    const itemFingerprint = this.#fingerprint(item);
    const unit: Unit = {
      ...this.#whole,
      stage: this.#itemStage,
      item,
      itemFingerprint,
      keyRoot: saved?.key_root ?? keyRoot,
    };
    try {
      const port = await source.read();
      const given = { ports: { ...ports, [over]: port }, scope: itemScope(scope, over, port) };
      const results = await runUnit(this.#shift, { ...unit, ...given }, saved);
      const outputs = await loadResults(results, (stored) => this.#shift.hold.read((db) => readContent(db, stored)));
      await this.#endItem(unit, withColumnsKept(stage, source, outputs));
    } catch (error) {
      if (!(error instanceof StageFailure)) throw error;
      await this.#endItem(unit, {}, toRunError(error, stage.id));
    }
  }

  async #endItem(unit: Unit, outputs: StageOutputs, error?: RunError): Promise<void> {
    const { hold } = this.#shift;
    const { item } = unit;
    const { label } = this.#items.at(item);
    const shelf = { run_id: hold.run.id, stage_id: unit.stage.id, role: "item", item } as const;
    const deposits = await hold.read((db) => depositAll(db, this.#gathered, outputs));
    if (error) this.#countFailure(item, error);
    else this.#progress.completed++;
    const items = JSON.stringify(this.#progress);
    await hold.write(async (change) => {
      await saveUnit(change, unit, {
        status: error ? "failed" : "completed",
        fingerprint: unit.itemFingerprint,
        label,
        error,
      });
      // A re-run may have brought along this item's result for other input.
      await change.db
        .deleteFrom("artifacts")
        .where((eb) => eb.and(shelf))
        .execute();
      await shelve(change.db, shelf, deposits);
      change.events.push(traceEvent(shelf.stage_id, item, { kind: "item_ended", label, error: error ?? null }));
      await updateStage(change, shelf.stage_id, { items, deaths: 0 });
    });
    hold.suspect = false;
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

  async #gather(): Promise<StageOutputs> {
    const { hold } = this.#shift;
    const { stage } = this.#whole;
    const parts = await hold.read((db) => findArtifacts(db, { run_id: hold.run.id, stage_id: stage.id, role: "item" }));
    return withResults(parts, { owner: hold.run.runner_id, signal: hold.lost }, () => this.#join(parts));
  }

  async #join(parts: ArtifactRow[]): Promise<StageOutputs> {
    const { hold } = this.#shift;
    const { stage, ports } = this.#whole;
    const outputs: StageOutputs = kindOf(stage).passesPorts ? contentsOf(ports) : {};
    for (const def of this.#gathered) {
      const results: Content[] = [];
      for (const part of parts) {
        if (part.def_id === def.id && part.item < this.#progress.total)
          results.push(await hold.read((db) => readContent(db, part)));
      }
      const whole = gather(def, results, isBatched(this.#loop));
      outputs[def.id] = hold.run.dry_run
        ? whole
        : requireFit(await conform(whole, def), `The items' results do not add up to a valid ${def.id}.`);
    }
    return outputs;
  }
}
