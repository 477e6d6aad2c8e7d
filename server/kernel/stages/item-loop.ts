import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { type ArtifactDef, type ForEach, STAGE_DEFAULTS } from "../../../shared/app/stage.ts";
import type { Wait } from "../../../shared/run/decide.ts";
import { type Path, pathOf, WHOLE_STAGE } from "../../../shared/run/path.ts";
import type { StageLog } from "../../../shared/run/run.ts";
import { type RunError, type RunErrorCode, StageFailure } from "../../../shared/run/run-error.ts";
import { type Content, conform } from "../../platform/content/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { findArtifacts, type NewArtifact } from "../run-artifacts.ts";
import { type PortValue, requireFit, type StageOutputs } from "./context.ts";
import { HandOver, toRunError } from "./interruptions.ts";
import { gather, type Items, splitItems } from "./items.ts";
import { requireKeptColumns } from "./keep-columns.ts";
import type { StageRun } from "./stage-run.ts";

/** After one of these every further item would fail too, and the stage would seem to have succeeded. */
const AFFECTS_ALL: RunErrorCode[] = ["budget_exceeded", "rate_limited", "model_not_configured", "sandbox_unavailable"];

/** With this many writes in doubt in a row the service is down, and more items would only be more questions. */
const MOST_IN_DOUBT = 5;

/** An item has been suspended, or has these results by the path of their stage. `alongside` commits with them. */
export type ItemEnd = { wait: Wait } | { results: Map<Path, NewArtifact[]>; alongside?(): void };

/** Takes each item of a `for_each` through its stage or its group. No finished item runs again, nor one that still waits. */
export abstract class ItemLoop {
  protected readonly stageRun: StageRun;
  protected readonly loop: ForEach;
  protected readonly items: Items;
  protected readonly progress: NonNullable<StageLog["items"]>;
  /** The items that wait. */
  readonly #waiting = new Map<number, Path>();
  /** Why no further item may start. */
  readonly #stops: unknown[] = [];
  #inDoubt = 0;
  /** The lanes that are at work on an item. */
  #busy = 0;

  constructor(stageRun: StageRun, loop: ForEach, ports: Record<string, PortValue>) {
    this.stageRun = stageRun;
    this.loop = loop;
    const port = new Map(Object.entries(ports)).get(loop.over);
    requireKeptColumns(loop, port);
    this.items = splitItems(loop, port);
    const available = this.items.count;
    this.progress = {
      total: Math.min(available, Math.ceil((stageRun.run.max_items ?? Infinity) / (loop.batch_size ?? 1))),
      available,
      completed: 0,
      failed: 0,
    };
  }

  /** Takes one item as far as it will go. A `StageFailure` fails the item. */
  protected abstract work(item: number): Promise<ItemEnd>;

  /** A re-run's list may have the same items in other places, and their writes must follow them. */
  protected abstract takeUpEarlierWrites(unfinished: number[]): Promise<void>;

