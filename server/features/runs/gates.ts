import { sql } from "kysely";
import { z } from "zod";
import { formatSchema, refinementShape } from "../../../shared/app/data-type.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { isBatched } from "../../../shared/app/loop-items.ts";
import { outputsOf, typeOf } from "../../../shared/app/port-types.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { type ArtifactDef, artifactDefSchema } from "../../../shared/app/stage-base.ts";
import { artifactSchema, type FailedItems, failedItemsSchema, gateSchema } from "../../../shared/run/run.ts";
import { failedItemsBefore } from "../../kernel/failed-items.ts";
import { itemDefs, itemType } from "../../kernel/item-types.ts";
import { findSimilarGates } from "../../kernel/queries/gates.ts";
import { gatesView, runsView } from "../../kernel/queries.ts";
import { findArtifacts } from "../../kernel/run-artifacts.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import { type ArtifactRow, type GateRow, type RunRow, WHOLE_STAGE } from "../../kernel/tables.ts";
import { toArtifact, toGate } from "../../kernel/views.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, type Page, toPage } from "../../platform/rpc/index.ts";
import { namesOfUsers } from "../accounts/index.ts";
import { appsView, loadApp } from "../apps/index.ts";
import { describeSubjects, gateSubjectSchema } from "./gate-subjects.ts";
import { isReviewer, isRunner, requireGate, tokenMayAnswer } from "./run-access.ts";

export const shownPortSchema = z.object({
  port_id: z.string(),
  type: z.object({ format: formatSchema, ...refinementShape }),
  artifact: artifactSchema,
});
export type ShownPort = z.output<typeof shownPortSchema>;

/** What a reviewer may edit, and what they are to write. A gate of another kind has neither. */
export interface ReviewMaterial {
  stage_name: string;
  shown: { def: ArtifactDef; artifact: ArtifactRow }[];
  writes: ArtifactDef[];
}

export async function reviewMaterial(db: Db, run: RunRow, gate: GateRow): Promise<ReviewMaterial> {
  const definition = await runDefinition(db, run);
  const stage = graphOf(definition).byId.get(gate.stage_id);
  if (!stage) throw new Error(`Gate ${gate.id} is of a stage that its run lacks.`);
  const stage_name = stageName(stage);
  if (gate.kind !== "review") return { stage_name, shown: [], writes: [] };

  const artifacts = await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "shown" });
  const over = isBatched(stage.for_each) ? undefined : stage.for_each?.over;
  const outputs = outputsOf(definition, stage);
  const shown = outputs.flatMap((def) => {
    const artifact = artifacts.find(({ def_uid }) => def_uid === def.uid);
    return artifact ? [{ def: def.id === over ? itemType(def) : def, artifact }] : [];
  });
  return {
    stage_name,
    shown,
    writes: gate.item === WHOLE_STAGE ? outputs.slice(stage.artifact_inputs.length) : itemDefs(stage),
  };
}

export const gateDetailsSchema = z.object({
  gate: gateSchema,
  app_id: z.string(),
  app_name: z.string(),
  run: gateSubjectSchema,
  stage_name: z.string(),
  ports: z.array(shownPortSchema),
  writes: z.array(z.object({ ...artifactDefSchema.shape, uid: z.string() })).describe("What the reviewer must write"),
  failures: z.array(failedItemsSchema).describe("The items that failed on the way here, and so have no rows"),
  sources: z.array(artifactSchema).describe("The uploaded files that the rows and the failed items name"),
  edits: z.array(artifactSchema).describe("What the reviewer made of the ports and wrote, once they have approved"),
  reviewers: z.array(z.string()),
  can_answer: z.boolean(),
  can_open_run: z.boolean(),
  similar: z.int().describe("How many other gates you could answer together with it"),
});
type GateDetails = z.output<typeof gateDetailsSchema>;

