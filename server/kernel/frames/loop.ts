import { setImmediate } from "node:timers/promises";
import type { Frame } from "../../../shared/app/frames.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { STAGE_DEFAULTS, stageName } from "../../../shared/app/stage.ts";
import { conditionReferences, describeValues } from "../../../shared/language/condition.ts";
import { parsed } from "../../../shared/language/syntax.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { pathIn, pathOf, WHOLE_STAGE } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { outputRole } from "../rows.ts";
import { copyArtifact } from "../run-artifacts.ts";
import { HandOver, toRunError } from "../stages/interruptions.ts";
import { asWired, type PortSource, withPorts } from "../stages/ports.ts";
import type { StageResult } from "../stages/run-stage.ts";
import { decideCondition } from "../stages/skips.ts";
import type { StageRun } from "../stages/stage-run.ts";
import { advance } from "./advance.ts";
import { Iteration } from "./iteration.ts";
import { namesOf, wirePrevious } from "./names.ts";

type Verdict = Pick<Extract<TraceEntry, { kind: "round_ended" }>, "condition" | "reasons"> & { isDone: boolean };

/** Runs round after round. Only the latest two are ever in memory, so the hundredth costs what the second did. */
export async function runLoop(loopRun: StageRun, loop: Frame, source: PortSource): Promise<StageResult> {
  const { record, definition, path, row, run, lease } = loopRun;
  const { max_rounds = STAGE_DEFAULTS.max_rounds } = loop.owner.repeat ?? {};
  const roundAt = (number: number): Iteration => new Iteration(record, definition, { frameRun: loopRun, number });
  let round = roundAt(row.facts?.round ?? 1);
  if (record.waits.has(round.path)) return { status: "waiting", paths: [round.path] };
  // A re-run may bring along any round.
  const isRerun = run.prior_run_id !== null;
  try {
    round.previous = round.number > 1 ? roundAt(round.number - 1) : undefined;
    await round.previous?.load({ isNew: false });
    await round.load({ isNew: loopRun.isFirstStart && !isRerun });
    for (;;) {
      if (await advance(loopRun, round).catch((error: unknown) => Promise.reject(inRound(error, round))))
        return { status: "waiting", paths: [pathOf(path, round.number)] };
      const { isDone, ...grounds } = await judge(loopRun, loop, round, source);
      const next = isDone ? "done" : round.number < max_rounds ? "again" : "limit";
      record.trace(round.pathOf(loop.last.id), WHOLE_STAGE, {
        kind: "round_ended",
        round: round.number,
        next,
        ...grounds,
      });
      if (next !== "again") return endLoop(loopRun, loop, round, next === "limit" ? grounds : undefined);

      round.previous?.unload();
      round.previous = undefined;
      round = Object.assign(roundAt(round.number + 1), { previous: round });
      beginRound(loopRun, loop, round.number);
      // Rounds that never wait would otherwise keep the event loop, and the commits, waiting.
      await (lease.isBehind ? lease.commit() : setImmediate());
      if (loopRun.shouldMakeWay()) throw new HandOver();
      await round.load({ isNew: !isRerun });
    }
  } finally {
    // Stages that are cut off by the loss of the lease may still look at their rows.
    if (!lease.lost.aborted) for (const each of [round, round.previous]) each?.unload();
  }
}

function inRound(error: unknown, { number }: Iteration): unknown {
  if (!(error instanceof StageFailure) || number === 1) return error;
  const { code, message, stopsRun, stageId } = error;
  return new StageFailure(code, `Round ${number} failed. ${message}`, { stopsRun, stageId });
}

function beginRound(loopRun: StageRun, loop: Frame, round: number): void {
  const { record, iteration } = loopRun;
  record.addFacts(loopRun.path, { round });
  loopRun.noteProgress();
  for (const { id } of loop.stages) {
    const summary = record.stage(pathIn(iteration.path, id));
    record.updateStage(summary.stage_id, {
      status: "pending",
      error: null,
      items: null,
      facts: { round, at: summary.facts?.at },
    });
  }
}

async function judge(loopRun: StageRun, loop: Frame, round: Iteration, source: PortSource): Promise<Verdict> {
  const { definition } = loopRun;
  const { last } = loop;
  const rows = [...loop.stages].flatMap(({ id }) => round.get(id) ?? []);
  const condition = last.repeat?.until?.trim();
  // A loop on a route that was not taken has nothing to repeat, and a test of one of its stages asks for one round.
  if (rows.every(({ status }) => status === "skipped") || rows.some(({ facts }) => facts?.omitted))
    return { isDone: true, condition: null, reasons: [] };
  if (!condition) {
    const { facts, response } = round.get(last.id) ?? {};
    return { isDone: !facts?.changes_requested, condition: null, reasons: response ? [response] : [] };
  }
  const named = new Set(parsed(conditionReferences(condition)).map(({ path }) => path[0]));
  const outputs = outputsOf(definition, last, loop).filter(({ id }) => named.has(id));
  const wired = [
    ...round.wire(last).filter(({ port }) => named.has(port.id) && !outputs.some(({ id }) => id === port.id)),
    ...outputs.flatMap((def) => {
      const artifact = round.output(last.id, def.id);
      return artifact ? asWired(def.id, def, artifact) : [];
    }),
    ...wirePrevious(round, last),
  ].map((each) => ({ ...each, port: { ...each.port } }));
  return withPorts(definition, last, wired, source, async (open) => {
    const { ports, scopeWith } = await namesOf(loopRun, round, open.ports);
    const scope = { ...scopeWith(ports), now: Date.now() };
    const isDone = decideCondition(condition, scope, `The condition that ends the loop at ${stageName(last)}`);
    return { isDone, condition, reasons: describeValues(condition, scope) };
  });
}

/** Later stages get the last round. `unmet` is why the loop would have gone on, had it not reached its limit. */
function endLoop(loopRun: StageRun, loop: Frame, round: Iteration, unmet?: Omit<Verdict, "isDone">): StageResult {
  const { record, iteration } = loopRun;
  const { last } = loop;
  const failure = unmet && last.repeat?.on_limit !== "continue" ? roundLimit(loop, round.number, unmet) : undefined;
  if (failure && last.on_error !== "skip") throw failure;
  for (const stage of loop.stages) {
    const part = record.stage(round.pathOf(stage.id));
    const path = pathIn(iteration.path, stage.id);
    if (part.facts?.omitted) continue;
    if (failure && stage === last) {
      record.updateStage(path, { status: "failed", error: toRunError(failure, last.id) });
      continue;
    }
    const { status, produced, pinned, response, items, error, facts } = part;
    const copies = round.outputsOf(stage.id).map((made) => copyArtifact(made, { id: made.def_id, uid: made.def_uid }));
    record.addArtifacts({ stage_id: path, role: outputRole(path) }, copies);
    const outcome = { round: round.number, at: part.stage_id, ...facts };
    if (unmet && stage === last) outcome.unmet = unmet.condition ? "condition" : "approval";
    record.updateStage(path, { status, produced, pinned, response, items, error, facts: outcome });
  }
  return { status: "completed", newArtifacts: [] };
}

function roundLimit({ last }: Frame, rounds: number, { condition, reasons }: Omit<Verdict, "isDone">): StageFailure {
  const why = condition ? `${condition} still did not hold (${reasons.join(", ")})` : "changes were still requested";
  const count = `${rounds} ${rounds === 1 ? "round" : "rounds"}`;
  return new StageFailure(
    "round_limit",
    `After ${count}, which is the limit of the loop at ${stageName(last)}, ${why}. Raise the limit, and re-run from ${stageName(last)} to go on.`,
  );
}
