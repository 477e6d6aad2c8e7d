import type { AppDefinition } from "../../shared/app/definition.ts";
import { type Frame, framesOf } from "../../shared/app/frames.ts";
import type { Stage } from "../../shared/app/stage.ts";
import { memoize } from "../../shared/memoize.ts";
import { type Path, pathOf, stepsTo } from "../../shared/run/path.ts";
import type { StageLog } from "../../shared/run/run.ts";
import { type IterationView, type RunView, type StageView, stageView, type Tally } from "../../shared/run/run-view.ts";
import { joinFacts } from "../ui/quantities.ts";

// A viewer looks at one round of each loop, and at one item of each group or at all of them. Their choices are written
// as a path is, like `fetch.each#17/review.repeat#2`, but may be of any frames. A loop with none shows its latest round.

interface Viewed {
  definition: AppDefinition;
  view: RunView;
}

export function withPick(picks: string | undefined, frame: Frame, number: number | undefined): string | undefined {
  const others = stepsTo(picks).filter(({ frameId }) => frameId !== frame.id);
  const own = number === undefined ? [] : [pathOf(frame.id, number)];
  return [...others.map((step) => pathOf(step.frameId, step.number)), ...own].join("/") || undefined;
}

/** One of the frames around a stage, as the viewer sees it. */
export interface Level {
  frame: Frame;
  /** Where its stages are summed up. */
  outer: IterationView;
  iterations: readonly (IterationView | undefined)[];
  /** Undefined for all of a group's items, and for a loop with no round to show. */
  number: number | undefined;
  isPicked: boolean;
}

/** A group that was reused, pinned or skipped as a whole has no items to pick from. */
export function showsAllItems({ frame, iterations, number }: Level): boolean {
  return frame.kind === "group" && number === undefined && iterations.length > 0;
}

const NOT_BEGUN: IterationView = { stages: {}, frames: {} };

/** A re-run may have brought along more rounds than it has come to, or will. */
export function iterationsIn(outer: IterationView, { id, kind, owner }: Frame): Level["iterations"] {
  const all = outer.frames[id] ?? [];
  return kind === "loop" ? all.slice(0, (stageView(outer, owner.id).log?.round ?? 1) + 1) : all;
}

/** The outermost first. They end at the first of which no one round or item is shown. */
export function levelsOf({ definition, view }: Viewed, stage: Stage, picks: string | undefined): Level[] {
  const steps = stepsTo(picks);
  const levels: Level[] = [];
  let outer: IterationView = view;
  for (const frame of framesOf(definition).around(stage).toReversed()) {
    const iterations = iterationsIn(outer, frame);
    const picked = steps.find(({ frameId }) => frameId === frame.id)?.number ?? -1;
    const isLoop = frame.kind === "loop";
    const end = isLoop ? iterations.length : (stageView(outer, frame.owner.id).log?.items?.total ?? 0);
    const isPicked = Number.isInteger(picked) && picked >= Number(isLoop) && picked < end;
    const number = isPicked ? picked : isLoop && end > 0 ? end - 1 : undefined;
    levels.push({ frame, outer, iterations, number, isPicked });
    if (number === undefined) break;
    outer = iterations[number] ?? NOT_BEGUN;
  }
  return levels;
}

/** The run with each stage as it is in the rounds and items shown. A part's log names its iteration. */
export function viewAt(run: Viewed, picks: string | undefined): RunView {
  const framed = run.definition.stages.flatMap((stage): [string, StageView][] => {
    const levels = levelsOf(run, stage, picks);
    return levels.length > 0 ? [[stage.id, partAt(levels, stage)]] : [];
  });
  return framed.length > 0 ? { ...run.view, stages: { ...run.view.stages, ...Object.fromEntries(framed) } } : run.view;
}

const overviews = memoize((definition: AppDefinition) =>
  memoize((view: RunView) => viewAt({ definition, view }, undefined)),
);

