import type { AppDefinition } from "../../shared/app/definition.ts";
import { flowOf } from "../../shared/app/frames.ts";
import { startsRuns } from "../../shared/kinds/registry.ts";
import { type Change, DEATH_LIMIT, decide, type KernelEvent, type StageEnd } from "../../shared/run/decide.ts";
import { isFrameId, type Path, parsePath, pathIn, splitPath, WHOLE_STAGE } from "../../shared/run/path.ts";
import { type Plan, plan } from "../../shared/run/plan.ts";
import { hasEnded } from "../../shared/run/run.ts";
import type { Log } from "../platform/config/index.ts";
import { type Db, patiently } from "../platform/db/index.ts";
import { RateLimits } from "./effects/rate-limits.ts";
import { endRun, type RunHooks, recordEnd, withdraw } from "./end-run.ts";
import { Iteration } from "./frames/iteration.ts";
import { runFrame } from "./frames/run-frame.ts";
import { appendEvents } from "./gates.ts";
import type { Launched } from "./launch.ts";
import { type Lease, LeaseLost } from "./lease.ts";
import { outputRole, runDuration } from "./rows.ts";
import { loadRun, RunRecord } from "./run-record.ts";
import type { WorkerContext } from "./scheduler.ts";
import { loadSignals } from "./signals.ts";
import { TURN_MS } from "./slots.ts";
import { runStage, type StageResult } from "./stages/run-stage.ts";
import { describeSkip } from "./stages/skips.ts";
import { type OpenHost, type RunHost, StageRun } from "./stages/stage-run.ts";

const TICK_MS = 1000;

export interface OwnerParts {
  db: Db;
  log: Log;
  hooks: RunHooks;
  worker: WorkerContext;
  /** Where the server is reached from outside. */
  origin: string;
  openHost: OpenHost;
  /** Of the runs in this worker, by root run. */
  rateLimits: Map<string, { limits: RateLimits; users: number }>;
}

/** Takes a run as far as it will go, and gives its lease up. `launched` spares a run that was just stored the loading. */
export async function advanceRun(parts: OwnerParts, lease: Lease, launched?: Launched): Promise<void> {
  const { db, hooks, rateLimits } = parts;
  const rows = launched ? undefined : await lease.read((from) => loadRun(from, lease.id));
  const record = launched?.record ?? (rows && new RunRecord(lease, rows));
  if (!record) return;
  record.target = lease;
  const { run } = record;
  if (hasEnded(run.status)) return patiently(lease.lost, () => endRun(db, hooks, run.id, run));

  const definition = launched?.definition ?? (await lease.read((from) => hooks.definitionOf(from, run)));
  const family = rateLimits.get(run.root_run_id) ?? { limits: new RateLimits(), users: 0 };
  rateLimits.set(run.root_run_id, family);
  family.users++;
  try {
    await new RunOwner(parts, lease, record, definition, family.limits).advance({ isNew: launched !== undefined });
  } finally {
    if (--family.users === 0) rateLimits.delete(run.root_run_id);
  }
}

/** Feeds a run's events to `decide`, applies the changes, and starts the stages that become ready. */
export class RunOwner {
  readonly lease: Lease;
  readonly record: RunRecord;
  readonly definition: AppDefinition;
  readonly rateLimits: RateLimits;
  readonly parts: OwnerParts;
  readonly host: RunHost;
  readonly #since = performance.now();
  /** The run's own stages and frames that are being worked on, each of which has a slot. */
  readonly #running = new Set<string>();
  /** By path, those within frames too. */
  readonly #starts = new Map<Path, StageRun>();
  readonly #whole: Iteration;
  /** Stages, and costs that may have to be charged apart. */
  readonly #unsettled = new Set<Promise<unknown>>();
  #hasSignals = false;
  #hasNews = false;
  #wake: (() => void) | undefined;

  constructor(parts: OwnerParts, lease: Lease, record: RunRecord, definition: AppDefinition, rateLimits: RateLimits) {
    this.parts = parts;
    this.lease = lease;
    this.record = record;
    this.definition = definition;
    this.rateLimits = rateLimits;
    this.host = parts.openHost(record.run);
    this.#whole = new Iteration(record, definition);
  }

