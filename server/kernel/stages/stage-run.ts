import pLimit from "p-limit";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Frame, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import type { Scope } from "../../../shared/language/values.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { type Path, pathIn, pathOf } from "../../../shared/run/path.ts";
import { isSmallBlob, putBlob } from "../../platform/blobs/index.ts";
import {
  type Content,
  contentFromBytes,
  isStored,
  loadContent,
  prepareContent,
  type StoredContent,
  storeContent,
} from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type MemoryReservation, memory } from "../../platform/memory/index.ts";
import type { Budget } from "../budget.ts";
import type { Iteration } from "../frames/iteration.ts";
import type { ReviewOpening } from "../gates.ts";
import type { NewRun } from "../launch.ts";
import type { Lease } from "../lease.ts";
import type { RunOwner } from "../owner.ts";
import { copyArtifact, type Named, type NewArtifact } from "../run-artifacts.ts";
import type { RunRecord } from "../run-record.ts";
import type { StopSignals } from "../scheduler.ts";
import { TURN_MS } from "../slots.ts";
import type { ArtifactRow, RunRow, StageRow, UnitRow } from "../tables.ts";
import type { Skill } from "../tool.ts";
import type {
  AppCall,
  ChildRequest,
  FlowValues,
  OfferedApp,
  StageContext,
  StageOutputs,
  StageResults,
} from "./context.ts";
import type { Suspension } from "./interruptions.ts";
import type { Journal } from "./journal.ts";
import { type OpenPorts, reserveResults } from "./ports.ts";
import type { TimeLimit } from "./time-limit.ts";

/** Gives a run, for as long as a worker holds it, what the kernel cannot know: executors, skills, budgets and checks. */
export type OpenHost = (run: RunRow) => RunHost;

export interface RunHost {
  forStage(stageRun: StageRun): StageHost;
  close(): void;
}

export interface StageHost {
  /** Before any work. `reused` is an earlier result that stands for this one. */
  begin(): Promise<{ skills: Skill[]; reused?: NewArtifact[] }>;
  /** Before the stage, or each of its items. It may refuse. */
  admit(): Promise<void>;
  execute(context: StageContext, attempt: Attempt): Promise<StageResults>;
  /** A hash of the answers and ports that the stage reads, but for the port that it loops over. */
  inputsHash(): Promise<string>;
  /** To be stored with its result, for checks to find it by. */
  reuseKey(): Promise<string | undefined>;
  budget(attempt: Attempt): Budget;
  /** Counts dollars towards the budgets. */
  spend(trx: Db, cost: number): Promise<void>;
  /** Whom the stage's review is for, unless it simply waits for the runner. */
  routeReview(): Promise<ReviewOpening | undefined>;
  prepareChild(db: Db, attempt: Attempt, request: ChildRequest): Promise<NewRun>;
  /** The stage's Apps as they are now, as tools with names that none of its other tools has. */
  offerApps(db: Db): Promise<OfferedApp[]>;
  prepareCall(db: Db, attempt: Attempt, call: AppCall): Promise<NewRun>;
  definitionOf(db: Db, run: RunRow): Promise<AppDefinition>;
}

/** What an executor is run on: a stage as a whole, or one item of its `for_each`. */
export interface Unit extends OpenPorts {
  stage: Stage;
  item: number;
  scope: Scope;
  flow: FlowValues;
  skills: Skill[];
  /** The run id that goes into its effects' keys. */
  keyRoot: string;
  /** Hashes of what the stage and the item are given. Earlier writes are its own only if they were made for the same. */
  inputs(): Promise<string>;
  itemFingerprint?: string;
}

/** One pass of an executor over a unit. */
export interface Attempt {
  stageRun: StageRun;
  unit: Unit;
  /** From 1. */
  number: number;
  journal: Journal;
  time: TimeLimit;
  signal: AbortSignal;
  /** Like `signal`, but it lets an effect in flight finish while the worker stops. */
  effectSignal: AbortSignal;
}

type UnitNews = Pick<UnitRow, "status"> &
  Partial<Pick<UnitRow, "attempt" | "spent_ms" | "fingerprint" | "label" | "error">>;

