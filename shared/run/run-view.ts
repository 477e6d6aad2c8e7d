import type { RunEvent, TraceEntry } from "./events.ts";
import { type IterationStep, type Path, type Place, stepsTo } from "./path.ts";
import type { Artifact, Gate, RunStatus, StageLog } from "./run.ts";
import type { RunError } from "./run-error.ts";
import { addUsage, NO_USAGE, type Usage } from "./usage.ts";

export type TraceLine = Exclude<TraceEntry, { kind: "delta" }> & {
  seq: number;
  at: string;
  iteration?: Path;
  item: number | null;
};

/** A time during which a stage worked or waited. */
interface Spell {
  status: "running" | "waiting";
  from: string;
  to: string | null;
}

export interface StageView {
  /** Null until the stage leaves `pending`. */
  log: StageLog | null;
  spells: Spell[];
  trace: TraceLine[];
  /** The replies being written, by item; a stage with no `for_each` uses item 0. */
  writing: Record<number, { text: string; reasoning: string }>;
  artifacts: Artifact[];
  /** Only where a viewer has summed up the items of a group. */
  tally?: Tally;
}

/** What has become of the items that go through a stage. `total` is without those that pass it by. */
export interface Tally extends Record<"total" | "completed" | "failed" | "waiting" | "running", number> {
  /** Those that any item took. */
  routes: string[];
}

/** A run, or one round or item of a frame. It has the stages of the frames within it too, each summed up. */
export interface IterationView {
  stages: Record<string, StageView>;
  /** By frame id, and then by the number of the round or the item. Those that have not begun are missing. */
  frames: Record<string, (IterationView | undefined)[]>;
}

/** What a viewer knows of a run. An event replaces only the stage that it is about. */
export interface RunView extends IterationView {
  seq: number;
  status: RunStatus;
  error: RunError | null;
  /** 0 until the run ends. */
  left_out: number;
  /** Null until the run ends. */
  duration_ms: number | null;
  /** Each with the number of the event that last changed it. */
  gates: (Gate & { seq: number })[];
}

export const EMPTY_RUN_VIEW: RunView = {
  seq: 0,
  status: "pending",
  error: null,
  left_out: 0,
  duration_ms: null,
  stages: {},
  frames: {},
  gates: [],
};
const EMPTY_STAGE_VIEW: StageView = { log: null, spells: [], trace: [], writing: {}, artifacts: [] };

const EMPTY_ITERATION_VIEW: IterationView = { stages: {}, frames: {} };

/** With no path, the run itself. */
export function iterationView(view: IterationView, iteration: Path | undefined): IterationView {
  return stepsTo(iteration).reduce(
    (outer, { frameId, number }) => outer.frames[frameId]?.[number] ?? EMPTY_ITERATION_VIEW,
    view,
  );
}

export function stageView(view: IterationView, stageId: string): StageView {
  return (Object.hasOwn(view.stages, stageId) && view.stages[stageId]) || EMPTY_STAGE_VIEW;
}

/** How many of its own items a stage that has delivered went on without. */
export function itemsLeftOut(log: Pick<StageLog, "status" | "items"> | null | undefined): number {
  return log?.items && (log.status === "completed" || log.status === "reused")
    ? log.items.total - log.items.completed
    : 0;
}

export function runUsage(view: RunView): Usage {
  return Object.values(view.stages).reduce((sum, stage) => addUsage(sum, stage.log?.usage ?? NO_USAGE), NO_USAGE);
}

/** Live, late and reconnected viewers all end with the same view. An event seen twice counts once. */
export function reduceRun(previous: RunView, event: RunEvent): RunView {
  return applyEvent(previous, event, (list) => list.slice());
}

/** Gives a list that may be changed, with the same entries. */
type Writable = <T>(list: T[]) => T[];

/** As `reduceRun` for each, but a long list, such as that of a group's items, is copied once for all of them. */
export function reduceEvents(previous: RunView, events: readonly RunEvent[]): RunView {
  const copies = new WeakSet<unknown[]>();
  const writable: Writable = (list) => {
    const copy = copies.has(list) ? list : list.slice();
    copies.add(copy);
    return copy;
  };
  return events.reduce((view, event) => applyEvent(view, event, writable), previous);
}

function applyEvent(previous: RunView, event: RunEvent, writable: Writable): RunView {
  if (event.seq <= previous.seq) return previous;
  const view = { ...previous, seq: event.seq };
  switch (event.type) {
    case "status":
      return { ...view, status: event.status };
    case "done": {
      const { status, error, duration_ms, left_out = 0 } = event;
      return { ...view, status, error, duration_ms, left_out };
    }
    case "human_gate":
      return { ...view, gates: upsert(writable(view.gates), event) };
    case "stage_log":
      return withStage(view, event, writable, ({ writing, spells }) => ({
        log: event,
        spells: withSpell(spells, event),
        writing: event.status === "running" ? writing : {},
      }));
    case "artifact":
      return withStage(view, event, writable, ({ artifacts }) => ({ artifacts: upsert(writable(artifacts), event) }));
    case "trace":
      return withStage(view, event, writable, (stage) => reduceTrace(stage, event, writable));
  }
}

function withSpell(spells: Spell[], { status, at }: { status: StageLog["status"]; at: string }): Spell[] {
  const last = spells.at(-1);
  if (last?.to === null && last.status === status) return spells;
  const closed = last?.to === null ? spells.with(-1, { ...last, to: at }) : spells;
  return status === "running" || status === "waiting" ? [...closed, { status, from: at, to: null }] : closed;
}

const ENDS_WRITING: readonly TraceEntry["kind"][] = ["reply", "resumed", "retry", "item_ended"];

function reduceTrace(
  stage: StageView,
  event: Extract<RunEvent, { type: "trace" }>,
  writable: Writable,
): Partial<StageView> {
  const item = event.item ?? 0;
  const { [item]: written, ...others } = stage.writing;
  if (event.kind === "delta") {
    const before = (!event.restart && written) || { text: "", reasoning: "" };
    const after = { text: before.text + event.text, reasoning: before.reasoning + event.reasoning };
    return { writing: { ...others, [item]: after } };
  }
  const { kind } = event;
  const writing = kind === "resumed" ? {} : ENDS_WRITING.includes(kind) ? others : stage.writing;
  const trace = writable(stage.trace);
  trace.push(event);
  return { trace, writing };
}

function withStage(
  view: RunView,
  place: Place,
  writable: Writable,
  change: (stage: StageView) => Partial<StageView>,
): RunView {
  function within(outer: IterationView, [step, ...rest]: IterationStep[]): Partial<IterationView> {
    if (!step) {
      const stage = stageView(outer, place.stage_id);
      return { stages: { ...outer.stages, [place.stage_id]: { ...stage, ...change(stage) } } };
    }
    const iterations = writable(outer.frames[step.frameId] ?? []);
    const inner = iterations[step.number] ?? EMPTY_ITERATION_VIEW;
    iterations[step.number] = { ...inner, ...within(inner, rest) };
    return { frames: { ...outer.frames, [step.frameId]: iterations } };
  }
  return { ...view, ...within(view, stepsTo(place.iteration)) };
}

function upsert<T extends { id: string }>(list: T[], entry: T): T[] {
  const index = list.findIndex(({ id }) => id === entry.id);
  list[index < 0 ? list.length : index] = entry;
  return list;
}
