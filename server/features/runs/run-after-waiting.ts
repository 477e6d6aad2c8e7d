import { z } from "zod";
import type { Run } from "../../../shared/run/run.ts";
import { hasPaused, RUN_CHANNELS } from "../../kernel/index.ts";
import type { Actor, Context } from "../../platform/rpc/index.ts";
import { readRun } from "./read-run.ts";
import { waitUntil } from "./wait-until.ts";

export const waitShape = {
  wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for the run to end or reach a gate"),
};

export async function runAfterWaiting(
  ctx: Context & { actor: Actor },
  id: string,
  seconds: number | undefined,
): Promise<Run> {
  await waitForRun(ctx, id, seconds);
  return readRun(ctx.db, ctx.actor, id);
}

/** Returns when the run has ended or has stopped for a person, or after `seconds`. */
export function waitForRun(ctx: Context, id: string, seconds: number | undefined): Promise<void> {
  return waitUntil(ctx, { channel: RUN_CHANNELS.paused, id, seconds }, () => hasPaused(ctx.db, id));
}