/** One stage or frame, from when its run's owner starts it until it ends, waits or is handed over. */
export class StageRun {
  readonly owner: RunOwner;
  readonly lease: Lease;
  readonly record: RunRecord;
  readonly run: RunRow;
  readonly definition: AppDefinition;
  readonly iteration: Iteration;
  readonly frame: Frame | undefined;
  /** Of a frame, the stage that has its setting. */
  readonly stage: Stage;
  readonly path: Path;
  /** Always current. */
  readonly row: StageRow;
  readonly signals: StopSignals;
  readonly host: StageHost;
  /** Items whose wait has ended since this start. */
  readonly wokenItems: number[] = [];
  /** Called when it has stored a step or an item. */
  onProgress: (() => void) | undefined;
  readonly #sleepers = new Set<() => void>();
  readonly #suspended = new Set<number>();
  readonly #reserved = new Map<number, MemoryReservation>();
  readonly #since = performance.now();
  readonly #turns = pLimit(1);
  #units = new Map<number, UnitRow>();

  constructor(owner: RunOwner, iteration: Iteration, id: string) {
    this.owner = owner;
    this.lease = owner.lease;
    this.record = owner.record;
    this.run = owner.record.run;
    this.definition = owner.definition;
    this.iteration = iteration;
    this.frame = framesOf(owner.definition).byId.get(id);
    this.path = pathIn(iteration.path, id);
    this.row = owner.record.stage(this.path);
    this.signals = owner.parts.worker.signals;
    const stage = graphOf(owner.definition).byUid.get(this.row.stage_uid);
    if (!stage) throw new Error(`Run ${this.run.id} has a stage that its definition lacks.`);
    this.stage = stage;
    this.host = owner.host.forStage(this);
  }

  /** The path of its stage, which for a frame is that of the stage's summing-up. */
  get stagePath(): Path {
    return pathIn(this.iteration.path, this.stage.id);
  }

  /** Nothing is stored from an earlier start. */
  get isFirstStart(): boolean {
    return this.row.starts === 1;
  }

  /** Nor has the unit been suspended in this one. */
  isFirstPass(item: number): boolean {
    return this.isFirstStart && !this.#suspended.has(item);
  }

  /** What a parent's stage has left for this child run, or Infinity. */
  get timeLeftMs(): number {
    const { time_limit_ms } = this.run;
    if (time_limit_ms === null) return Infinity;
    const spent = this.definition.stages.reduce((sum, { id }) => sum + this.record.stage(id).duration_ms, 0);
    return time_limit_ms - spent + this.row.duration_ms;
  }

  get approvesWrites(): boolean {
    return this.run.approve_writes || this.stage.approve_writes === true;
  }

  trace(item: number, entry: TraceEntry): void {
    if (!this.lease.lost.aborted && this.row.status === "running") this.record.trace(this.stagePath, item, entry);
  }

  /** A stage that makes progress is not what keeps killing its workers. */
  noteProgress(): void {
    this.lease.changes.isProgress = true;
    this.forgetDeaths();
    this.onProgress?.();
  }

  /** Those of the frames around it too. */
  forgetDeaths(): void {
    if (this.row.deaths > 0) this.record.updateStage(this.path, { deaths: 0 }, { isShown: false });
    this.iteration.frameRun?.forgetDeaths();
  }

