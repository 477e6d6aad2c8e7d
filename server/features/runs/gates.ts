import { sql } from "kysely";
import Papa from "papaparse";
import { z } from "zod";
import { type Format, formatSchema, refinementShape, typeOf } from "../../../shared/app/data-type.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { isBatched, itemType } from "../../../shared/app/loop-items.ts";
import { ownOutputsOf } from "../../../shared/app/port-types.ts";
import { type ArtifactDef, artifactDefSchema, ownForEach, type Repeat, stageName } from "../../../shared/app/stage.ts";
import { takesChangeRequests } from "../../../shared/kinds/registry.ts";
import { splitPath, WHOLE_STAGE } from "../../../shared/run/path.ts";
import { artifactSchema, type FailedItems, failedItemsSchema, gateSchema } from "../../../shared/run/run.ts";
import { inOneLine, labelOf, runLabelShape } from "../../../shared/run/run-title.ts";
import { triggerSchema } from "../../../shared/run/trigger.ts";
import {
  type ArtifactRow,
  artifactsShownAt,
  failedItemsBefore,
  findArtifacts,
  findSimilarGates,
  type GateRow,
  gatesView,
  ITEMS_OF_GATE,
  itemDefs,
  type RunRow,
  runsView,
  toArtifact,
  toGate,
} from "../../kernel/index.ts";
import { readBlobStarts } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, type Page, toPage } from "../../platform/rpc/index.ts";
import { namesOfUsers, usersView } from "../accounts/index.ts";
import { APP_NAME_OF_RUN, appsView, runDefinition } from "../apps/index.ts";
import { readableStart, TEXT_FORMATS } from "./artifacts.ts";
import { gateListSchema, gateLoopSchema, itemLabels, LIST_KEY, listOfGate, loopOfGate } from "./gate-neighbours.ts";
import { explainWithdrawal, foreseeRejection, rejectionSchema } from "./rejections.ts";
import {
  isReviewer,
  isRunner,
  requireGate,
  requireRun,
  tokenMayAnswer,
  type Viewer,
  viewerOfAll,
} from "./run-access.ts";
import { IS_ARCHIVED } from "./run-summaries.ts";

const gateSubjectSchema = z
  .object({
    ...runLabelShape,
    excerpt: z.string().nullable().describe("The start of what the gate shows"),
    item_label: z.string().nullable().describe("For the runner, what its item of a group is called"),
    runner: z.object({ id: z.string(), name: z.string() }),
    starter_name: z.string().nullable().describe("Who started it by hand, where that is not its runner"),
    trigger: triggerSchema,
    app_archived: z.boolean(),
  })
  .describe("Which run it is of. A reviewer who is not the runner gets no title, and only the files that it shows");
type GateSubject = z.output<typeof gateSubjectSchema>;

const EXCERPT_BYTES = 4000;
const LONGEST_EXCERPT = 80;
/** A reference's definition, the marks of a heading, a quote or emphasis, or a picture, whose end may be cut off. */
const MARKUP = /^\[[^\][]+\]: *(?:https?:\S+ *)?(?:".*")?$|^[#> ]+|[*`]|!\[[^\][]*\](?:\([^)\n]*\)?|\[[^\][]*\])/gm;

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
  /** The loop that a request for changes would start another round of. */
  loop?: Repeat;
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
  loop: gateLoopSchema.nullable().describe("For a review in a loop"),
  list: gateListSchema.nullable().describe("For a review of yours that each item of a group comes to"),
  rejection: rejectionSchema.nullable().describe("What rejecting an open review would do"),
  withdrawn: z.string().nullable().describe("Why a gate that is `cancelled` needs no answer"),
});
type GateDetails = z.output<typeof gateDetailsSchema>;

export const pendingGateSchema = gateSchema.extend({
  app_id: z.string(),
  app_name: z.string(),
  is_test: z.boolean(),
  list: z
    .object({ stage_name: z.string(), count: z.int() })
    .nullable()
    .describe("With `one_per_list`, where it stands for several gates"),
  run: gateSubjectSchema,
});
type PendingGate = z.output<typeof pendingGateSchema>;

export const MOST_SIMILAR = 1000;

export const similarGatesSchema = z.object({
  gates: z.array(gateSchema.extend({ run: gateSubjectSchema })).describe(`The first ${MOST_SIMILAR}, by run and item`),
  total: z.int(),
});

