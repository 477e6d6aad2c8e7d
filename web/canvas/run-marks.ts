import type { Frame } from "../../shared/app/frames.ts";
import type { Route, Stage } from "../../shared/app/stage.ts";
import { reviewOf, startsRuns, waitOf } from "../../shared/kinds/registry.ts";
import { stepsTo } from "../../shared/run/path.ts";
import { hasEnded, type StageLog, type StageStatus, UNMET_WORDS } from "../../shared/run/run.ts";
import { type RunView, stageView, type Tally } from "../../shared/run/run-view.ts";
import { describeDay } from "../ui/moment.tsx";
import { formatDuration } from "../ui/quantities.ts";
import type { RunMark } from "./scene.ts";

// The view has each stage as it is in the round and the item that are shown, or with a tally of all its group's items.

/** A stage's status in the word or figure that its card shows. */
export function markStage(view: RunView, stage: Stage): RunMark {
  const { log, tally } = stageView(view, stage.id);
  if (!log || log.status === "pending")
    return { status: "pending", label: hasEnded(view.status) ? "not run" : "not started" };
  const hasFailedItems = tally ? tally.failed > 0 : Boolean(log.items?.failed);
  const label = tally ? labelOfTally(log.status, tally) : labelOf(stage, log);
  return { status: log.status, label, ...(hasFailedItems && { hasFailedItems }) };
}

function labelOfTally(status: StageStatus, { completed, total, waiting }: Tally): string {
  if (status === "waiting") return `${waiting} waiting`;
  return status === "running" || status === "completed" ? `${completed} / ${total}` : status;
}

function labelOf(stage: Stage, { status, items, pinned, duration_ms, waits_until, timed_out }: StageLog): string {
  const progress = items && `${items.completed} / ${items.total}`;
  const wait = waitOf(stage);
  if (pinned) return "pinned";
  if (status === "completed")
    return progress ?? (timed_out ? "no callback" : wait ? "done" : formatDuration(duration_ms));
  if (status === "running") return progress ?? status;
  if (status !== "waiting") return status;
  if (wait) return wait.callback ? "callback" : waits_until ? shortMoment(waits_until) : status;
  if (waits_until) return "rate limit";
  if (reviewOf(stage)?.reviewers?.length) return "review";
  return startsRuns(stage) ? status : "you";
}

/** "09:14", "tomorrow", "12 Dec". */
function shortMoment(iso: string): string {
  const day = describeDay(iso).replace(/^on /, "");
  return day === "today" ? new Date(iso).toLocaleTimeString("en-GB", { timeStyle: "short" }) : day;
}

/** Undefined until the stage has chosen. */
export function markExit(view: RunView, stage: Stage, { id }: Route): "taken" | "passed" | undefined {
  const { log, tally } = stageView(view, stage.id);
  if (tally ? tally.routes.includes(id) : log?.route === id) return "taken";
  return log?.status === "completed" || log?.status === "reused" ? "passed" : undefined;
}

const TELLING: StageStatus[] = ["failed", "running", "waiting", "cancelled", "completed", "reused"];

/** Which round or item is shown, or how many items are through. */
export function markFrame(view: RunView, { kind, owner, stages, parent }: Omit<Frame, "id">): RunMark | undefined {
  const logs = [...stages].flatMap(({ id }) => stageView(view, id).log ?? []);
  const status = TELLING.find((each) => logs.some((log) => log.status === each));
  if (!status) return undefined;
  const { items, unmet } = stageView(view, owner.id).log ?? {};
  const [step] = logs.flatMap(({ iteration }) => stepsTo(iteration)[depthIn(parent)] ?? []);
  if (kind === "loop" && unmet) return { status, label: UNMET_WORDS[unmet], hasFailedItems: true };
  if (step) return { status, label: step.isRound ? `round ${step.number}` : `item ${step.number + 1}` };
  if (kind === "loop" || !items) return undefined;
  return { status, label: `${items.completed} / ${items.total}`, hasFailedItems: items.failed > 0 };
}

function depthIn(frame: Frame | undefined): number {
  return frame ? 1 + depthIn(frame.parent) : 0;
}
