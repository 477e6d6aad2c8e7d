import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Frame, frameId, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { sameJson } from "../../../shared/json.ts";
import { type Path, parsePath, pathIn, pathOf, splitPath, stepsTo, WHOLE_RUN } from "../../../shared/run/path.ts";
import { isSettled } from "../../../shared/run/plan.ts";
import { pathSeenFrom } from "../../../shared/run/seen-from.ts";
import type { StageSeed } from "../../kernel/index.ts";
import { callbacksGivenBy, repeatOf } from "./basis.ts";
import { handsOut, isWhole, type Judged, type NextRun, type Rerun, reused, runAgain, writesOf } from "./seeds.ts";
import { hasFinished, type InnerRecord, type StoredRun } from "./stored-run.ts";

// A frame that is not reused whole starts again from its first round or item, and finds each finished part in place.
// So the rule of reuse is applied to each stage's part in each iteration, and `until` is decided anew.

interface PriorFrame {
  /** One that lies in no other. */
  frame: Frame;
  stored: StoredRun;
  /** By their paths in the prior run. */
  inner: ReadonlyMap<Path, InnerRecord>;
  judged: ReadonlyMap<Stage, Judged>;
}

/** A row of the prior run, under the path that it has in the next. */
interface Part {
  path: Path;
  stage: Stage;
  record: InnerRecord;
  /** It is the stage's own work, and neither a frame nor a summing-up. */
  isOwn: boolean;
}

export function planFrame(rerun: Rerun, next: NextRun, prior: PriorFrame): void {
  const { frame, stored, inner, judged } = prior;
  const { definition, reuse } = next;
  const stages = [...frame.stages];
  const chosen = typeof reuse === "object" && frame.stages.has(reuse.from) ? reuse.from : undefined;
  const isAlike = sameJson(shapeOf(definition, stages), shapeOf(stored.contents.definition, stages));
  const parts = new Map((isAlike ? partsOf(definition, prior) : []).map((part) => [part.path, part]));
  const takesMore = (next.max_items ?? Infinity) > (stored.row.max_items ?? Infinity);
  const changed = stages.filter(
    (stage) => !isAlike || takesMore || judged.get(stage)?.objection || judged.get(stage)?.left?.row.facts?.omitted,
  );
  const status = parts.get(frame.id)?.record.row.status;

  if (changed.length === 0 && !chosen) {
    if (status === "skipped") return;
    const endsAlike = stages.every((stage) =>
      sameJson(repeatOf(definition, stage), repeatOf(stored.contents.definition, stage)),
    );
    if ((status === "completed" || status === "reused") && endsAlike) {
      keepWhole(rerun, definition, judged, parts);
      return;
    }
  }

  const redone = new Redone(definition, parts);
  for (const stage of changed) redone.everywhere(stage);
  if (chosen) redone.from(chosen);
  for (const { path, stage } of [...parts.values()].filter(({ isOwn }) => isOwn)) {
    for (const wait of callbacksGivenBy(definition, stage).filter((each) => frame.stages.has(each))) {
      const waitPath = pathSeenFrom(definition, splitPath(path).iteration, wait.id);
      const waited = parts.get(waitPath);
      if (waited && redone.keeps(waited)) continue;
      redone.within(splitPath(waitPath).iteration, stage);
      rerun.reasons.set(stage.id, handsOut(wait).reason ?? "");
    }
  }

  for (const [stage, { left, objection, uses, pins }] of judged) {
    rerun.open.add(stage);
    rerun.seeds.set(stage.id, pins ? { pins } : { uses: objection ? [] : uses });
    const unknown = isAlike ? [] : [...inner.values()].filter(({ row }) => row.stage_uid === stage.uid);
    if (!pins) rerun.repeated.push(...writesOf(next, [...unknown, ...(left ? [left] : [])]));
  }
  for (const part of parts.values()) {
    const { path, stage, record, isOwn } = part;
    const { objection, uses = [], pins } = judged.get(stage) ?? {};
    if (splitPath(path).id === frameId("group", stage.id)) rerun.seeds.set(path, { units: pendingUnits(record) });
    if (!isOwn || pins || record.row.pinned) continue;
    const isRedone = redone.has(part);
    if (redone.keeps(part) && (redone.isSealed(part) || isWhole(record, stage, next)))
      rerun.seeds.set(path, reused(definition, stage, record, record.outputs, uses, false));
    else if (record.row.status !== "skipped")
      runAgain(rerun, next, stage, record, isRedone ? (objection ?? {}) : undefined, uses, path);
  }
}

/** Only which item each iteration was for is kept, so that it can be found in a list of another order. */
function pendingUnits({ units }: InnerRecord): NonNullable<StageSeed["units"]> {
  return units.map(({ item, fingerprint }) => ({ item, fingerprint, status: "pending" }));
}

function keepWhole(
  rerun: Rerun,
  definition: AppDefinition,
  judged: PriorFrame["judged"],
  parts: Map<Path, Part>,
): void {
  for (const [stage, { left, outputs, uses, pins }] of judged) {
    if (left) rerun.seeds.set(stage.id, reused(definition, stage, left, outputs, uses, pins !== undefined));
  }
  for (const { path, stage, record } of parts.values()) {
    const { id } = splitPath(path);
    if (id !== stage.id)
      rerun.seeds.set(path, { units: record.units.map(({ key_root: keyRoot, ...unit }) => ({ ...unit, keyRoot })) });
    else if (isSettled(record.row))
      rerun.seeds.set(path, reused(definition, stage, record, record.outputs, [], record.row.pinned));
  }
}