  /** Returns the paths of the items that wait. With none, the results can be gathered. */
  async run(): Promise<Path[]> {
    const unfinished = this.#unfinished();
    if (this.stageRun.run.prior_run_id) await this.takeUpEarlierWrites(unfinished);
    this.#showProgress();
    const queue = unfinished.values();
    const lanes = this.loop.concurrency ?? STAGE_DEFAULTS.concurrency;
    // Items under way are left to finish: cutting one short could leave an effect with no answer.
    await Promise.all(Array.from({ length: lanes }, () => this.#runLane(queue).finally(() => this.stageRun.nudge())));
    const failures = this.#stops.filter((stop) => stop instanceof StageFailure);
    if (this.#stops.length > 0) throw failures.find(({ stopsRun }) => stopsRun) ?? failures[0] ?? this.#stops[0];
    return [...this.#waiting.values()];
  }

  protected fingerprint(item: number): string {
    return fingerprint([this.items.at(item).identity, this.loop.keep_columns ?? []]);
  }

  protected keyRoot(item: number): string {
    return this.stageRun.unit(item)?.key_root ?? this.stageRun.row.key_root;
  }

  /** Joins what the items made of these outputs of the stage at `stagePath`. */
  protected async join(stagePath: Path, defs: ArtifactDef[], { areBatches = false } = {}): Promise<StageOutputs> {
    const { stageRun } = this;
    const { run } = stageRun;
    const parts = await stageRun.readCommitted((db) =>
      findArtifacts(db, { run_id: run.id, stage_id: stagePath, role: "item" }),
    );
    await stageRun.reserveResults(WHOLE_STAGE, parts);
    const outputs: StageOutputs = {};
    for (const def of defs) {
      const results: Content[] = [];
      for (const part of parts) {
        if (part.def_id === def.id && part.item < this.progress.total) results.push(await stageRun.readContent(part));
      }
      const whole = gather(def, results, areBatches);
      outputs[def.id] = run.dry_run
        ? whole
        : requireFit(await conform(whole, def), `The items' results do not add up to a valid ${def.id}.`);
    }
    return outputs;
  }

  #unfinished(): number[] {
    const unfinished: number[] = [];
    // Only a re-run can have brought along a result for other input.
    const isRerun = this.stageRun.run.prior_run_id !== null;
    for (let item = 0; item < this.progress.total; item++) {
      const row = this.stageRun.unit(item);
      if (row?.status === "failed" && row.error) this.#countFailure(item, row.error);
      else if (row?.status === "completed" && (!isRerun || row.fingerprint === this.fingerprint(item)))
        this.progress.completed++;
      else unfinished.push(item);
    }
    return unfinished;
  }

  async #runLane(queue: Iterator<number, undefined>): Promise<void> {
    const { stageRun } = this;
    for (let worked = 0; ; ) {
      const item = this.#nextWoken() ?? queue.next().value;
      if (item === undefined) {
        // An item that is answered meanwhile must not have to wait for a slow one.
        if (this.#busy === 0) return;
        await stageRun.sleep([]);
        continue;
      }
      if (stageRun.signals.stopping.aborted || (worked > 0 && stageRun.shouldMakeWay()))
        this.#stops.push(new HandOver());
      if (this.#stops.length > 0 || this.#inDoubt >= MOST_IN_DOUBT) return;
      const path = pathOf(stageRun.path, item);
      let wait = stageRun.record.waits.get(path);
      try {
        if (!wait) {
          this.#busy++;
          wait = await this.#runItem(item).finally(() => this.#busy--);
          worked++;
        }
      } catch (error) {
        return void this.#stops.push(error);
      }
      if (wait) {
        this.#waiting.set(item, path);
        if (wait.inDoubt) this.#inDoubt++;
        if (wait.keepsPlace) return;
      } else if (this.#inDoubt < MOST_IN_DOUBT) {
        this.#inDoubt = 0;
      }
    }
  }

  /** An item that is answered need not wait for the rest of the list. */
  #nextWoken(): number | undefined {
    if (this.#inDoubt >= MOST_IN_DOUBT) return undefined;
    const { wokenItems } = this.stageRun;
    for (let item = wokenItems.shift(); item !== undefined; item = wokenItems.shift())
      if (this.#waiting.delete(item)) return item;
    return undefined;
  }

  async #runItem(item: number): Promise<Wait | undefined> {
    const { stageRun } = this;
    // Items that never wait would otherwise keep the event loop, and the commits, waiting.
    await (stageRun.lease.isBehind ? stageRun.lease.commit() : setImmediate());
    stageRun.lease.lost.throwIfAborted();
    try {
      const end = await this.work(item);
      if ("wait" in end) return end.wait;
      end.alongside?.();
      this.#endItem(item, end.results, null);
    } catch (error) {
      if (!(error instanceof StageFailure)) throw error;
      this.#endItem(item, new Map([[stageRun.stagePath, []]]), toRunError(error, stageRun.stage.id));
    } finally {
      stageRun.releaseResults(item);
    }
    return undefined;
  }

  #endItem(item: number, results: Map<Path, NewArtifact[]>, error: RunError | null): void {
    const { stageRun } = this;
    const { label } = this.items.at(item);
    if (error) this.#countFailure(item, error);
    else this.progress.completed++;
    const status = error ? "failed" : "completed";
    stageRun.saveUnit(
      { item, keyRoot: this.keyRoot(item) },
      { status, fingerprint: this.fingerprint(item), label, error },
    );
    for (const [stage_id, newArtifacts] of results) {
      const place = { stage_id, role: "item", item } as const;
      const ids = stageRun.record.addArtifacts(place, newArtifacts);
      // A re-run may have brought along this item's result for other input.
      if (!stageRun.run.prior_run_id || stageRun.frame) continue;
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
    this.stageRun.record.updateStage(this.stageRun.stagePath, { items: { ...this.progress } });
  }

  #countFailure(item: number, { code, message, stops_run, stage_id }: RunError): void {
    this.progress.failed++;
    if (this.loop.on_error === "skip" && !stops_run && !AFFECTS_ALL.includes(code)) return;
    const { label } = this.items.at(item);
    const which = `Item ${item + 1} of ${this.progress.total}${label ? ` (${label})` : ""}`;
    this.#stops.push(new StageFailure(code, `${which} failed. ${message}`, { stopsRun: stops_run, stageId: stage_id }));
  }
}
