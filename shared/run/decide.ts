import { isFrameId, isUnder, type Path, parsePath, splitPath, stepsTo } from "./path.ts";
import type { StageState } from "./plan.ts";
import type { RunError } from "./run-error.ts";

/** A stage that loses this many workers with no progress between fails. */
export const DEATH_LIMIT = 3;

/** A frame outlasts the stage within it that is to blame. */
function deathLimitOf(path: Path): number {
  return isFrameId(splitPath(path).id) ? 2 * DEATH_LIMIT : DEATH_LIMIT;
}

export interface StageProgress extends StageState {
  /** Workers that died while it ran, since it last made progress. */
  deaths: number;
}

/** A path has nothing to do until a signal comes for one of its subjects, or until `wakeAt`. */
export interface Wait {
  /** The ids of gates and child runs. */
  subjects: string[];
  wakeAt: number | null;
  /** Its item is still under way, as a child run or a call that waits its turn is, and keeps its place in a `for_each`. */
  keepsPlace: boolean;
  /** It waits because a write had an unknown outcome. */
  inDoubt: boolean;
}

export interface RunState {
  answeredFields: readonly string[];
  /** By path: the run's own stages and frames, and those of the iterations that are being worked on. */
  stages: ReadonlyMap<Path, StageProgress>;
  waits: ReadonlyMap<Path, Wait>;
  /** The subjects of signals that came before any path waited for them. */
  signals: ReadonlySet<string>;
}

export type StageEnd =
  | { status: "completed" | "skipped" | "reused"; produced: string[] }
  | { status: "failed"; error: RunError }
  /** These are the paths that it left suspended. */
  | { status: "waiting"; paths: Path[] }
  | { status: "pending" };

export type KernelEvent =
  | { type: "started"; id: string }
  | { type: "ended"; id: string; end: StageEnd }
  /** The stage was running in a worker that will not finish it. */
  | { type: "lost"; id: string }
  | { type: "suspended"; path: Path; wait: Wait }
  /** Nothing under this iteration will go on. */
  | { type: "abandoned"; path: Path }
  | { type: "signal"; subject: string }
  | { type: "time"; now: number };

type StagePatch = Pick<StageProgress, "status"> & { produced?: string[]; deaths?: number; error?: RunError };

export type Change =
  | { type: "stage"; id: string; patch: StagePatch }
  /** Without `wait`, the path waits no longer. */
  | { type: "wait"; path: Path; wait?: Wait }
  | { type: "signal"; subject: string; isKept: boolean };

/** What an event changes in a run. It costs no more than a look at each stage and each wait. */
export function decide(state: RunState, event: KernelEvent): Change[] {
  switch (event.type) {
    case "started":
      return [{ type: "stage", id: event.id, patch: { status: "running" } }];
    case "ended":
      return ended(state, event.id, event.end);
    case "lost":
      return lost(state, event.id);
    case "suspended": {
      const subject = event.wait.subjects.find((each) => state.signals.has(each));
      if (subject !== undefined) return [{ type: "signal", subject, isKept: false }];
      return [{ type: "wait", path: event.path, wait: event.wait }];
    }
    case "abandoned":
      return dropWaitsUnder(state, event.path);
    case "signal": {
      const woken = wake(state, ({ subjects }) => subjects.includes(event.subject));
      return [{ type: "signal", subject: event.subject, isKept: woken.length === 0 }, ...woken];
    }
    case "time":
      return wake(state, ({ wakeAt }) => wakeAt !== null && wakeAt <= event.now);
  }
}

function ended(state: RunState, id: string, end: StageEnd): Change[] {
  if (end.status === "pending" || end.status === "waiting") {
    // A path may have been woken while the stage was still busy with others.
    const waits = end.status === "waiting" && end.paths.every((path) => state.waits.has(path));
    return [{ type: "stage", id, patch: { status: waits ? "waiting" : "pending", deaths: 0 } }];
  }
  const change: Change = { type: "stage", id, patch: { ...end, deaths: 0 } };
  if (end.status === "failed") return [change, ...dropWaitsUnder(state, id)];
  return state.waits.has(id) ? [change, { type: "wait", path: id }] : [change];
}

function lost(state: RunState, id: string): Change[] {
  const deaths = (state.stages.get(id)?.deaths ?? 0) + 1;
  if (deaths < deathLimitOf(id)) return [{ type: "stage", id, patch: { status: "pending", deaths } }];
  const message = `The worker died ${deaths} times in a row at the same point of this stage, so it was not tried again. Look in the server's log for the cause, such as too little memory, then re-run from this stage.`;
  const error: RunError = { code: "worker_crashed", message, stage_id: splitPath(id).id.split(".")[0] ?? null };
  return [{ type: "stage", id, patch: { status: "failed", deaths, error } }, ...dropWaitsUnder(state, id)];
}

/** An iteration that is not being worked on has a wait of its own, which ends with the first within it. */
function wake(state: RunState, isOver: (wait: Wait) => boolean): Change[] {
  const paths = new Set<Path>();
  for (const [path, wait] of state.waits) {
    if (isOver(wait)) for (const step of stepsTo(path)) paths.add(step.path);
  }
  const stages = new Set([...paths].map((path) => parsePath(path).stagePath));
  return [
    ...[...paths].filter((path) => state.waits.has(path)).map((path): Change => ({ type: "wait", path })),
    ...[...stages]
      .filter((id) => state.stages.get(id)?.status === "waiting")
      .map((id): Change => ({ type: "stage", id, patch: { status: "pending" } })),
  ];
}

function dropWaitsUnder({ waits }: RunState, above: Path): Change[] {
  return [...waits.keys()].filter((path) => isUnder(path, above)).map((path) => ({ type: "wait", path }));
}
