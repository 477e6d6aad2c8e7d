import { z } from "zod";
import type { Run } from "../../../shared/run/run.ts";
import {
  editedOutputs,
  hasPaused,
  RUN_CHANNELS,
  RUN_PARTS,
  type RunRow,
  toArtifact,
  toGate,
  toRunParts,
  toStageLog,
  watchNews,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, type Context, Refusal } from "../../platform/rpc/index.ts";
import { identify, isAppAccount } from "../accounts/index.ts";
import { type AppReply, factsOf, findApp, loadApp, runDefinition } from "../apps/index.ts";
import { isReviewer, isRunner, viewerOf } from "./run-access.ts";
import { selectSummaries, toSummary } from "./run-summaries.ts";

/** The run at one moment. Anyone but its runner gets it without its data. A root's gates include its children's. */
export async function readRun(db: Db, actor: Actor, id: string): Promise<Run> {
  const row = await selectSummaries(db)
    .select(["runs.input", "runs.error", RUN_PARTS.as("parts")])
    .where("runs.id", "=", id)
    .executeTakeFirstOrThrow();
  const { stages, gates, outputs } = toRunParts(row.parts);
  const logs = stages.map(toStageLog);
  const viewer = await viewerOf(db, actor, row);
  if (!isRunner(viewer, row)) {
    const who = isAppAccount(row.runner_id)
      ? "the editors of the App that started it"
      : `${row.runner_name}, who ran it,`;
    return {
      ...toSummary(row, viewer),
      input: {},
      files: [],
      error: row.error && { ...row.error, message: `Only ${who} can see why it failed.` },
      stage_logs: logs.map((log) => ({ ...log, goal_expanded: null, error: null })),
      gates: gates.filter((gate) => isReviewer(viewer, gate)).map(toGate),
      artifacts: [],
      edited_artifacts: [],
    };
  }
  return {
    ...toSummary(row, viewer),
    input: row.input,
    files: row.files ?? [],
    error: row.error,
    stage_logs: logs,
    gates: gates.map(toGate),
    artifacts: outputs.map(toArtifact),
    // Only a re-run has any, and it has had them since it was stored, so they need no place in the snapshot.
    edited_artifacts: await editedOutputs(db, row),
  };
}

/** A run outlasts its runner's right to open its App. They then learn nothing of what has been done to it since. */
export async function appOfRun(db: Db, actor: Actor, run: RunRow): Promise<AppReply> {
  const ran = { ...(await runDefinition(db, run)), editors: [], warnings: [] };
  const open = await findApp(db, actor, run.app_id);
  if (open) return { ...factsOf(open, actor), ...ran, version: run.app_version ?? open.current_version };
  const app = await loadApp(db, run.app_id);
  return {
    ...factsOf({ ...app, is_editor: false }, actor),
    ...ran,
    version: run.app_version ?? 1,
    shared_with_team: false,
    public_link: false,
    live_version: null,
    visibility: "private",
    run_role: "everyone",
    can: { run: false, edit: false, own: false },
    forked_from: null,
    published: false,
    updated_at: run.created_at.toISOString(),
  };
}

export const waitShape = {
  wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for the run to end or reach a gate"),
};

export async function runAfterWaiting(
  ctx: Context & { actor: Actor },
  id: string,
  seconds: number | undefined,
  isNew = false,
): Promise<Run> {
  await waitForRun(ctx, id, seconds, isNew);
  return readRun(ctx.db, ctx.actor, id);
}

/** Returns when the run has ended or has stopped for a person, or after `seconds`. */
export function waitForRun(ctx: Context, id: string, seconds: number | undefined, isNew = false): Promise<void> {
  return waitUntil(ctx, { channel: RUN_CHANNELS.paused, id, seconds, isNew }, () => hasPaused(ctx.db, id));
}

interface Wait {
  /** The pubsub channel on which `id` is published when the wait may be over. */
  channel: string;
  id: string;
  seconds: number | undefined;
  /** The caller has just started it. */
  isNew?: boolean;
}

/** Holds a reply until `isOver`, or for `seconds`. A caller whose session or token has ended meanwhile is refused. */
export async function waitUntil(
  ctx: Context,
  { channel, id, seconds, isNew }: Wait,
  isOver: () => Promise<boolean>,
): Promise<void> {
  if (!seconds) return;
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), seconds * 1000);
  try {
    const signal = AbortSignal.any([ctx.http.signal, patience.signal]);
    for await (const _ of watchNews(ctx.pubsub, channel, id, signal, { isNew })) if (await isOver()) break;
  } finally {
    clearTimeout(timer);
  }
  if (!ctx.actor) return;
  const { actor } = await identify(ctx, Object.fromEntries(ctx.http.headers));
  if (!actor)
    throw new Refusal(
      "unauthorized",
      "Your token or session ended during the wait. The work itself was not cancelled.",
    );
}
