import mime from "mime";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FileField } from "../../../shared/app/field.ts";
import { SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import { lineageOf } from "../../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { type Content, cleanMime, imageMime, loadContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { findGate, type GatePlace, type GateRequest, openGate } from "../gates.ts";
import { findArtifacts, insertArtifacts, type NewArtifact, newArtifact } from "../run-artifacts.ts";
import type { GateRow } from "../tables.ts";
import type { ReviewRequest, StageOutputs } from "./context.ts";
import { failedItemsBefore, feedersOf } from "./failed-items.ts";
import { Suspension } from "./interruptions.ts";
import type { JournalEntry } from "./journal.ts";
import { contentsOf, openPort } from "./ports.ts";
import type { Attempt, StageRun, Unit } from "./stage-run.ts";

/** The unit's gate of this name, which is opened if there is none yet. */
export async function gateFor(
  { stageRun, unit }: Attempt,
  request: Omit<GateRequest, "stage_id" | "item">,
): Promise<GateRow> {
  const { run, record, owner } = stageRun;
  const place = { stage_id: stageRun.path, item: unit.item, name: request.name };
  await stageRun.lease.commit();
  const gate = await stageRun.readInTurn((db) => findGate(db, run.id, place));
  return gate ?? openGate(record, owner.parts.hooks.features, { ...request, ...place });
}

export async function askPerson(attempt: Attempt, name: string, question: string): Promise<string> {
  const gate = await gateFor(attempt, { name, kind: "question", message: question });
  requireApproved(gate, `The question from ${stageName(attempt.unit.stage)}`);
  return gate.response ?? "";
}

export async function reviewPorts(attempt: Attempt, request: ReviewRequest): Promise<StageOutputs> {
  const { lease, record, run, path } = attempt.stageRun;
  const { stage, item } = attempt.unit;
  const place: GatePlace = { stage_id: path, item, name: "review" };
  const gate =
    (await openReview(attempt, place, request)) ??
    (await attempt.stageRun.readCommitted((db) => findGate(db, run.id, place)));
  if (!gate) throw new Error("A review's gate is missing.");
  if (gate.response) record.updateStage(path, { response: gate.response }, { isShown: false });
  if (gate.status === "changes_requested") record.addFacts(path, { changes_requested: true });
  else requireApproved(gate, reviewCalled(stageName(stage)));
  const edits = await lease.read((db) => findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "edit" }));
  return attempt.stageRun.readResults(attempt, edits);
}

/**
 * Undefined when an earlier pass has opened it. What the gate shows is kept with it, since a reviewer may see that and
 * nothing else of the run.
 */
async function openReview(
  { stageRun, unit, journal }: Attempt,
  place: GatePlace,
  request: ReviewRequest,
): Promise<GateRow | undefined> {
  const { lease, record, run, host, owner } = stageRun;
  let opened: GateRow | undefined;
  async function open(): Promise<JournalEntry<null>> {
    const shown = await stageRun.storeResults(unit.stage.artifact_inputs, contentsOf(unit.ports));
    const sources = await storeSourceFiles(stageRun, unit);
    const opening = await host.routeReview();
    return {
      value: null,
      trace: [{ kind: "goal", text: request.message }],
      alongside(): void {
        opened = openGate(record, owner.parts.hooks.features, { ...place, ...request, kind: "review", opening });
        const at = { run_id: run.id, stage_id: place.stage_id, item: place.item, gate_id: opened.id };
        lease.changes.alongside.push(async (trx) => {
          await insertArtifacts(trx, { ...at, role: "shown" }, shown);
          await insertArtifacts(trx, { ...at, role: "source" }, sources);
        });
      },
    };
  }
  await journal.step("review", z.null(), open, { isLocal: true });
  return opened;
}

function reviewCalled(name: string): string {
  if (/^review$/i.test(name)) return "The review";
  return /\breview\b/i.test(name) ? `“${name}”` : `The review ${name}`;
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

/**
 * The uploaded files that a review's rows name, and those whose items failed on the way to it. They are kept with the
 * gate, so its reviewers may open these and no others.
 */
async function storeSourceFiles(stageRun: StageRun, unit: Unit): Promise<NewArtifact[]> {
  const fields = loopedFields(stageRun.definition, unit.stage);
  return fields.length > 0 ? stageRun.readCommitted((db) => storeNamed(db, stageRun, unit, fields)) : [];
}

async function storeNamed(
  db: Db,
  { run, definition, iteration }: StageRun,
  { stage, ports }: Unit,
  fields: FileField[],
): Promise<NewArtifact[]> {
  const failed = (await failedItemsBefore(db, run.id, definition, stage, iteration.path)).filter(
    ({ are_files }) => are_files,
  );
  const names = new Set([
    ...Object.values(ports).flatMap(({ content }) => namesIn(content)),
    ...failed.flatMap(({ items }) => items.map(({ label }) => label)),
  ]);
  const newArtifacts: NewArtifact[] = [];
  for (const input of names.size > 0 ? await findArtifacts(db, { run_id: run.id, role: "input" }) : []) {
    const field = fields.find(({ uid }) => uid === input.def_uid);
    if (!field) continue;
    const { files = [] } = await openPort({ format: "file", multiple: true }, await loadContent(db, input));
    for (const file of files.filter(({ name }) => names.has(name))) {
      newArtifacts.push(await newArtifact(db, field, asUploaded(file.name, await file.bytes())));
    }
  }
  return newArtifacts;
}

function loopedFields(definition: AppDefinition, review: Stage): FileField[] {
  return feedersOf(definition, review).flatMap(({ artifact_inputs, for_each }) => {
    const port = artifact_inputs.find(({ id }) => id === for_each?.over);
    const origin = port && lineageOf(definition, port.from).origin;
    return origin?.kind === "field" && origin.field.multiple ? [origin.field] : [];
  });
}

function namesIn(content: Content): string[] {
  if (content.format !== "csv") return [];
  const at = content.table.columns.indexOf(SOURCE_FILE);
  return at < 0 ? [] : content.table.rows.map((row) => row[at] ?? "");
}

function asUploaded(name: string, bytes: Uint8Array): Content {
  const picture = imageMime(bytes);
  return {
    format: picture ? "image" : "file",
    name,
    mime: picture ?? cleanMime(mime.getType(name) ?? undefined),
    bytes,
  };
}
