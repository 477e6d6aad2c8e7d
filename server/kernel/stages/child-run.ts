import { z } from "zod";
import { stageName } from "../../../shared/app/stage.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { queueRun } from "../launch.ts";
import { findRun } from "../queries/views.ts";
import { findArtifacts } from "../run-artifacts.ts";
import type { RunRow } from "../tables.ts";
import type { ChildRequest, StageOutputs } from "./context.ts";
import { Suspension } from "./interruptions.ts";
import type { Attempt } from "./stage-run.ts";

/** No process waits for a child: the stage is suspended, and the child's end wakes it. */
export async function runChild(attempt: Attempt, request: ChildRequest): Promise<StageOutputs> {
  const { stageRun, journal, number } = attempt;
  const { lease, host, owner } = stageRun;
  const id = await journal.step(`${number}:child`, z.string(), async () => {
    const child = await lease.read((db) => host.prepareChild(db, attempt, request));
    return {
      value: child.id,
      trace: [{ kind: "child_run", execution_id: child.id, app_id: child.app_id, app_name: child.definition.name }],
      alongside: () => lease.changes.alongside.push((trx) => queueRun(trx, owner.parts.hooks, child)),
    };
  });

  const child = await stageRun.readCommitted((db) => findRun(db, id));
  if (child && !hasEnded(child.status)) throw new Suspension([id], { keepsPlace: true });
  const ended = { value: null, usage: child?.usage, charged: true };
  await journal.step(`${number}:child_ended`, z.null(), async () => ended, { isLocal: true });
  if (child?.status !== "completed") throw childFailure(attempt, child);
  const outputs = await lease.read((db) => findArtifacts(db, { run_id: id, role: "output" }));
  const wanted = outputs.filter(({ def_id }) => attempt.unit.stage.artifact_defs.some((def) => def.id === def_id));
  return stageRun.readResults(attempt, wanted);
}

/** A child's error keeps its code, so that the parent offers the same remedy. */
function childFailure({ unit }: Attempt, child: RunRow | undefined): StageFailure {
  const subject = `The run that ${stageName(unit.stage)} started`;
  if (!child)
    return new StageFailure(
      "child_run_failed",
      `${subject} was deleted with its App. Choose another App in the stage.`,
    );
  return child.error
    ? new StageFailure(child.error.code, `${subject} failed. ${child.error.message}`, {
        stopsRun: child.error.stops_run,
      })
    : new StageFailure("child_run_failed", `${subject} was cancelled. Re-run from this stage to take it up again.`);
}