/** Which frames hold each of these stages, and what else those hold. */
function shapeOf(definition: AppDefinition, stages: Stage[]): unknown {
  return stages.map((stage) =>
    framesOf(definition)
      .around(stage)
      .map(({ kind, first, last, stages: held }) => [kind, first.uid, last.uid, held.size]),
  );
}

function partsOf(definition: AppDefinition, { frame, stored, inner }: PriorFrame): Part[] {
  const [then, now] = [graphOf(stored.contents.definition), graphOf(definition)];
  const renamed = (path: Path): Path =>
    path.replace(/(?<=^|\/)\w+/g, (id) => now.byUid.get(then.byId.get(id)?.uid ?? "")?.id ?? id);
  return [...inner].flatMap(([oldPath, record]): Part[] => {
    const stage = now.byUid.get(record.row.stage_uid);
    if (!stage || !frame.stages.has(stage)) return [];
    const path = renamed(oldPath);
    const { iteration, id } = splitPath(path);
    return [
      {
        path,
        stage,
        record,
        isOwn: id === stage.id && stepsTo(iteration).length === framesOf(definition).around(stage).length,
      },
    ];
  });
}

/** The finished parts of a frame that are done again. */
class Redone {
  readonly #definition: AppDefinition;
  readonly #parts: ReadonlyMap<Path, Part>;
  /** By iteration, the stages that are done again in it and in all within it. */
  readonly #stages = new Map<Path, Set<Stage>>();
  /** By the path of a loop, its last round. */
  readonly #lastRounds = new Map<Path, number>();
  /** The paths of the groups whose failed items get another try. */
  readonly #retried = new Set<Path>();

  constructor(definition: AppDefinition, parts: ReadonlyMap<Path, Part>) {
    this.#definition = definition;
    this.#parts = parts;
    for (const { path, record } of parts.values()) {
      for (const step of record.row.status === "pending" && record.row.starts === 0
        ? []
        : stepsTo(splitPath(path).iteration)) {
        const loop = parsePath(step.path).stagePath;
        if (step.isRound) this.#lastRounds.set(loop, Math.max(step.number, this.#lastRounds.get(loop) ?? 0));
      }
    }
  }

  /** A change to one stage of a loop bears on every later round, so such a loop starts afresh. */
  everywhere(stage: Stage): void {
    this.#add(WHOLE_RUN, this.#affectedBy(stage, 0));
  }

  /** A stage and what follows it, in one iteration. What follows that iteration's frames is then done again too. */
  within(iteration: Path, stage: Stage): void {
    const steps = stepsTo(iteration);
    this.#add(iteration, this.#affectedBy(stage, steps.length));
    for (const [depth, { frameId: id }] of steps.entries()) {
      const held = framesOf(this.#definition).byId.get(id)?.stages ?? new Set();
      const later = [...held]
        .flatMap((each) => [...graphOf(this.#definition).downstreamOf(each)])
        .filter((each) => !held.has(each));
      for (const next of depth > 0 ? later : [])
        this.#add(steps[depth - 1]?.path ?? WHOLE_RUN, this.#affectedBy(next, depth));
    }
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
    const failed = own.filter(({ record }) => record.row.status === "failed");
    const failedIn = new Set(failed.flatMap(({ path }) => stepsTo(splitPath(path).iteration).map((step) => step.path)));
    let iterations = [WHOLE_RUN];
    for (const frame of afresh < 0 ? around : around.slice(0, afresh)) {
      iterations = iterations.flatMap((iteration) => {
        const path = pathIn(iteration, frame.id);
        if (frame.kind === "loop") return pathOf(path, this.#lastRounds.get(path) ?? 1);
        this.#retried.add(path);
        const units = this.#parts.get(path)?.record.units ?? [];
        const left = units.filter(({ item, status }) => status !== "completed" || failedIn.has(pathOf(path, item)));
        return (left.length > 0 ? left : units).map(({ item }) => pathOf(path, item));
      });
    }
    for (const iteration of iterations) this.within(iteration, chosen);
  }

  has({ path, stage }: Part): boolean {
    const iterations = [WHOLE_RUN, ...stepsTo(splitPath(path).iteration).map((step) => step.path)];
    return iterations.some((iteration) => this.#stages.get(iteration)?.has(stage));
  }

  /** A failure that the run went on from is kept as well, since later stages have built on it. */
  keeps(part: Part): boolean {
    const { row } = part.record;
    return !this.has(part) && (hasFinished(row) || (isSettled(row) && this.isSealed(part)));
  }

  /** Whether the run went on from it, however it ended. */
  isSealed({ path, stage, record: { row } }: Part): boolean {
    if (row.status === "failed" && stage.on_error === "skip" && !row.error?.stops_run) return true;
    const steps = stepsTo(splitPath(path).iteration);
    if (row.status === "failed" && steps.some((step) => this.#retried.has(parsePath(step.path).stagePath)))
      return false;
    if (row.status === "failed" && row.starts === 0) return true;
    return steps.some(({ path: iteration, isRound, number }) => {
      const framePath = parsePath(iteration).stagePath;
      const frame = this.#parts.get(framePath)?.record.row;
      return (frame && hasFinished(frame)) || (isRound && number < (this.#lastRounds.get(framePath) ?? 0));
    });
  }

  #add(iteration: Path, stages: Set<Stage>): void {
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
        const bearsOn =
          frame.kind === "loop"
            ? frame.stages
            : [...frame.stages].flatMap(dependentsOf).filter((next) => !frame.stages.has(next));
        for (const next of bearsOn) affected.add(next);
      }
    }
    return affected;
  }
}
