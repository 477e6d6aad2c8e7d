import { setTimeout as sleep } from "node:timers/promises";
import { STAGE_DEFAULTS, stageName } from "../../shared/app/stage.ts";
import { type RunErrorCode, StageFailure } from "../../shared/run/run-error.ts";
import { requireSkillConsent } from "../features/execution/skill-consent.ts";
import { attemptContext } from "./attempt-context.ts";
import { toRunError } from "./failures.ts";
import { Suspension } from "./interruptions.ts";
import { Journal } from "./journal.ts";
import type { StageResults } from "./stage-context.ts";
import type { UnitRow } from "./tables.ts";
import { TimeLimit } from "./time-limit.ts";
import { traceEvent } from "./trace-buffer.ts";
import type { Shift, Unit } from "./unit.ts";
import { saveUnit } from "./unit-rows.ts";

/** Another attempt would only meet the same answer, or would overrule a person. */
const FINAL: readonly RunErrorCode[] = [
  "gate_rejected",
  "gate_timeout",
  "needs_person",
  "budget_exceeded",
  "rate_limited",
  "model_not_configured",
  "sandbox_unavailable",
  "skill_not_installed",
];

interface Progress {
  attempt: number;
  spent_ms: number;
}

/** Runs a stage or an item to its end, with its time limit and its retries. */
export async function runUnit(shift: Shift, unit: Unit, saved: UnitRow | undefined): Promise<StageResults> {
  await requireSkillConsent(shift, unit.stage);
  const { hold } = shift;
  const journal = await Journal.open(hold, unit.item);
  const limit = 1 + (unit.stage.retries ?? STAGE_DEFAULTS.retries);
  let progress: Progress = { attempt: saved?.attempt ?? 1, spent_ms: saved?.spent_ms ?? 0 };
  for (;;) {
    try {
      return await runAttempt(shift, unit, journal, progress);
    } catch (error) {
      if (!(error instanceof StageFailure) || FINAL.includes(error.code) || progress.attempt >= limit) throw error;
      const next = { attempt: progress.attempt + 1, spent_ms: 0 };
      const retry = { kind: "retry", attempt: next.attempt, limit, error: toRunError(error, unit.stage.id) } as const;
      await hold.write(async (change) => {
        await saveUnit(change, unit, { status: "pending", ...next });
        await hold.traces.dropDeltas(change, unit.item);
        change.events.push(traceEvent(unit.stage.id, unit.item, retry));
      });
      await backOff(progress.attempt, AbortSignal.any([hold.lost, shift.leaving]));
      progress = next;
    }
  }
}

async function runAttempt(shift: Shift, unit: Unit, journal: Journal, progress: Progress): Promise<StageResults> {
  const { hold } = shift;
  const allowed = Math.min(unit.stage.timeout_ms ?? STAGE_DEFAULTS.timeout_ms, shift.timeLeftMs);
  const time = new TimeLimit(allowed, progress.spent_ms, () => timedOut(unit, allowed, shift));
  const signal = AbortSignal.any([hold.lost, time.signal, shift.leaving]);
  const effectSignal = AbortSignal.any([hold.lost, time.signal, shift.gone]);
  const attempt = { shift, unit, number: progress.attempt, journal, time, signal, effectSignal };
  const { context, caller } = attemptContext(attempt);

  const [ended] = await Promise.allSettled([shift.execute(context)]);
  const suspensions = await caller.settle();
  const workedMs = time.stop();
  if (ended.status === "rejected" && ended.reason instanceof Suspension) suspensions.push(ended.reason);

  // An effect of unknown outcome needs a person's word, even if the executor has meanwhile failed or timed out.
  if (suspensions.length > 0) {
    const spent_ms = time.signal.aborted ? 0 : workedMs;
    await hold.write((change) => saveUnit(change, unit, { status: "pending", attempt: progress.attempt, spent_ms }));
    throw Suspension.merge(suspensions);
  }
  if (ended.status === "fulfilled") return ended.value;
  if (signal.aborted) throw signal.reason;
  if (caller.metRateLimit && ended.reason instanceof StageFailure && !FINAL.includes(ended.reason.code))
    throw new StageFailure("rate_limited", ended.reason.message);
  throw ended.reason;
}

function timedOut({ stage }: Unit, allowedMs: number, { timeLeftMs }: Shift): StageFailure {
  const name = stageName(stage);
  return new StageFailure(
    "stage_timeout",
    allowedMs === timeLeftMs
      ? `${name} was still working when the time that the parent App allows ran out. Raise the time limit of the stage that starts this App.`
      : `${name} did not finish within ${allowedMs / 1000} s. Raise its time limit, or give it less to do.`,
  );
}

async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.min(250 * 2 ** (failures - 1), 30_000), undefined, { signal }).catch(() => signal.throwIfAborted());
}
