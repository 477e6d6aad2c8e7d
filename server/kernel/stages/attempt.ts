import { setTimeout as sleep } from "node:timers/promises";
import { STAGE_DEFAULTS, stageName } from "../../../shared/app/stage.ts";
import { type RunErrorCode, StageFailure } from "../../../shared/run/run-error.ts";
import { putBlob } from "../../platform/blobs/index.ts";
import { appTools, countLeftOut } from "../effects/app-calls.ts";
import { StageTools, type Step, ToolCaller } from "../effects/tool-caller.ts";
import { lastRoundOf } from "../frames/last-round.ts";
import { isRehearsal, type Tool } from "../tool.ts";
import { runChild } from "./child-run.ts";
import type { StageContext, StageResults } from "./context.ts";
import { HandOver, linkSignals, Suspension, toRunError } from "./interruptions.ts";
import { Journal } from "./journal.ts";
import { askPerson, reviewPorts } from "./person-gates.ts";
import type { Attempt, StageRun, Unit } from "./stage-run.ts";
import { TimeLimit } from "./time-limit.ts";
import { waitOut } from "./wait.ts";

/** Another attempt would only meet the same answer, or would overrule a person. */
const FINAL: readonly RunErrorCode[] = [
  "gate_rejected",
  "gate_timeout",
  "needs_person",
  "budget_exceeded",
  "rate_limited",
  "bad_time",
  "model_not_configured",
  "sandbox_unavailable",
  "skill_not_installed",
];

interface Progress {
  attempt: number;
  spent_ms: number;
}

/** Runs a stage or an item to its end, with its time limit and its retries. */
export async function runUnit(stageRun: StageRun, unit: Unit): Promise<StageResults> {
  const { lease, record, signals } = stageRun;
  await stageRun.host.admit();
  const saved = stageRun.unit(unit.item);
  const journal = await Journal.open(stageRun, unit.item, stageRun.isFirstPass(unit.item));
  const apps = await appTools(stageRun, journal);
  const limit = 1 + (unit.stage.retries ?? STAGE_DEFAULTS.retries);
  let progress: Progress = { attempt: saved?.attempt ?? 1, spent_ms: saved?.spent_ms ?? 0 };
  for (;;) {
    try {
      return await runAttempt(stageRun, unit, journal, apps, progress);
    } catch (error) {
      if (!(error instanceof StageFailure) || FINAL.includes(error.code) || progress.attempt >= limit) throw error;
      const next = { attempt: progress.attempt + 1, spent_ms: 0 };
      stageRun.saveUnit(unit, { status: "pending", ...next });
      record.dropDeltas(stageRun.path, unit.item);
      stageRun.trace(unit.item, {
        kind: "retry",
        attempt: next.attempt,
        limit,
        error: toRunError(error, unit.stage.id),
      });
      await backOff(progress.attempt, AbortSignal.any([lease.lost, signals.leaving]));
      progress = next;
    }
  }
}

async function runAttempt(
  stageRun: StageRun,
  unit: Unit,
  journal: Journal,
  apps: Tool[],
  progress: Progress,
): Promise<StageResults> {
  const { lease, signals, timeLeftMs } = stageRun;
  const allowed = Math.min(unit.stage.timeout_ms ?? STAGE_DEFAULTS.timeout_ms, timeLeftMs);
  const time = new TimeLimit(allowed, progress.spent_ms, () => timedOut(unit, allowed, timeLeftMs));
  const step = linkSignals([lease.lost, time.signal, signals.leaving]);
  const effect = linkSignals([lease.lost, time.signal, signals.gone]);
  const { signal } = step;
  const attempt = { stageRun, unit, number: progress.attempt, journal, time, signal, effectSignal: effect.signal };
  const { context, caller } = contextOf(attempt, apps);

  const [ended] = await Promise.allSettled([stageRun.host.execute(context, attempt)]);
  const suspensions = await caller.settle();
  const workedMs = time.stop();
  step.unlink();
  effect.unlink();
  if (ended.status === "rejected" && ended.reason instanceof Suspension) suspensions.push(ended.reason);

  // An effect of unknown outcome needs a person's word, even if the executor has meanwhile failed or timed out.
  if (suspensions.length > 0) {
    const spent_ms = time.signal.aborted ? 0 : workedMs;
    stageRun.saveUnit(unit, { status: "pending", attempt: progress.attempt, spent_ms });
    throw Suspension.merge(suspensions);
  }
  if (ended.status === "fulfilled") {
    if (caller.leftOut > 0) await countLeftOut(attempt, caller.leftOut);
    return ended.value;
  }
  if (signal.aborted) throw signal.reason;
  if (caller.metRateLimit && ended.reason instanceof StageFailure && !FINAL.includes(ended.reason.code))
    throw new StageFailure("rate_limited", ended.reason.message);
  throw ended.reason;
}

/** The kernel's side of `StageContext`. */
function contextOf(attempt: Attempt, apps: Tool[]): { context: StageContext; caller: ToolCaller } {
  const { stageRun, unit, journal, signal } = attempt;
  const { run, lease, definition } = stageRun;
  const numbered = (name: string): string => `${attempt.number}:${name}`;
  const step: Step = (name, schema, produce, options) =>
    journal.step(
      numbered(name),
      schema,
      async () => {
        signal.throwIfAborted();
        if (stageRun.signals.stopping.aborted) throw new HandOver();
        return produce();
      },
      options,
    );
  const tools = new StageTools(stageRun, unit, apps);
  const caller = new ToolCaller(attempt, tools, step);

  const context: StageContext = {
    definition,
    stage: unit.stage,
    input: run.input,
    ports: unit.ports,
    storedPorts: unit.storedPorts,
    owner: run.runner_id,
    putBlob: (source) => lease.read((db) => putBlob(db, source)),
    scope: unit.scope,
    flow: unit.flow,
    signal,
    approvesWrites: stageRun.approvesWrites,
    isRehearsal: isRehearsal(run),
    tools: tools.offered,
    step,
    callTool: (name, tool, args, options) => caller.call(name, { ...options, tool, args }),
    earlierWrites: () => caller.earlierWrites(),
    memos: () => caller.memos(),
    ask: (name, question) => askPerson(attempt, numbered(name), question),
    review: (request) => reviewPorts(attempt, request),
    runChild: (request) => runChild(attempt, request),
    wait: (request) => waitOut(attempt, request),
    takeRoute: (route) => stageRun.record.addFacts(stageRun.path, { route }),
    lastRound: () => lastRoundOf(attempt),
    trace: (entry) => stageRun.trace(unit.item, entry),
    untimed: (work) => attempt.time.excluding(work),
    ...stageRun.host.budget(attempt),
  };
  return { context, caller };
}

function timedOut({ stage }: Unit, allowedMs: number, timeLeftMs: number): StageFailure {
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
