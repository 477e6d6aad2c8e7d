import { outputsOf } from "../../../shared/app/port-types.ts";
import { sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { childAppOf, kindOf, startsRuns } from "../../../shared/kinds/registry.ts";
import { DEATH_LIMIT, type StageEnd } from "../../../shared/run/decide.ts";
import { WHOLE_STAGE } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { blobChunks } from "../../platform/blobs/index.ts";
import { isConnectionLoss } from "../../platform/db/index.ts";
import { namesOf, wirePrevious } from "../frames/names.ts";
import { LeaseLost } from "../lease.ts";
import { unmetInChildren } from "../queries/runs.ts";
import { copyArtifact, findArtifacts, type NewArtifact } from "../run-artifacts.ts";
import { runUnit } from "./attempt.ts";
import type { StageResults } from "./context.ts";
import { leftOutByChildrenAt } from "./failed-items.ts";
import { ForEachRun } from "./for-each.ts";
import { HandOver, linkSignals, Suspension, toRunError } from "./interruptions.ts";
import { contentsOf, loopOf, type OpenPorts, type PortSource, withFilesRead, withPorts } from "./ports.ts";
import { isSkippedByCondition } from "./skips.ts";
import type { StageRun, Unit } from "./stage-run.ts";
/** How a start of a stage ends. The status is the stage's next. */
export type StageResult =
  | { status: "completed" | "skipped" | "reused"; newArtifacts: NewArtifact[]; reuseKey?: string }
  | Extract<StageEnd, { status: "failed" | "waiting" | "pending" }>
  /** The database went away under a query of the executor's own. The stage resumes from its journal. */
  | { status: "lost" };

/** Takes a stage as far as it will go. It throws only when the lease is lost. */
export function runStage(stageRun: StageRun): Promise<StageResult> {
  const { lease, row, stage, definition, iteration } = stageRun;
  return settle(stageRun, async (source) => {
    if (row.deaths === DEATH_LIMIT - 1) await enterQuarantine(stageRun);
    // After a death, so that a stage which kills its worker is the one that is blamed.
    if (lease.deaths > 0 || row.deaths > 0) await lease.commit();
    const isPinned = row.pinned && !stage.run_if;
    const wired = isPinned ? [] : [...iteration.wire(stage), ...wirePrevious(iteration, stage)];
    noteMerges(stageRun);
    return withPorts(definition, stage, wired, source, (open) => produce(stageRun, open));
  });
}

/** Makes a result of whatever the work of a stage or a frame throws, but for the loss of the lease. */
export async function settle(
  stageRun: StageRun,
  work: (source: PortSource) => Promise<StageResult>,
): Promise<StageResult> {
  const { lease, run, stage, owner } = stageRun;
  const { signal, unlink } = linkSignals([lease.lost, stageRun.signals.leaving]);
  try {
    return await work({
      owner: run.runner_id,
      signal,
      read: (stored) => stageRun.readContent(stored),
      async *chunks({ blob_hash }): AsyncGenerator<Uint8Array> {
        yield* await stageRun.readCommitted(async (db) => blobChunks(db, blob_hash));
      },
    });
  } catch (error) {
    if (error instanceof LeaseLost) throw error;
    if (isConnectionLoss(error)) return { status: "lost" };
    if (error instanceof Suspension) return { status: "waiting", paths: [stageRun.suspend(WHOLE_STAGE, error)] };
    if (error instanceof HandOver) return { status: "pending" };
    if (error instanceof StageFailure) return { status: "failed", error: toRunError(error, stage.id) };
    owner.parts.log.error({ err: error, run_id: run.id, stage_id: stage.id }, "A stage failed unexpectedly");
    const message = `${stageName(stage)} met a fault in Stagecraft itself. The server's log has the details, under this run's id.`;
    return { status: "failed", error: { code: "internal_error", message, stage_id: stage.id } };
  } finally {
    unlink();
    stageRun.releaseResults(WHOLE_STAGE);
    stageRun.onProgress?.();
  }
}

/** Of several sources that have something, the first is taken, and nobody should think that all were. */
function noteMerges(stageRun: StageRun): void {
  const { stage, iteration } = stageRun;
  for (const port of stageRun.isFirstStart ? stage.artifact_inputs : []) {
    const [taken, ...left] = sourcesOf(port).filter((from) => iteration.has(from));
    const text = `${port.id} is ${taken}, the first of its sources that has anything. It does not take ${left.join(" or ")}.`;
    if (left.length > 0) stageRun.trace(WHOLE_STAGE, { kind: "notice", level: "info", text });
  }
}

async function produce(stageRun: StageRun, { ports: opened, storedPorts }: OpenPorts): Promise<StageResult> {
  const { run, row, stage, definition, host, iteration } = stageRun;
  const { ports: loaded, flow, scopeWith } = await namesOf(stageRun, iteration, opened);
  const keep = (results: StageResults): Promise<NewArtifact[]> =>
    stageRun.storeResults(outputsOf(definition, stage), results);

  if (stage.run_if && isSkippedByCondition(stageRun, loaded, scopeWith(loaded))) {
    return { status: "skipped", newArtifacts: kindOf(stage).passesPorts ? await keep(contentsOf(loaded)) : [] };
  }
  if (row.pinned) {
    const pins = await stageRun.lease.read((db) =>
      findArtifacts(db, { run_id: run.id, stage_id: stage.id, role: "pin" }),
    );
    return {
      status: "reused",
      newArtifacts: pins.map((pin) => copyArtifact(pin, { id: pin.def_id, uid: pin.def_uid })),
    };
  }

  const { skills, reused } = await host.begin();
  if (reused) return { status: "reused", newArtifacts: reused };
  const ports = await withFilesRead(stage, loaded);
  let inputs: Promise<string> | undefined;
  const unit: Unit = {
    stage,
    item: WHOLE_STAGE,
    ports,
    storedPorts,
    skills,
    flow,
    scope: scopeWith(ports),
    itemFingerprint: iteration.item?.fingerprint,
    keyRoot: row.key_root,
    inputs: () => (inputs ??= host.inputsHash()),
  };
  await stageRun.loadUnits();
  const loop = loopOf(stage, ports);
  const items = loop && new ForEachRun(stageRun, unit, loop);
  const paths = (await items?.run()) ?? [];
  if (paths.length > 0) return { status: "waiting", paths };
  const results = await (items ? items.gather() : runUnit(stageRun, unit));
  if (iteration.frame && childAppOf(stage)) {
    const left_out = await stageRun.lease.read((db) => leftOutByChildrenAt(db, run.id, stageRun.path));
    stageRun.record.addFacts(stageRun.path, { left_out });
  }
  const unmet = startsRuns(stage) && (await stageRun.lease.read((db) => unmetInChildren(db, run.id, stageRun.path)));
  if (unmet) stageRun.record.addFacts(stageRun.path, { unmet });
  return { status: "completed", newArtifacts: await keep(results), reuseKey: await host.reuseKey() };
}

/** Waits for the worker's one place for a stage that may kill it, and keeps that until the stage makes progress. */
async function enterQuarantine(stageRun: StageRun): Promise<void> {
  const { lease, signals, owner, record, path, row } = stageRun;
  const left = new Promise<void>((resolve) => (stageRun.onProgress = resolve));
  // A death while it waits is not its doing.
  record.updateStage(path, { deaths: row.deaths - 1 }, { isShown: false });
  await new Promise<void>(
    (entered) =>
      void owner.parts.worker.quarantine(() => {
        entered();
        // Progress that is not yet committed would be lost with the worker that the next stage kills.
        return left.then(() => lease.commit()).catch(() => undefined);
      }),
  );
  lease.lost.throwIfAborted();
  signals.leaving.throwIfAborted();
  record.updateStage(path, { deaths: row.deaths + 1 }, { isShown: false });
}
