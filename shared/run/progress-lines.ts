import type { Run, StageLog } from "./run.ts";

/** What has changed between two readings of a run, a line for each stage. */
export function progressLines(before: Run | undefined, now: Run): string[] {
  const known = new Set(before?.stage_logs.map(lineOf));
  return now.stage_logs
    .filter(({ status }) => status !== "pending")
    .map(lineOf)
    .filter((line) => !known.has(line));
}

/** In stages, with a fraction for the items of a `for_each`. */
export function stagesDone({ stage_logs }: Run): number {
  const shares = stage_logs.map(({ status, items }) => {
    if (!["pending", "running", "waiting"].includes(status)) return 1;
    return items ? (items.completed + items.failed) / (items.total + 1) : 0;
  });
  return shares.reduce((sum, share) => sum + share, 0);
}

function lineOf({ stage_id, status, items, duration_ms, round, route, waits_until }: StageLog): string {
  const time = status === "completed" ? ` in ${(duration_ms / 1000).toFixed(1)} s` : "";
  const count = items ? `, ${items.completed} of ${items.total} items done` : "";
  const place = round ? `${stage_id}, round ${round}` : stage_id;
  const outcome = waits_until ? ` until ${waits_until}` : route ? `, took the route ${route}` : "";
  return `${place}: ${status}${time}${outcome}${count}${items?.failed ? `, ${items.failed} failed` : ""}`;
}
