import type { StageLog } from "../../shared/run/run.ts";
import { hasEnded } from "../../shared/run/run.ts";
import { type RunView, stageView } from "../../shared/run/run-view.ts";
import { formatDuration } from "../ui/quantities.ts";
import type { RunMark } from "./scene.ts";

/** A stage's status in the word or figure that its card shows. */
export function markRun(view: RunView, stageId: string): RunMark {
  const { log } = stageView(view, stageId);
  if (log && log.status !== "pending") {
    return { status: log.status, label: labelOf(log), ...(log.items?.failed ? { hasFailedItems: true } : {}) };
  }
  return { status: "pending", label: hasEnded(view.status) ? "not run" : "not started" };
}

function labelOf({ status, items, pinned, duration_ms, waits_until }: StageLog): string {
  const progress = items && `${items.completed} / ${items.total}`;
  if (pinned) return "pinned";
  if (status === "completed") return progress ?? formatDuration(duration_ms);
  if (status === "running") return progress ?? status;
  if (waits_until) return "rate limit";
  return status === "waiting" ? "you" : status;
}
