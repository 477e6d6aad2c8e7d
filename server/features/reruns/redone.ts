import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Frame, frameId, frameOf, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { STAGE_DEFAULTS, type Stage } from "../../../shared/app/stage.ts";
import { kindOf, waitOf } from "../../../shared/kinds/registry.ts";
import { type Path, parsePath, pathIn, pathOf, splitPath, stepsTo, WHOLE_RUN } from "../../../shared/run/path.ts";
import { isSettled } from "../../../shared/run/plan.ts";
import { hasFinished, type InnerRecord } from "./stored-run.ts";

/** A row of the prior run, under the path that it has in the next. */
export interface Part {
  path: Path;
  stage: Stage;
  record: InnerRecord;
  /** It is the stage's own work, and neither a frame nor a summing-up. */
  isOwn: boolean;
}

/** The finished parts of a frame that are done again. */
export class Redone {
  readonly #definition: AppDefinition;
  readonly #parts: ReadonlyMap<Path, Part>;
  /** By iteration, the stages that are done again in it and in all within it. */
  readonly #stages = new Map<Path, Set<Stage>>();
  /** The parts that the re-run starts from. */
  readonly #chosen = new Set<Path>();
  /** By the path of a loop, the last round of which anything is stored. An earlier run may have gone further than the prior. */
  readonly #storedRounds = new Map<Path, number>();
  /** The paths of the items that went through their group. */
  readonly #completedItems = new Set<Path>();
  /** The paths of the groups whose failed items get another try. */
  readonly #retried = new Set<Path>();

  constructor(definition: AppDefinition, parts: ReadonlyMap<Path, Part>) {
    this.#definition = definition;
    this.#parts = parts;
    for (const { path, record } of parts.values()) {
      for (const { item, status } of record.units)
        if (status === "completed") this.#completedItems.add(pathOf(path, item));
      for (const step of record.row.status === "pending" && record.row.starts === 0
        ? []
        : stepsTo(splitPath(path).iteration)) {
        const loop = parsePath(step.path).stagePath;
        if (step.isRound) this.#storedRounds.set(loop, Math.max(step.number, this.#storedRounds.get(loop) ?? 0));
      }
    }
  }

  /** A change to one stage of a loop bears on every later round, so such a loop starts afresh. */
  everywhere(stage: Stage): void {
    this.#add(WHOLE_RUN, this.#affectedBy(stage, 0));
  }

