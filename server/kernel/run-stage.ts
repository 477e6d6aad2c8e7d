import { outputsOf } from "../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import { skillIdsOf } from "../../shared/app/stage-skills.ts";
import { kindOf } from "../../shared/kinds/registry.ts";
import { type RunError, StageFailure } from "../../shared/run/run-error.ts";
import { CheckedStage } from "../features/execution/earlier-result.ts";
import { basisOf, loadContents } from "../features/reruns/basis.ts";
import { distinct, Workspace } from "../features/reruns/workspace.ts";
import { blobChunks } from "../platform/blobs/index.ts";
import type { Log } from "../platform/config/index.ts";
import { loadContent } from "../platform/content/index.ts";
import { isConnectionLoss } from "../platform/db/index.ts";
import { fingerprint } from "../platform/json/index.ts";
import { toRunError } from "./failures.ts";
import { ForEachRun } from "./for-each.ts";
import { ClaimLost, HandOver, Suspension } from "./interruptions.ts";
import { type Deposit, depositAll, findArtifacts, redeposit } from "./run-artifacts.ts";
import { runUnit } from "./run-unit.ts";
import { isSkippedByCondition } from "./skips.ts";
import type { StageResults } from "./stage-context.ts";
import { contentsOf, loopOf, type OpenPorts, type PortSource, wiredPorts, withFilesRead, withPorts } from "./stage-ports.ts";
import { stageScope } from "./stage-scope.ts";
import { type RateLimit, type Resource, type StageRow, WHOLE_STAGE } from "./tables.ts";
import type { Shift, Unit } from "./unit.ts";
import { loadUnits } from "./unit-rows.ts";

/** How a claim ends. The status is the stage's next. */
export type StageEnd =
  | { status: "completed" | "skipped" | "reused"; deposits: Deposit[]; reuseKey?: string }
  | { status: "failed"; error: RunError }
  | { status: "waiting"; waitingOn: string[]; wakeAt: Date | undefined; rateLimits: RateLimit[] }
  | { status: "pending" };

/**
 * Takes a claimed stage as far as it will go. It throws when the claim is lost, or when the database went away under
 * a query of the executor's own: the claim audit then frees the stage, which resumes from its journal.
 */
export async function runStage(shift: Shift, stage: Stage, stages: StageRow[], log: Log): Promise<StageEnd> {
  try {
    const { hold, definition } = shift;
    const isPinned = hold.row.pinned && !stage.run_if;
    const wired = isPinned ? [] : await hold.read((db) => wiredPorts(db, hold.run.id, definition, stage));
    const source: PortSource = {
      owner: hold.run.runner_id,
      signal: AbortSignal.any([hold.lost, shift.leaving]),
      read: (stored) => hold.read((db) => loadContent(db, stored)),
      async *chunks({ blob_hash }): AsyncGenerator<Uint8Array> {
        yield* await hold.read(async (db) => blobChunks(db, blob_hash));
      },
    };
    return await withPorts(shift.definition, stage, wired, source, (open) => produce(shift, stage, stages, open));
  } catch (error) {
    if (error instanceof ClaimLost || isConnectionLoss(error)) throw error;
    if (error instanceof Suspension)
      return {
        status: "waiting",
        waitingOn: error.waitingOn,
        wakeAt: error.wakeAt,
        rateLimits: shift.rateLimits.save(),
      };
    if (error instanceof HandOver) return { status: "pending" };
    if (error instanceof StageFailure) return { status: "failed", error: toRunError(error, stage.id) };
    log.error({ err: error, run_id: shift.hold.run.id, stage_id: stage.id }, "A stage failed unexpectedly");
    const message = `${stageName(stage)} met a fault in Stagecraft itself. The server's log has the details, under this run's id.`;
    return { status: "failed", error: { code: "internal_error", message, stage_id: stage.id } };
  }
}

async function produce(shift: Shift, stage: Stage, stages: StageRow[], open: OpenPorts): Promise<StageEnd> {
  const { hold, definition } = shift;
  const { run, row } = hold;
  const keep = (outputs: StageResults): Promise<Deposit[]> =>
    hold.read((db) => depositAll(db, outputsOf(definition, stage), outputs));

  const { ports: loaded, storedPorts } = open;
  if (isSkippedByCondition(shift, stage, loaded, stages)) {
    return { status: "skipped", deposits: kindOf(stage).passesPorts ? await keep(contentsOf(loaded)) : [] };
  }
  if (row.pinned) {
    const pins = await hold.read((db) => findArtifacts(db, { run_id: run.id, stage_id: stage.id, role: "pin" }));
    return { status: "reused", deposits: pins.map((pin) => redeposit(pin, { id: pin.def_id, uid: pin.def_uid })) };
  }

  requireSkills(shift, stage);
  const checked = await CheckedStage.open(shift, stage, stages, await recordUses(shift, stage));
  const earlier = await checked?.earlierResult();
  if (earlier) return { status: "reused", deposits: earlier };
  const working = checked?.shift ?? shift;
  const ports = await withFilesRead(stage, loaded);
  const scope = stageScope(run.input, ports, stages);
  let inputs: Promise<string> | undefined;
  const unit: Unit = {
    stage,
    item: WHOLE_STAGE,
    ports,
    storedPorts,
    scope,
    keyRoot: row.key_root,
    inputs: () => (inputs ??= inputsOf(shift, stage, stages)),
  };
  const saved = await loadUnits(hold);
  const loop = loopOf(stage, ports);
  const outputs = await (loop
    ? new ForEachRun(working, unit, loop, saved).run()
    : runUnit(working, unit, saved.get(WHOLE_STAGE)));
  return { status: "completed", deposits: await keep(outputs), reuseKey: await checked?.reuseKey() };
}

/** A hash of the answers and ports that the stage reads, but for the port that it loops over. */
async function inputsOf({ hold, definition, skills }: Shift, stage: Stage, stages: StageRow[]): Promise<string> {
  const contents = await hold.read((db) => loadContents(db, hold.run, definition, stages));
  const artifact_inputs = stage.artifact_inputs.filter(({ id }) => id !== stage.for_each?.over);
  const { answers, upstream } = basisOf(contents, { ...stage, artifact_inputs }, skills);
  return fingerprint([answers, upstream]);
}

/** Before any work, so that it also holds for the finished items of a stage that never ends. */
async function recordUses(shift: Shift, stage: Stage): Promise<Resource[]> {
  const { hold, definition } = shift;
  const { run_id, stage_id } = hold.row;
  const known = hold.row.uses ?? [];
  const uses = distinct([
    ...known,
    ...(await hold.read((db) => Workspace.of(db, shift).resourcesFor(definition, stage))),
  ]);
  if (uses.length === known.length) return uses;
  await hold.write(({ db }) =>
    db
      .updateTable("run_stages")
      .set({ uses: JSON.stringify(uses) })
      .where((eb) => eb.and({ run_id, stage_id }))
      .execute(),
  );
  return uses;
}

function requireSkills({ definition, skills }: Shift, stage: Stage): void {
  const missing = skillIdsOf(definition, stage).find((id) => !skills.some((skill) => skill.id === id));
  if (missing === undefined) return;
  throw new StageFailure(
    "skill_not_installed",
    `${stageName(stage)} uses the skill ${missing}, which this server does not have. Add it in Settings → Skills, or remove it from the stage or the App.`,
  );
}