export async function reviewMaterial(db: Db, run: RunRow, gate: GateRow): Promise<ReviewMaterial> {
  const definition = await runDefinition(db, run);
  const stage = graphOf(definition).byId.get(splitPath(gate.stage_id).id);
  if (!stage) throw new Error(`Gate ${gate.id} is of a stage that its run lacks.`);
  const stage_name = stageName(stage);
  if (gate.kind !== "review") return { stage_name, shown: [], writes: [] };

  const artifacts = await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "shown" });
  const over = isBatched(stage.for_each) ? undefined : ownForEach(stage)?.over;
  const outputs = ownOutputsOf(definition, stage);
  const shown = outputs.flatMap((def) => {
    const artifact = artifacts.find(({ def_uid }) => def_uid === def.uid);
    return artifact ? [{ def: def.id === over ? itemType(def) : def, artifact }] : [];
  });
  return {
    stage_name,
    shown,
    writes: gate.item === WHOLE_STAGE ? outputs.slice(stage.artifact_inputs.length) : itemDefs(stage),
    loop: takesChangeRequests(stage) ? stage.repeat : undefined,
  };
}

export async function readGate(db: Db, actor: Actor, runId: string, gateId: string): Promise<GateDetails> {
  const { gate, run, viewer } = await requireGate(db, actor, runId, gateId);
  const { stage_name, shown, writes, loop } = await reviewMaterial(db, run, gate);
  const { app_name } = await db
    .selectFrom(runsView)
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .select(APP_NAME_OF_RUN.as("app_name"))
    .where("runs.id", "=", run.id)
    .executeTakeFirstOrThrow();
  const similar = await similarGates(db, viewer, { gate, run }, { writes });
  return {
    gate: toGate(gate),
    app_id: run.app_id,
    app_name,
    run: (await describeSubjects(db, viewer, [gate]))(gate),
    stage_name,
    ports: shown.map(({ def, artifact }) => ({ port_id: def.id, type: typeOf(def), artifact: toArtifact(artifact) })),
    writes,
    failures: await failuresAt(db, run, gate),
    sources: (await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "source" })).map(toArtifact),
    edits: (await findArtifacts(db, { run_id: run.id, gate_id: gate.id, role: "edit" })).map(toArtifact),
    reviewers: await namesOfUsers(db, gate.reviewer_ids),
    can_answer: isReviewer(viewer, gate) && tokenMayAnswer(viewer, gate),
    can_open_run: isRunner(viewer, run),
    similar: similar.filter(({ id }) => id !== gate.id).length,
    loop: await loopOfGate(db, viewer, { gate, run }, loop !== undefined),
    list: await listOfGate(db, viewer, gate),
    rejection: await foreseeRejection(db, run, gate),
    withdrawn: await explainWithdrawal(db, viewer, run, gate),
  };
}

/** The gates that wait for the caller, oldest first. */
export async function pendingGates(
  db: Db,
  actor: Actor,
  filter: { app_id?: string; one_per_list?: boolean; limit: number; cursor?: string | null },
): Promise<Page<PendingGate>> {
  const viewer = await viewerOfAll(db, actor);
  const list = filter.one_per_list ? LIST_KEY : sql`gates.id`;
  const mine = db
    .selectFrom(gatesView)
    .select([
      "gates.id",
      sql<number>`(count(*) over (partition by ${list}))::int`.as("count"),
      sql<boolean>`row_number() over (partition by ${list} order by ${ITEMS_OF_GATE}, item) = 1`.as("is_first"),
    ])
    .where("gates.status", "=", "pending")
    .where((eb) => eb("gates.reviewer_ids", "&&", eb.val(viewer.accounts)));
  let query = db
    .selectFrom(gatesView)
    .innerJoin(mine.as("mine"), "mine.id", "gates.id")
    .innerJoin(runsView, "runs.id", "gates.run_id")
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .selectAll("gates")
    .select(["runs.app_id", "runs.is_test", APP_NAME_OF_RUN.as("app_name"), "mine.count"])
    .where("mine.is_first", "=", true);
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
  const subjectOf = await describeSubjects(db, viewer, rows);
  const gates: PendingGate[] = [];
  for (const row of rows) {
    const { app_id, app_name, is_test, count } = row;
    const list = count > 1 ? { count, stage_name: await stageNameOf(db, row) } : null;
    gates.push({ ...toGate(row), app_id, app_name, is_test, list, run: subjectOf(row) });
  }
  return toPage(gates, filter.limit, ({ id }) => id);
}

async function stageNameOf(db: Db, { run_id, stage_id }: GateRow): Promise<string> {
  const { id } = splitPath(stage_id);
  return stageName(graphOf(await runDefinition(db, await requireRun(db, run_id))).byId.get(id) ?? { id });
}

