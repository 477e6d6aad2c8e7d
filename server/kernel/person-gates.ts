import { z } from "zod";
import { stageName } from "../../shared/app/stage.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { shorten } from "../../shared/service-reply.ts";
import { findCheckCase } from "../features/execution/check-case.ts";
import { approveForCheck } from "../features/execution/recorded-review.ts";
import { findGate, type GatePlace, openGate } from "./gates.ts";
import { Suspension } from "./interruptions.ts";
import { depositAll, findArtifacts, readOutputs, shelve } from "./run-artifacts.ts";
import { depositSourceFiles } from "./source-files.ts";
import type { ReviewRequest, StageOutputs } from "./stage-context.ts";
import { contentsOf } from "./stage-ports.ts";
import type { GateRow } from "./tables.ts";
import type { Attempt } from "./unit.ts";

export async function askPerson({ shift, unit }: Attempt, name: string, question: string): Promise<string> {
  if (await findCheckCase(shift.hold)) {
    const asked = `${stageName(unit.stage)} asked “${shorten(question)}”, and a check waits for nobody.`;
    throw new StageFailure("needs_person", `${asked} Give it the answer in the goal or the example.`);
  }
  const place: GatePlace = { stage_id: unit.stage.id, item: unit.item, name };
  const gate = await shift.hold.write(
    async (change) =>
      (await findGate(change.db, change.run.id, place)) ??
      openGate(change, { ...place, kind: "question", message: question }),
  );
  requireApproved(gate, `The question from ${stageName(unit.stage)}`);
  return gate.response ?? "";
}

export async function reviewPorts(attempt: Attempt, request: ReviewRequest): Promise<StageOutputs> {
  const { hold } = attempt.shift;
  const check = await findCheckCase(hold);
  if (check) return approveForCheck(attempt, check, request.message);
  const { stage, item } = attempt.unit;
  const place: GatePlace = { stage_id: stage.id, item, name: "review" };
  const find = (): Promise<GateRow | undefined> => hold.read((db) => findGate(db, hold.run.id, place));
  const gate = (await find()) ?? (await openReview(attempt, place, request).then(find));
  if (!gate) throw new Error("A review's gate is missing.");
  requireApproved(gate, `The review ${stageName(stage)}`);
  return hold.read(async (db) =>
    readOutputs(db, await findArtifacts(db, { run_id: gate.run_id, gate_id: gate.id, role: "edit" })),
  );
}

/** What the gate shows is kept with it, since a reviewer may see that and nothing else of the run. */
async function openReview({ shift, unit, journal }: Attempt, place: GatePlace, request: ReviewRequest): Promise<void> {
  const contents = contentsOf(unit.ports);
  await journal.step("review", z.null(), async () => {
    const shown = await shift.hold.read((db) => depositAll(db, unit.stage.artifact_inputs, contents));
    const sources = await shift.hold.read((db) => depositSourceFiles(db, shift.hold.run.id, shift.definition, unit));
    return {
      value: null,
      trace: [{ kind: "goal", text: request.message }],
      async alongside(change): Promise<void> {
        const { id, run_id, stage_id, item } = await openGate(change, { ...place, ...request, kind: "review" });
        await shelve(change.db, { run_id, stage_id, item, role: "shown", gate_id: id }, shown);
        await shelve(change.db, { run_id, stage_id, item, role: "source", gate_id: id }, sources);
      },
    };
  });
}

function requireApproved(gate: GateRow, subject: string): void {
  if (gate.status === "approved") return;
  if (gate.status === "pending") throw new Suspension([gate.id]);
  if (gate.status === "expired") {
    throw new StageFailure("gate_timeout", `${subject} was not answered in time. Re-run from this stage to ask again.`);
  }
  const by = gate.decided_by ? ` by ${gate.decided_by}` : "";
  const note = gate.response ? `: “${gate.response}”` : ".";
  throw new StageFailure(
    "gate_rejected",
    `${subject} was rejected${by}${note} Re-run from an earlier stage to try again.`,
  );
}