  async advance({ isNew }: { isNew: boolean }): Promise<void> {
    const { lease, record } = this;
    const tick = setInterval(this.#nudge, TICK_MS);
    const stopListening = this.parts.worker.slots.onFree(this.#nudge);
    lease.lost.addEventListener("abort", this.#nudge);
    lease.onSignals = () => {
      this.#hasSignals = true;
      this.#nudge();
    };
    this.#hasSignals = !isNew;
    try {
      if (record.run.status === "pending") record.updateRun({ status: "running" });
      this.takeUp(this.#whole);
      await this.#loop();
    } finally {
      clearInterval(tick);
      stopListening();
      if (this.#running.size > 0) lease.drop();
      while (this.#unsettled.size > 0) await Promise.all(this.#unsettled);
      this.host.close();
    }
  }

  /** Other runs are waiting for this one's place, and it would be free if the stage that asks stopped. */
  turnIsOver(): boolean {
    return this.#running.size <= 1 && this.parts.worker.slots.isContended && performance.now() - this.#since > TURN_MS;
  }

  dispatch(event: KernelEvent): void {
    this.#apply(decide(this.record, event));
  }

  async receiveSignals(): Promise<void> {
    this.#hasSignals = false;
    const rows = await this.lease.read((db) => loadSignals(db, this.lease.id));
    for (const subject of this.record.receive(rows)) this.dispatch({ type: "signal", subject });
    this.#nudge();
  }

  /** The lease is kept in this worker's books until `work` settles. */
  track(work: Promise<unknown>): Promise<unknown> {
    const settled = work
      .catch((error: unknown) => {
        if (!(error instanceof LeaseLost))
          this.parts.log.error({ err: error, run_id: this.lease.id }, "A run's worker failed");
        this.lease.drop();
      })
      .finally(() => this.#unsettled.delete(settled));
    this.#unsettled.add(settled);
    return settled;
  }

  /** For an iteration that has just been loaded: what was running in it has lost its worker. */
  takeUp(iteration: Iteration): void {
    const { record } = this;
    for (const { id } of flowOf(this.definition, iteration.frame).order) {
      const row = record.stage(pathIn(iteration.path, id));
      this.rateLimits.restore(row.rate_limits ?? []);
      // The death is counted against that stage, which may have been waiting its turn, and not against its frames too.
      if (row.status === "running" && !isFrameId(id)) iteration.frameRun?.forgetDeaths();
      if (row.status === "running") this.#lose(row.stage_id);
      // An answer that came while it was not loaded has ended only the wait.
      else if (iteration.frame && row.status === "waiting" && !record.waits.has(row.stage_id))
        record.updateStage(row.stage_id, { status: "pending" }, { isShown: false });
    }
  }

  /** Skips what will never start, and says what can, or how the iteration has ended. */
  plan(iteration: Iteration): Pick<Plan, "ready" | "outcome"> {
    const { definition, record } = this;
    const { skipped, ...next } = plan(definition, iteration, record.answeredFields, iteration.frame);
    for (const skip of skipped) {
      const path = pathIn(iteration.path, skip.id);
      if (!isFrameId(skip.id)) record.trace(path, WHOLE_STAGE, describeSkip(iteration, skip));
      record.setStatus(path, { status: "skipped", facts: skip.isOffRoute ? { off_route: true } : null });
    }
    return next;
  }

  /** Takes a stage or a frame as far as it will go. It never rejects: a failure of the worker's own drops the lease. */
  start(iteration: Iteration, id: string): Promise<unknown> {
    const path = pathIn(iteration.path, id);
    this.dispatch({ type: "started", id: path });
    const stageRun = new StageRun(this, iteration, id);
    this.#starts.set(path, stageRun);
    return this.track(this.#work(stageRun).finally(() => this.#starts.delete(path)));
  }

  /** What has failed takes its gates, its child runs and all else under it along, even if its run goes on. */
  withdraw(path: Path): void {
    const { id } = this.lease;
    this.record.changes.alongside.push(async (trx) =>
      appendEvents(trx, id, await withdraw(trx, this.parts.hooks, id, path)),
    );
  }

  async #loop(): Promise<void> {
    const { lease } = this;
    for (;;) {
      lease.lost.throwIfAborted();
      if (this.#hasSignals) await this.receiveSignals();
      this.#hasNews = false;
      this.dispatch({ type: "time", now: Date.now() });
      const { ready, outcome } = this.plan(this.#whole);
      if (outcome) return this.#end(outcome);
      this.#start(ready);
      if (this.#running.size === 0) {
        lease.changes.release = ready.length > 0 ? "due" : "idle";
        return lease.commit();
      }
      if (!this.#hasNews && !this.#hasSignals) await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  readonly #nudge = (): void => {
    this.#hasNews = true;
    this.#wake?.();
  };

  /** The lease came with one slot. Each further stage takes another, up to the run's share. */
  #start(ready: string[]): void {
    const { slots, signals } = this.parts.worker;
    for (const id of ready) {
      // Its last start has ended, but is still waiting for its commit.
      if (this.#running.has(id)) continue;
      const isFirst = this.#running.size === 0;
      if (signals.stopping.aborted || (isFirst && this.turnIsOver())) return;
      if (!isFirst && (this.#running.size >= slots.shareOfRun || !slots.takeFree(this.lease.queue))) return;
      this.#running.add(id);
      this.track(
        this.start(this.#whole, id).then(() => {
          this.#running.delete(id);
          if (this.#running.size > 0) slots.give(this.lease.queue);
          this.#nudge();
        }),
      );
    }
  }

  async #work(stageRun: StageRun): Promise<void> {
    const { record, lease } = this;
    const { path, iteration, frame } = stageRun;
    const result = await (frame ? runFrame(stageRun, frame) : runStage(stageRun));
    lease.lost.throwIfAborted();
    record.dropDeltas(path);
    if (result.status === "lost") return this.#lose(path);
    if (result.status === "pending" && !frame && this.parts.worker.signals.stopping.aborted)
      record.trace(path, WHOLE_STAGE, { kind: "resumed", reason: "handed_over" });
    if (result.status === "waiting") iteration.waits.set(path, result.paths);
    else if (result.status !== "pending") iteration.frameRun?.noteProgress();
    this.dispatch({ type: "ended", id: path, end: this.#toEnd(path, result) });
    const { run_id, status, error } = record.stage(path);
    // Ids and codes only: an error's message may quote the runner's data.
    this.parts.log.info({ ...this.#ids, run_id, stage_id: path, status, code: error?.code }, "A stage was worked on");
    if (lease.isBehind) await lease.commit();
  }

  #toEnd(path: Path, result: Exclude<StageResult, { status: "lost" }>): StageEnd {
    const { record } = this;
    if (result.status === "waiting") {
      const times = result.paths.flatMap((each) => record.waits.get(each)?.wakeAt ?? []);
      const wake_at = times.length > 0 ? new Date(times.reduce((a, b) => Math.min(a, b))) : null;
      record.updateStage(path, { wake_at, rate_limits: this.rateLimits.save() }, { isShown: false });
    }
    if (!("newArtifacts" in result)) return result;
    const { status, newArtifacts, reuseKey = null } = result;
    record.addArtifacts({ stage_id: path, role: outputRole(path) }, newArtifacts);
    const pinned = record.stage(path).pinned && status === "reused";
    record.updateStage(path, { pinned, reuse_key: reuseKey }, { isShown: false });
    return { status, produced: newArtifacts.map(({ def_id }) => def_id) };
  }

  #lose(path: Path): void {
    const { record } = this;
    // Its time since it started is not known to be work.
    record.updateStage(path, { claimed_at: null }, { isShown: false });
    record.changes.droppedDeltas.add(path);
    if (!isFrameId(splitPath(path).id) && record.stage(path).deaths + 1 < DEATH_LIMIT)
      record.trace(path, WHOLE_STAGE, { kind: "resumed", reason: "worker_lost" });
    this.dispatch({ type: "lost", id: path });
  }

  #apply(changes: Change[]): void {
    const { record } = this;
    for (const change of changes) {
      if (change.type === "stage") {
        record.setStatus(change.id, change.patch);
        if (change.patch.status === "failed") this.withdraw(change.id);
        // A frame that is at work on other stages of this iteration can start this one again.
        else if (change.patch.status === "pending")
          this.#starts.get(parsePath(splitPath(change.id).iteration).stagePath)?.nudge();
        continue;
      }
      record.apply(change);
      if (change.type === "wait" && !change.wait) {
        const { stagePath, item } = parsePath(change.path);
        const stageRun = this.#starts.get(stagePath);
        stageRun?.wokenItems.push(item);
        stageRun?.nudge();
      }
    }
  }

  async #end(outcome: NonNullable<Plan["outcome"]>): Promise<void> {
    const { lease, record } = this;
    const { db, hooks, log } = this.parts;
    const end = {
      status: outcome.status,
      error: outcome.status === "failed" ? record.stage(outcome.stage).error : null,
    };
    const hasFailures = [...record.stages.values()].some(({ status }) => status === "failed");
    if (!hasFailures && !this.definition.stages.some(startsRuns)) {
      recordEnd(record, hooks, end, 0);
      lease.changes.release = "idle";
      await lease.commit();
    } else {
      // It has to look at what the run has under way, and at its children.
      await lease.commit();
      lease.drop();
      await patiently(this.parts.worker.signals.gone, () => endRun(db, hooks, lease.id, end));
    }
    log.info({ ...this.#ids, status: end.status, duration_ms: runDuration(record.run) }, "A run ended");
  }

  get #ids(): Record<string, string> {
    const { id, root_run_id, app_id } = this.record.run;
    return { run_id: id, root_run_id, app_id };
  }
}