export async function readGate(db: Db, actor: Actor, runId: string, gateId: string): Promise<GateDetails> {
  const { gate, run } = await requireGate(db, actor, runId, gateId);
  const { stage_name, shown, writes } = await reviewMaterial(db, run, gate);
  const app = await loadApp(db, run.app_id);
  const similar = await similarGates(db, actor, { gate, run }, { writes });
  return {
    gate: toGate(gate),
    app_id: run.app_id,
    app_name: app.name,
    run: (await describeSubjects(db, actor, [gate]))(gate),
    stage_name,
    ports: shown.map(({ def, artifact }) => ({ port_id: def.id, type: typeOf(def), artifact: toArtifact(artifact) })),
    writes,
    failures: await failuresAt(db, run, gate),
    sources: (await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "source" })).map(toArtifact),
    edits: (await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "edit" })).map(toArtifact),
    reviewers: await namesOfUsers(db, gate.reviewer_ids),
    can_answer: isReviewer(actor, gate) && tokenMayAnswer(actor, gate),
    can_open_run: isRunner(actor, run),
    similar: similar.filter(({ id }) => id !== gate.id).length,
  };
}

async function failuresAt(db: Db, run: RunRow, gate: GateRow): Promise<FailedItems[]> {
  const definition = await runDefinition(db, run);
  const stage = graphOf(definition).byId.get(gate.stage_id);
  return stage && gate.kind === "review" ? failedItemsBefore(db, run.id, definition, stage) : [];
}

export const pendingGateSchema = gateSchema.extend({
  app_id: z.string(),
  app_name: z.string(),
  is_test: z.boolean(),
  run: gateSubjectSchema,
});
type PendingGate = z.output<typeof pendingGateSchema>;

/** The gates that wait for the caller, oldest first. */
export async function pendingGates(
  db: Db,
  actor: Actor,
  filter: { app_id?: string; limit: number; cursor?: string | null },
): Promise<Page<PendingGate>> {
  let query = db
    .selectFrom(gatesView)
    .innerJoin(runsView, "runs.id", "gates.run_id")
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .selectAll("gates")
    .select(["runs.app_id", "runs.is_test", "apps.name as app_name"])
    .where("gates.status", "=", "pending")
    .where((eb) => eb("gates.reviewer_ids", "@>", eb.val([actor.id])));
  if (filter.app_id !== undefined) query = query.where("runs.app_id", "=", filter.app_id);
  if (filter.cursor) {
    query = query.where(
      sql<boolean>`(gates.created_at, gates.id) > (select created_at, id from ${gatesView} where id = ${filter.cursor})`,
    );
  }
  const rows = await query
    .orderBy("gates.created_at")
    .orderBy("gates.id")
    .limit(filter.limit + 1)
    .execute();
  const subjectOf = await describeSubjects(db, actor, rows);
  const gates = rows.map((row) => ({
    ...toGate(row),
    app_id: row.app_id,
    app_name: row.app_name,
    is_test: row.is_test,
    run: subjectOf(row),
  }));
  return toPage(gates, filter.limit, ({ id }) => id);
}

export const MOST_SIMILAR = 1000;

export const similarGatesSchema = z.object({
  gates: z.array(gateSchema.extend({ run: gateSubjectSchema })).describe(`The first ${MOST_SIMILAR}, by run and item`),
  total: z.int(),
});

/** The pending gates that the caller could answer together with this one, itself included. */
export async function listSimilarGates(
  db: Db,
  actor: Actor,
  runId: string,
  gateId: string,
): Promise<z.output<typeof similarGatesSchema>> {
  const { gate, run } = await requireGate(db, actor, runId, gateId);
  const all = await similarGates(db, actor, { gate, run }, await reviewMaterial(db, run, gate));
  const listed = all.slice(0, MOST_SIMILAR);
  const subjectOf = await describeSubjects(db, actor, listed);
  return { gates: listed.map((row) => ({ ...toGate(row), run: subjectOf(row) })), total: all.length };
}

/** What is written for one gate cannot stand for another. */
export function needsWriting({ kind }: GateRow, { writes }: Pick<ReviewMaterial, "writes">): boolean {
  return kind === "question" || writes.length > 0;
}

async function similarGates(
  db: Db,
  actor: Actor,
  place: { gate: GateRow; run: RunRow },
  material: Pick<ReviewMaterial, "writes">,
): Promise<GateRow[]> {
  return isReviewer(actor, place.gate) && !needsWriting(place.gate, material)
    ? findSimilarGates(db, place, actor.id)
    : [];
}
