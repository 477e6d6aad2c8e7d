import { z } from "zod";
import { stageName } from "../../../shared/app/stage.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Alongside } from "../changes.ts";
import { type NewRun, queueRun } from "../launch.ts";
import { noteCounted } from "../queries/runs.ts";
import { findRun } from "../queries/views.ts";
import { findArtifacts } from "../run-artifacts.ts";
import type { RunRow } from "../tables.ts";
import type { ChildRequest, StageOutputs } from "./context.ts";
import { Suspension } from "./interruptions.ts";
import type { JournalEntry } from "./journal.ts";
import type { Attempt, StageRun } from "./stage-run.ts";

export async function runChild(attempt: Attempt, request: ChildRequest): Promise<StageOutputs> {
  const { stageRun, journal, number } = attempt;
  const { lease, host } = stageRun;
  const id = await journal.step(`${number}:child`, z.string(), async () =>
    starting(stageRun, await lease.read((db) => host.prepareChild(db, attempt, request))),
  );
  const child = await endOf(attempt, id, `${number}:child_ended`);
  if (child?.status !== "completed") throw childFailure(attempt, child);
  const outputs = await lease.read((db) => findArtifacts(db, { run_id: id, role: "output" }));
  const wanted = outputs.filter(({ def_id }) => attempt.unit.stage.artifact_defs.some((def) => def.id === def_id));
  return stageRun.readResults(attempt, wanted);
}

/** The step with which a child run is stored, so that no crash can start it twice. */
export function starting({ lease, owner }: StageRun, child: NewRun, also?: Alongside): JournalEntry<string> {
  return {
    value: child.id,
    trace: [{ kind: "child_run", execution_id: child.id, app_id: child.app_id, app_name: child.definition.name }],
    alongside(): void {
      lease.changes.alongside.push((trx) => queueRun(trx, owner.parts.hooks, child), ...(also ? [also] : []));
    },
  };
}

/**
 * No process waits for a child: the stage is suspended, and the child's end wakes it. It then takes in the child's
 * usage, as the step `name`. Undefined for a child that has been deleted.
 */
export async function endOf({ stageRun, journal }: Attempt, id: string, name: string): Promise<RunRow | undefined> {
  const child = await stageRun.readCommitted((db) => findRun(db, id));
  if (child && !hasEnded(child.status)) throw new Suspension([id], { keepsPlace: true });
  const alongside = child && (() => stageRun.lease.changes.alongside.push((trx) => noteCounted(trx, child)));
  const ended = { value: null, usage: child?.usage, charged: true, alongside };
  await journal.step(name, z.null(), async () => ended, { isLocal: true });
  return child;
}

/** A child's error keeps its code, so that the parent offers the same remedy. */
export function childFailure({ unit }: Attempt, child: RunRow | undefined): StageFailure {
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