/** With the latest round of each loop, and all the items of each group. */
export function overviewOf({ definition, view }: Viewed): RunView {
  return overviews(definition)(view);
}

function partAt([level, ...within]: Level[], stage: Stage): StageView {
  if (!level) return stageView(NOT_BEGUN, stage.id);
  const { frame, outer, iterations, number } = level;
  const summary = stageView(outer, stage.id);
  if (number === undefined) return frame.kind === "group" ? tallied(summary, level, stage) : summary;
  const part = within.length > 0 ? partAt(within, stage) : stageView(iterations[number] ?? NOT_BEGUN, stage.id);
  const isLatest = frame.kind === "loop" && number === iterations.length - 1;
  if (!isLatest || !part.log || !summary.log || within.some(({ isPicked }) => isPicked)) return part;
  // Only the summing-up knows how the loop ended, and its artifacts are the ones that went on.
  const { status, error, unmet } = summary.log;
  return {
    ...part,
    log: { ...part.log, unmet, ...(status === "failed" && { status, error }) },
    artifacts: summary.artifacts.length > 0 ? summary.artifacts : part.artifacts,
  };
}

/** While a group is under way its stages all say the same, so each one's status is worked out from the items. */
function tallied(summary: StageView, { frame, outer, iterations }: Level, stage: Stage): StageView {
  const items = stageView(outer, frame.owner.id).log?.items;
  if (!summary.log || !items || iterations.length === 0) return summary;
  const tally = { total: 0, completed: 0, failed: 0, waiting: 0, running: 0 };
  const routes = new Set<string>();
  let [begun, skipped] = [0, 0];
  for (const item of iterations) {
    if (!item) continue;
    const { status = "pending", route } = stageView(item, stage.id).log ?? {};
    begun++;
    if (route) routes.add(route);
    if (status === "skipped") skipped++;
    else if (status === "reused") tally.completed++;
    else if (status !== "pending" && status !== "cancelled") tally[status]++;
  }
  tally.total = Math.max(begun, items.total) - skipped;
  const status = statusFrom(tally, summary.log.status);
  return { ...summary, log: { ...summary.log, status }, tally: { ...tally, routes: [...routes] } };
}

function statusFrom(tally: Omit<Tally, "routes">, ofGroup: StageLog["status"]): StageLog["status"] {
  const isUnderWay = ofGroup === "running" || ofGroup === "waiting";
  if (!isUnderWay && ofGroup !== "cancelled") return ofGroup;
  if (tally.total === 0) return "skipped";
  if (!isUnderWay) return tally.completed === tally.total ? "completed" : ofGroup;
  if (tally.running > 0) return "running";
  if (tally.waiting > 0) return "waiting";
  return tally.completed + tally.failed > 0 ? "completed" : "pending";
}

/** A stage's own work: its part for each item, in the latest round or in every one. */
export function partsOf({ definition, view }: Viewed, stage: Stage, rounds: "latest" | "every"): StageView[] {
  let places: IterationView[] = [view];
  for (const frame of framesOf(definition).around(stage).toReversed()) {
    places = places.flatMap((place) => {
      const inner = iterationsIn(place, frame).filter((each) => each !== undefined);
      return inner.length === 0 ? [place] : frame.kind === "loop" && rounds === "latest" ? inner.slice(-1) : inner;
    });
  }
  return places.map((place) => stageView(place, stage.id));
}

/** "item 3 · round 2". `item` may be that of the group. */
export function describePlace({ iteration, item = null }: { iteration?: Path; item?: number | null }): string {
  const steps = stepsTo(iteration);
  const isOwnItem = item !== null && item !== steps.findLast(({ isRound }) => !isRound)?.number;
  return joinFacts(
    ...steps.map(({ isRound, number }) => (isRound ? `round ${number}` : `item ${number + 1}`)),
    isOwnItem && `item ${item + 1}`,
  );
}