  /** What follows a loop, wherever that ran. Within another loop, that is all of that one. */
  after(loop: Frame): void {
    const around = framesOf(this.#definition).around(loop.last);
    const isInLoop = around.slice(around.indexOf(loop) + 1).some(({ kind }) => kind === "loop");
    for (const stage of isInLoop ? [loop.first] : this.#following(loop)) this.everywhere(stage);
  }

  /** A stage and what follows it, in one iteration. */
  within(iteration: Path, stage: Stage): void {
    this.#add(iteration, [stage]);
    this.#addFollowing(iteration, stage);
  }

  /**
   * For the stage that a re-run starts from. Where the run stopped at it, that is all. Otherwise it is done again in the
   * last round of its loops, and for the items of its groups that are left, or for all if none is. A loop's first stage
   * starts its loop afresh.
   */
  from(chosen: Stage): void {
    const own = [...this.#parts.values()].filter(({ stage, isOwn }) => isOwn && stage === chosen);
    const hasStopped = (part: Part): boolean =>
      ["failed", "cancelled"].includes(part.record.row.status) && !this.isSealed(part);
    if (own.some(hasStopped)) return;
    const around = framesOf(this.#definition).around(chosen).toReversed();
    const afresh = around.findIndex(({ kind, first, last }) => kind === "loop" && first === chosen && last !== chosen);
    const failed = own.filter(({ record: { row } }) => row.status === "failed" || row.items?.failed);
    const failedIn = new Set(failed.flatMap(({ path }) => stepsTo(splitPath(path).iteration).map((step) => step.path)));
    let iterations = [WHOLE_RUN];
    for (const frame of afresh < 0 ? around : around.slice(0, afresh)) {
      iterations = iterations.flatMap((iteration) => {
        const path = pathIn(iteration, frame.id);
        if (frame.kind === "loop") return pathOf(path, this.#lastRound(path));
        this.#retried.add(path);
        const { row, units: stored = [] } = this.#parts.get(path)?.record ?? {};
        // In a group that has finished, a pending item is one that an earlier run's list had.
        const units = row && hasFinished(row) ? stored.filter(({ status }) => status !== "pending") : stored;
        const left = units.filter(({ item, status }) => status !== "completed" || failedIn.has(pathOf(path, item)));
        const leavesOut = frame.owner.for_each?.on_error === "skip" && !kindOf(chosen).waitsForPerson;
        const unrejected = leavesOut ? left.filter(({ error }) => error?.code !== "gate_rejected") : [];
        return ([unrejected, left].find(({ length }) => length > 0) ?? units).map(({ item }) => pathOf(path, item));
      });
    }
    for (const iteration of iterations) {
      if (afresh >= 0) this.#add(iteration, [chosen]);
      else if (!this.#goesOnPastLimit(iteration, chosen)) this.#chosen.add(pathIn(iteration, chosen.id));
      this.#addFollowing(iteration, chosen);
    }
  }

  /** Nothing of it can stand. Of a part that the re-run only starts from, the finished items of its own list can. */
  isStale({ path, stage }: Part): boolean {
    const iterations = [WHOLE_RUN, ...stepsTo(splitPath(path).iteration).map((step) => step.path)];
    return iterations.some((iteration) => this.#stages.get(iteration)?.has(stage));
  }

  /** A failure that the run went on from is kept as well, since later stages have built on it. */
  keeps(part: Part): boolean {
    const { row } = part.record;
    return (
      !this.isStale(part) &&
      !this.#chosen.has(part.path) &&
      (hasFinished(row) || (isSettled(row) && this.isSealed(part)))
    );
  }

  /** Whether the run went on from it, however it ended. */
  isSealed({ path, stage, record: { row } }: Part): boolean {
    if (row.status === "failed" && stage.on_error === "skip" && !row.error?.stops_run) return true;
    // No one has been given a new address for it.
    if (row.status === "skipped" && waitOf(stage)?.callback) return true;
    const steps = stepsTo(splitPath(path).iteration);
    const isRetried =
      row.status === "failed" && steps.some((step) => this.#retried.has(parsePath(step.path).stagePath));
    // A rejection is a person's answer, so an item that it has left out stays so.
    if (isRetried)
      return (
        row.error?.code === "gate_rejected" &&
        frameOf(this.#definition, stage, "group")?.owner.for_each?.on_error === "skip"
      );
    if (row.status === "failed" && row.starts === 0) return true;
    return steps.some(({ path: iteration, isRound, number }) => {
      const framePath = parsePath(iteration).stagePath;
      const frame = this.#parts.get(framePath)?.record.row;
      if (frame && hasFinished(frame)) return true;
      return isRound ? number < this.#lastRound(framePath) : this.#completedItems.has(iteration);
    });
  }

  /** A loop that failed at a limit which has since been lifted has nothing to do again: its last answer stands. */
  #goesOnPastLimit(round: Path, { id, repeat }: Stage): boolean {
    const step = stepsTo(round).at(-1);
    if (!repeat || step?.frameId !== frameId("loop", id)) return false;
    const isLifted = repeat.on_limit === "continue" || (repeat.max_rounds ?? STAGE_DEFAULTS.max_rounds) > step.number;
    return isLifted && this.#parts.get(parsePath(round).stagePath)?.record.row.error?.code === "round_limit";
  }

  #lastRound(loop: Path): number {
    const row = this.#parts.get(loop)?.record.row;
    return row && isSettled(row) ? (row.facts?.round ?? 1) : (this.#storedRounds.get(loop) ?? 1);
  }

  /** What follows a stage in an iteration, the later rounds of that iteration's loops, and what follows its frames. */
  #addFollowing(iteration: Path, stage: Stage): void {
    const steps = stepsTo(iteration);
    this.#add(
      iteration,
      [...this.#affectedBy(stage, steps.length)].filter((each) => each !== stage),
    );
    for (const [depth, { frameId: id, path, isRound, number }] of steps.entries()) {
      const frame = framesOf(this.#definition).byId.get(id);
      if (!frame) continue;
      const { stagePath } = parsePath(path);
      const stored = isRound ? (this.#storedRounds.get(stagePath) ?? 0) : 0;
      for (let round = number + 1; round <= stored; round++) this.#add(pathOf(stagePath, round), frame.stages);
      for (const next of depth > 0 ? this.#following(frame) : [])
        this.#add(steps[depth - 1]?.path ?? WHOLE_RUN, this.#affectedBy(next, depth));
    }
  }

  #following({ stages }: Frame): Stage[] {
    return [...stages].flatMap(graphOf(this.#definition).dependentsOf).filter((next) => !stages.has(next));
  }

  #add(iteration: Path, stages: Iterable<Stage>): void {
    this.#stages.set(iteration, new Set([...(this.#stages.get(iteration) ?? []), ...stages]));
  }

  /** A stage, what follows it, and what follows or loops back within any frame that lies deeper than `depth`. */
  #affectedBy(start: Stage, depth: number): Set<Stage> {
    const { dependentsOf } = graphOf(this.#definition);
    const affected = new Set([start]);
    const seen = new Set<Frame>();
    // A Set's iterator also visits what is added on the way.
    for (const stage of affected) {
      for (const next of dependentsOf(stage)) affected.add(next);
      for (const frame of framesOf(this.#definition).around(stage).toReversed().slice(depth)) {
        if (seen.has(frame)) continue;
        seen.add(frame);
        for (const next of frame.kind === "loop" ? frame.stages : this.#following(frame)) affected.add(next);
      }
    }
    return affected;
  }
}
