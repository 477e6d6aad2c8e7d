import type { RunEvent, TraceEntry } from "./events.ts";
import { type IterationStep, type Path, type Place, stepsTo } from "./path.ts";
import type { Artifact, Gate, RunStatus, StageLog } from "./run.ts";
import type { RunError } from "./run-error.ts";
import { addUsage, NO_USAGE, type Usage } from "./usage.ts";

export type TraceLine = Exclude<TraceEntry, { kind: "delta" }> & { seq: number; at: string; item: number | null };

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
      return { ...view, gates: upsert(view.gates, event) };
    case "stage_log":
      return withStage(view, event, ({ writing, spells }) => ({
        log: event,
        spells: withSpell(spells, event),
        writing: event.status === "running" ? writing : {},
      }));
    case "artifact":
      return withStage(view, event, ({ artifacts }) => ({ artifacts: upsert(artifacts, event) }));
    case "trace":
      return withStage(view, event, (stage) => reduceTrace(stage, event));
  }
}

function withSpell(spells: Spell[], { status, at }: { status: StageLog["status"]; at: string }): Spell[] {
  const last = spells.at(-1);
  if (last?.to === null && last.status === status) return spells;
  const closed = last?.to === null ? spells.with(-1, { ...last, to: at }) : spells;
  return status === "running" || status === "waiting" ? [...closed, { status, from: at, to: null }] : closed;
}

const ENDS_WRITING: readonly TraceEntry["kind"][] = ["reply", "resumed", "retry", "item_ended"];

function reduceTrace(stage: StageView, event: Extract<RunEvent, { type: "trace" }>): Partial<StageView> {
  const item = event.item ?? 0;
  const { [item]: written, ...others } = stage.writing;
  if (event.kind === "delta") {
    const before = (!event.restart && written) || { text: "", reasoning: "" };
    const after = { text: before.text + event.text, reasoning: before.reasoning + event.reasoning };
    return { writing: { ...others, [item]: after } };
  }
  const { kind } = event;
  const writing = kind === "resumed" ? {} : ENDS_WRITING.includes(kind) ? others : stage.writing;
  return { trace: [...stage.trace, event], writing };
}

function withStage(view: RunView, place: Place, change: (stage: StageView) => Partial<StageView>): RunView {
  function within(outer: IterationView, [step, ...rest]: IterationStep[]): Partial<IterationView> {
    if (!step) {
      const stage = stageView(outer, place.stage_id);
      return { stages: { ...outer.stages, [place.stage_id]: { ...stage, ...change(stage) } } };
    }
    const iterations = outer.frames[step.frameId]?.slice() ?? [];
    const inner = iterations[step.number] ?? EMPTY_ITERATION_VIEW;
    iterations[step.number] = { ...inner, ...within(inner, rest) };
    return { frames: { ...outer.frames, [step.frameId]: iterations } };
  }
  return { ...view, ...within(view, stepsTo(place.iteration)) };
}

function upsert<T extends { id: string }>(list: T[], entry: T): T[] {
  const index = list.findIndex(({ id }) => id === entry.id);
  return index < 0 ? [...list, entry] : list.with(index, entry);
}
