import { z } from "zod";
import { stageName } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { findGate, type GatePlace, type GateRequest, openGate } from "../gates.ts";
import { findArtifacts, readOutputs, shelve } from "../run-artifacts.ts";
import type { ReviewRequest, StageOutputs } from "../stage-context.ts";
import { contentsOf } from "../stage-ports.ts";
import type { GateRow } from "../tables.ts";
import { Suspension } from "./interruptions.ts";
import type { JournalEntry } from "./journal.ts";
import { depositSourceFiles } from "./source-files.ts";
import type { Attempt } from "./stage-run.ts";

/** The unit's gate of this name, which is opened if there is none yet. */
export async function gateFor(
  { stageRun, unit }: Attempt,
  request: Omit<GateRequest, "stage_id" | "item">,
): Promise<GateRow> {
  const { run, record, owner } = stageRun;
  const place = { stage_id: unit.stage.id, item: unit.item, name: request.name };
  const gate = await stageRun.readCommitted((db) => findGate(db, run.id, place));
  return gate ?? openGate(record, owner.parts.hooks.features, { ...request, ...place });
}

export async function askPerson(attempt: Attempt, name: string, question: string): Promise<string> {
  const gate = await gateFor(attempt, { name, kind: "question", message: question });
  requireApproved(gate, `The question from ${stageName(attempt.unit.stage)}`);
  return gate.response ?? "";
}

export async function reviewPorts(attempt: Attempt, request: ReviewRequest): Promise<StageOutputs> {
  const { lease, record, run } = attempt.stageRun;
  const { stage, item } = attempt.unit;
  const place: GatePlace = { stage_id: stage.id, item, name: "review" };
  const gate =
    (await openReview(attempt, place, request)) ??
    (await attempt.stageRun.readCommitted((db) => findGate(db, run.id, place)));
  if (!gate) throw new Error("A review's gate is missing.");
  if (gate.response) record.updateStage(stage.id, { response: gate.response }, { isShown: false });
  requireApproved(gate, `The review ${stageName(stage)}`);
  return lease.read(async (db) =>
    readOutputs(db, await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "edit" })),
  );
}

/**
 * Undefined when an earlier pass has opened it. What the gate shows is kept with it, since a reviewer may see that and
 * nothing else of the run.
 */
async function openReview(
  { stageRun, unit, journal }: Attempt,
  place: GatePlace,
  { reviewers = [], ...request }: ReviewRequest,
): Promise<GateRow | undefined> {
  const { lease, record, run, host, owner } = stageRun;
  let opened: GateRow | undefined;
  async function open(): Promise<JournalEntry<null>> {
    const shown = await stageRun.storeResults(unit.stage.artifact_inputs, contentsOf(unit.ports));
    const sources = await depositSourceFiles(stageRun, unit);
    const reviewerIds = reviewers.length > 0 ? await lease.read((db) => host.findMembers(db, reviewers)) : [];
    return {
      value: null,
      trace: [{ kind: "goal", text: request.message }],
      alongside(): void {
        opened = openGate(record, owner.parts.hooks.features, { ...place, ...request, kind: "review", reviewerIds });
        const at = { run_id: run.id, stage_id: place.stage_id, item: place.item, gate_id: opened.id };
        lease.changes.alongside.push(async (trx) => {
          await shelve(trx, { ...at, role: "shown" }, shown);
          await shelve(trx, { ...at, role: "source" }, sources);
        });
      },
    };
  }
  await journal.step("review", z.null(), open, { isLocal: true });
  return opened;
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