/** The pending gates that the caller could answer together with this one, itself included. */
export async function listSimilarGates(
  db: Db,
  actor: Actor,
  runId: string,
  gateId: string,
): Promise<z.output<typeof similarGatesSchema>> {
  const { gate, run, viewer } = await requireGate(db, actor, runId, gateId);
  const all = await similarGates(db, viewer, { gate, run }, await reviewMaterial(db, run, gate));
  const listed = all.slice(0, MOST_SIMILAR);
  const subjectOf = await describeSubjects(db, viewer, listed);
  return { gates: listed.map((row) => ({ ...toGate(row), run: subjectOf(row) })), total: all.length };
}

/** What is written for one gate cannot stand for another. */
export function needsWriting({ kind }: GateRow, { writes }: Pick<ReviewMaterial, "writes">): boolean {
  return kind === "question" || writes.length > 0;
}

/** Tells gates apart by nothing more than `viewer`, who may open each of them, would see there. */
async function describeSubjects(db: Db, viewer: Viewer, gates: GateRow[]): Promise<(gate: GateRow) => GateSubject> {
  const runs = await db
    .selectFrom(runsView)
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .innerJoin(usersView, "users.id", "runs.runner_id")
    .select(["runs.id", "runner_id", "trigger", "title", "files", "users.name", IS_ARCHIVED.as("app_archived")])
    .select(sql<string | null>`(select name from ${usersView} where id = runs.started_by)`.as("starter_name"))
    .where((eb) => eb("runs.id", "=", eb.fn.any(eb.val(gates.map(({ run_id }) => run_id)))))
    .execute();
  const artifacts = await artifactsShownAt(
    db,
    gates.map(({ id }) => id),
  );
  const hashes = artifacts.filter(isText).map(({ blob_hash }) => blob_hash);
  const starts = await readBlobStarts(db, hashes, EXCERPT_BYTES);
  // An item's label is made of its values, which need not be wired into the review.
  const own = new Set(runs.filter((run) => isRunner(viewer, run)).map(({ id }) => id));
  const labels = await itemLabels(
    db,
    gates.filter(({ run_id }) => own.has(run_id)),
  );

  return (gate) => {
    const run = runs.find(({ id }) => id === gate.run_id);
    if (!run) throw new Error(`Gate ${gate.id} has no run.`);
    const shown = artifacts.filter(({ gate_id }) => gate_id === gate.id);
    return {
      ...labelOf(isRunner(viewer, run) ? run : { title: null, files: shown.filter((artifact) => !isText(artifact)) }),
      excerpt:
        shown
          .filter(isText)
          .map(({ format, blob_hash }) => excerptOf(format, starts.get(blob_hash)))
          .find(Boolean) ?? null,
      item_label: labels.get(gate.id) ?? null,
      runner: { id: run.runner_id, name: run.name },
      starter_name: run.starter_name,
      trigger: run.trigger,
      app_archived: run.app_archived,
    };
  };
}

/** A table's first row, JSON's first values, or a text's first words. */
function excerptOf(format: Format, bytes: Uint8Array | undefined): string {
  if (!bytes) return "";
  const text = readableStart(format, bytes);
  const listed = (values: string[]): string => inOneLine(values.filter(Boolean).join(", "), LONGEST_EXCERPT);
  if (format === "csv") return listed(Papa.parse<string[]>(text, { delimiter: ",", preview: 2 }).data[1] ?? []);
  // It is stored with one value a line.
  if (format === "json")
    return listed(text.split("\n").map((line) => line.replace(/^\s*(".*?": )?["[\]{}]*|["[\]{},]{0,3}$/g, "")));
  return inOneLine(format === "markdown" ? text.replace(MARKUP, "") : text, LONGEST_EXCERPT);
}

function isText({ format }: ArtifactRow): boolean {
  return TEXT_FORMATS.includes(format);
}

async function failuresAt(db: Db, run: RunRow, gate: GateRow): Promise<FailedItems[]> {
  const definition = await runDefinition(db, run);
  const { iteration, id } = splitPath(gate.stage_id);
  const stage = graphOf(definition).byId.get(id);
  return stage && gate.kind === "review" ? failedItemsBefore(db, run.id, definition, stage, iteration) : [];
}

async function similarGates(
  db: Db,
  viewer: Viewer,
  place: { gate: GateRow; run: RunRow },
  material: Pick<ReviewMaterial, "writes">,
): Promise<GateRow[]> {
  return isReviewer(viewer, place.gate) && !needsWriting(place.gate, material)
    ? findSimilarGates(db, place, viewer.accounts)
    : [];
}