  /** Tells it that a stage or an item within it can go on. */
  nudge(): void {
    for (const wake of this.#sleepers) wake();
  }

  /** Until one of `work` settles, or there is a nudge. */
  async sleep(work: Iterable<Promise<unknown>>): Promise<void> {
    let wake = (): void => undefined;
    const nudged = new Promise<void>((resolve) => (wake = resolve));
    this.#sleepers.add(wake);
    await Promise.race([nudged, ...work]);
    this.#sleepers.delete(wake);
  }

  /** For a query that must see all that the run has done so far. */
  async readCommitted<T>(query: (db: Db) => Promise<T>): Promise<T> {
    await this.lease.commit();
    return this.lease.read(query);
  }

  /** For the queries on the way to a gate. They take turns, so that the gates of a loop open in the order of its items. */
  readInTurn<T>(query: (db: Db) => Promise<T>): Promise<T> {
    return this.#turns(() => this.lease.read(query));
  }

  readContent(stored: StoredContent): Promise<Content> {
    const bytes = this.record.blob(stored.blob_hash);
    return bytes ? contentFromBytes(stored, bytes) : this.readCommitted((db) => loadContent(db, stored));
  }

  /** Waits for the memory to load these, and holds it until `releaseResults`, by when the unit has stored its own. */
  async reserveResults(item: number, artifacts: ArtifactRow[], time?: TimeLimit): Promise<void> {
    this.releaseResults(item);
    const untimed = time && (<T>(wait: () => Promise<T>) => time.excluding(wait));
    const signal = AbortSignal.any([this.lease.lost, this.signals.leaving]);
    this.#reserved.set(item, await reserveResults(artifacts, { owner: this.run.runner_id, signal, untimed }));
  }

  releaseResults(item: number): void {
    this.#reserved.get(item)?.release();
    this.#reserved.delete(item);
  }

  /** By their ids in the definition. */
  async readResults({ unit, time }: Attempt, artifacts: ArtifactRow[]): Promise<StageOutputs> {
    await this.reserveResults(unit.item, artifacts, time);
    const outputs: StageOutputs = {};
    for (const artifact of artifacts) outputs[artifact.def_id] = await this.readContent(artifact);
    return outputs;
  }

  /** Others wait for its slot or its memory, and it has had its turn. */
  shouldMakeWay(): boolean {
    const hasHadTurn = performance.now() - this.#since > TURN_MS;
    return this.owner.turnIsOver() || (hasHadTurn && memory.keepsOthersWaiting(this.run.runner_id));
  }

  /** Stores those of `defs` that `results` has. Small ones travel in the run's next commit. */
  async storeResults(defs: readonly Named[], results: StageResults): Promise<NewArtifact[]> {
    const newArtifacts: NewArtifact[] = [];
    for (const def of defs) {
      const result = Object.hasOwn(results, def.id) ? results[def.id] : undefined;
      if (result) newArtifacts.push(copyArtifact(isStored(result) ? result : await this.#store(def, result), def));
    }
    return newArtifacts;
  }

  /** Only an earlier start or a re-run can have left any. */
  async loadUnits(): Promise<void> {
    if (this.isFirstStart && !this.run.prior_run_id) return;
    const place = { run_id: this.run.id, stage_id: this.path };
    const rows = await this.readCommitted((db) =>
      db
        .selectFrom("run_units")
        .selectAll()
        .where((eb) => eb.and(place))
        .execute(),
    );
    this.#units = new Map(rows.map((row) => [row.item, row]));
  }

  /** A unit with no row is on its first attempt. */
  unit(item: number): UnitRow | undefined {
    return this.#units.get(item);
  }

  units(): UnitRow[] {
    return [...this.#units.values()];
  }

  saveUnit({ item, keyRoot }: Pick<Unit, "item" | "keyRoot">, news: UnitNews): void {
    const first = {
      run_id: this.run.id,
      stage_id: this.path,
      item,
      attempt: 1,
      spent_ms: 0,
      fingerprint: null,
      label: null,
    };
    const row: UnitRow = { ...first, ...this.#units.get(item), error: null, ...news, key_root: keyRoot };
    this.#units.set(item, row);
    this.lease.changes.units.set(pathOf(this.path, item), row);
  }

  /** The unit has nothing to do until its wait ends. */
  suspend(item: number, { wait }: Pick<Suspension, "wait">): Path {
    const path = pathOf(this.path, item);
    this.#suspended.add(item);
    this.owner.dispatch({ type: "suspended", path, wait });
    return path;
  }

  async #store({ id, language }: Named, content: Content): Promise<StoredContent> {
    if (isLarge(content)) return this.lease.read((db) => storeContent(db, content, id, language));
    const { stored, bytes } = await prepareContent(content, id, language);
    if (isSmallBlob(stored.size)) this.record.addBlob({ hash: stored.blob_hash, bytes });
    else await this.lease.read((db) => putBlob(db, bytes));
    return stored;
  }
}

/** A long table is stored as it is encoded, and is never whole in memory a second time. */
function isLarge(content: Content): boolean {
  return content.format === "csv" && content.table.rows.length > 1000;
}
