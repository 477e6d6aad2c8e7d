import type { Json } from "../json.ts";
import type { Artifact, Gate, RunStatus, StageLog } from "./run.ts";
import type { RunError } from "./run-error.ts";
import type { Usage } from "./usage.ts";

/** One line of what a stage did. Long text in it is a preview, and says so where it was shortened. */
export type TraceEntry =
  | { kind: "goal"; text: string }
  /** Part of a reply still being written. `restart` discards the parts so far. */
  | { kind: "delta"; text: string; reasoning: string; restart?: boolean }
  | { kind: "reply"; text: string; reasoning: string; model: string; usage: Usage; duration_ms: number }
  | {
      kind: "tool";
      tool: string;
      arguments: Json;
      result: string;
      outcome: "ok" | "error" | "repeat" | "dry_run";
      duration_ms: number;
    }
  | { kind: "print"; text: string }
  | { kind: "repair"; artifact: string; attempt: number; limit: number; reasons: string[] }
  | { kind: "notice"; level: "info" | "warning"; text: string }
  /** With its `run_if`, `reasons` are the values that this names. With none, they are the sources that gave nothing. */
  | { kind: "skipped"; condition: string | null; reasons: string[]; off_route?: true }
  | { kind: "resumed"; reason: "worker_lost" | "handed_over" }
  | { kind: "retry"; attempt: number; limit: number; error: RunError }
  | { kind: "child_run"; execution_id: string; app_id: string; app_name: string }
  /** `route` is null when none fits. `reasons` are the values that its `condition` names, or the model's own words. */
  | { kind: "route"; route: string | null; condition: string | null; reasons: string[] }
  /** On a loop's last stage. `reasons` are the values that its `condition` names, or the reviewer's note. */
  | {
      kind: "round_ended";
      round: number;
      next: "again" | "done" | "limit";
      condition: string | null;
      reasons: string[];
    }
  /** `address` is that of its callback. */
  | { kind: "wait"; until: string | null; address: string | null }
  /** `by` is whoever pressed Go on now. A test, a check and a dry run do not wait. */
  | { kind: "wait_ended"; cause: "time" | "callback" | "person" | "test"; by: string | null }
  /** On a group's first stage. `label` is a file's name, or the start of the item. */
  | { kind: "item_began"; label: string }
  /** `label` is a file's name, or which rows a batch has. */
  | { kind: "item_ended"; label: string | null; error: RunError | null };

/** `type` is also the name of the server-sent event. */
export type RunEventBody =
  | { type: "status"; status: RunStatus }
  | ({ type: "stage_log" } & StageLog)
  | ({ type: "human_gate" } & Gate)
  | ({ type: "artifact" } & Artifact)
  | ({ type: "trace"; stage_id: string; iteration?: string; item: number | null } & TraceEntry)
  /** `left_out` is absent from some stored events, where it means none. */
  | { type: "done"; status: RunStatus; error: RunError | null; duration_ms: number; left_out?: number };

/** `seq` rises within a run. It has gaps where deltas were dropped, and where `done` was moved behind a late cost. */
export type RunEvent = RunEventBody & { seq: number; at: string };

export const RUN_NAMESPACE = "/runs";

export interface RunClientEvents {
  /** Replays the events after `after`, then follows. Send it again after each reconnect. */
  watch: (request: { run_id: string; after: number }, reply: (answer: { ok: boolean }) => void) => void;
  unwatch: (request: { run_id: string }) => void;
}

export interface RunServerEvents {
  events: (batch: { run_id: string; events: RunEvent[] }) => void;
}

export const LISTS_NAMESPACE = "/lists";

/** Each says only that something is worth asking for again. A client sends nothing. */
export interface ListServerEvents {
  runs_changed: () => void;
  gates_changed: () => void;
  notices_changed: () => void;
  /** Some App has another live version. */
  live_changed: () => void;
}
