import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type FieldType, fieldValueSchema } from "../../../shared/app/field.ts";
import { type Answer, answersFor } from "../../../shared/app/form-input.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { portType } from "../../../shared/app/port-types.ts";
import { type ForEach, type Stage, type StageOf, sourcesOf } from "../../../shared/app/stage.ts";
import { FORM_UID, outletOf } from "../../../shared/change/gestures/link.ts";
import { modelCallOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { isConversion } from "../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { renderTemplate, TemplateFailure, templateReferences } from "../../../shared/language/template.ts";
import { preview } from "../../../shared/run/preview.ts";
import { artifactSchema, runSummarySchema } from "../../../shared/run/run.ts";
import { streamStoredRows } from "../../../shared/table/stored-csv.ts";
import {
  type Author,
  findArtifacts,
  itemScope,
  lastOutputs,
  lastTestRun,
  lastUpload,
  loadStages,
  openPort,
  type PortValue,
  type RunRow,
  splitItems,
  stageScope,
  toArtifact,
  variablesFor,
} from "../../kernel/index.ts";
import { blobChunks } from "../../platform/blobs/index.ts";
import { conform, loadContent, markScannedPages } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { aboutApp, byApp, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { editableAppIds, requireApp, runDefinition } from "../apps/index.ts";
import { readVariables } from "../variables/index.ts";
import { conversionPreviewSchema, previewConversion } from "./conversion-preview.ts";
import { findPins } from "./pins.ts";
import { chooseSource } from "./run-source.ts";
import { selectSummaries, toSummary } from "./run-summaries.ts";

/** Enough to judge a stage by, and little enough to work through again at each keystroke. */
const MOST_ROWS = 5000;
const MOST_CHARACTERS = 2_000_000;

const lastTableSchema = z.object({
  columns: z.array(z.string()),
  rows: z.array(z.array(z.string())),
  /** False when `rows` are only its first. */
  is_whole: z.boolean(),
  is_pinned: z.boolean(),
});

const goalPreviewSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("untried") }),
  z.object({ kind: z.literal("unreadable") }),
  z.object({ kind: z.literal("failed"), message: z.string() }),
  z.object({
    kind: z.literal("rendered"),
    text: z.string(),
    missing: z.array(z.string()).describe("The ids of the ports that have no value yet"),
  }),
]);
type GoalPreview = z.output<typeof goalPreviewSchema>;

/** By uid, so that they still find their fields after a rename. */
async function answersOf(db: Db, run: RunRow): Promise<Answer[]> {
  const values = new Map(Object.entries(run.input));
  return (await runDefinition(db, run)).input_schema.flatMap(({ id, uid, type }) => {
    const value = values.get(id);
    return value === undefined ? [] : [{ uid, type, value }];
  });
}

/** The table that an artifact or a file field last held for this person. Pins come first, as in a test run. */
async function lastTable(db: Db, author: Author, uid: string): Promise<z.output<typeof lastTableSchema> | null> {
  const isIt = ({ def_uid }: { def_uid: string }): boolean => def_uid === uid;
  const pin = (await findPins(db, { app_id: author.app_id, user_id: author.runner_id })).find(isIt);
  const stored = pin ?? (await lastOutputs(db, author)).find(isIt) ?? (await lastUpload(db, author, uid));
  if (stored?.format !== "csv") return null;
  const [columns = [], ...rows] = await firstLines(streamStoredRows(blobChunks(db, stored.blob_hash)));
  return { columns, rows, is_whole: rows.length === stored.rows, is_pinned: pin !== undefined };
}

/** A draft's goal as the kernel would render it, with the last test run's answers and the last results upstream. */
async function previewGoal(
  db: Db,
  author: Author,
  definition: AppDefinition,
  stage: StageOf<"agent">,
): Promise<GoalPreview> {
  const run = await lastTestRun(db, author);
  if (!run) return { kind: "untried" };
  if (!templateReferences(stage.goal).ok) return { kind: "unreadable" };

  const ports = await lastPorts(db, run, definition, stage);
  const stages = (await loadStages(db, run.id)).flatMap((row) => {
    const now = graphOf(definition).byUid.get(row.stage_uid);
    return now ? [{ ...row, stage_id: now.id }] : [];
  });
  const input = answersFor(definition.input_schema, await answersOf(db, run));
  const told = variablesFor(definition, stage, await readVariables(db));
  const whole = stageScope(input, Object.fromEntries(ports), stages, null, told);

  const over = stage.for_each?.over;
  const item = stage.for_each && (await firstItem(stage.for_each, ports.get(stage.for_each.over)));
  const scope = over !== undefined && item ? itemScope(whole, over, item) : whole;
  const missing = stage.artifact_inputs.map(({ id }) => id).filter((id) => (id === over ? !item : !ports.has(id)));
  try {
    return { kind: "rendered", text: preview(markScannedPages(renderTemplate(stage.goal, scope))), missing };
  } catch (error) {
    if (error instanceof TemplateFailure) return { kind: "failed", message: error.message };
    throw error;
  }
}

async function firstLines(batches: AsyncIterable<string[][]>): Promise<string[][]> {
  const lines: string[][] = [];
  let size = 0;
  for await (const batch of batches) {
    for (const line of batch) {
      lines.push(line);
      size += line.join().length;
      if (lines.length > MOST_ROWS || size > MOST_CHARACTERS) return lines;
    }
  }
  return lines;
}

/** Pins come first, as they do in a test run. A value that no longer fits its port is left out. */
async function lastPorts(
  db: Db,
  run: RunRow,
  definition: AppDefinition,
  stage: Stage,
): Promise<Map<string, PortValue>> {
  const { app_id, runner_id } = run;
  const files = await findArtifacts(db, { run_id: run.id, role: "input" });
  const known = [
    ...(await findPins(db, { app_id, user_id: runner_id })),
    ...(await lastOutputs(db, { app_id, runner_id })),
    ...files.map((file) => ({ ...file, stage_uid: FORM_UID })),
  ];
  const ports = new Map<string, PortValue>();
  for (const port of stage.artifact_inputs) {
    const [stored] = sourcesOf(port).flatMap((from) => {
      const outlet = outletOf(definition, from);
      return known.find(({ stage_uid, def_uid }) => stage_uid === outlet?.node && def_uid === outlet.output) ?? [];
    });
    const type = portType(definition, port);
    if (!stored || !type) continue;
    const content = await conform(await loadContent(db, stored), type);
    if (content.ok) ports.set(port.id, await openPort(type, content.value));
  }
  return ports;
}

/** A first file that cannot be read shows as no item: the run is what reports it. */
async function firstItem(loop: ForEach, port: PortValue | undefined): Promise<PortValue | undefined> {
  const content = port?.content;
  const hasItems =
    port?.files || content?.format === "csv" || (content?.format === "json" && Array.isArray(content.value));
  const items = splitItems(loop, hasItems ? port : undefined);
  return items.count > 0
    ? items
        .at(0)
        .read()
        .catch(() => undefined)
    : undefined;
}

const MOST_UNDER_WAY = 20;

const lastTrialSchema = z.object({
  answers: z.array(
    z.object({ uid: z.string(), type: z.custom<FieldType>().meta({ type: "string" }), value: fieldValueSchema }),
  ),
  outputs: z.array(
    z.object({ run_id: z.string(), stage_uid: z.string(), def_uid: z.string(), artifact: artifactSchema }),
  ),
});

/** What the caller's own runs of an App have left for the editor to work with. */
export const trialsRouter = router({
  underWay: memberRoute("GET", "/api/app-executions/tests", "List your test runs that have not ended")
    .output(z.array(runSummarySchema))
    .query(async ({ ctx: { db, actor } }) => {
      const rows = await selectSummaries(db)
        .where("runs.runner_id", "=", actor.id)
        .where("runs.status", "in", ["pending", "running"])
        .where("runs.is_test", "=", true)
        // A check's runs show on the Checks tab, and a child run with its parent.
        .where("runs.trigger", "in", ["manual", "api"])
        .where("runs.app_id", "in", editableAppIds(db, actor))
        .orderBy("runs.created_at", "desc")
        .limit(MOST_UNDER_WAY)
        .execute();
      return rows.map((row) => toSummary(row, { ...actor, accounts: [actor.id] }));
    }),

  last: memberRoute("GET", "/api/apps/:app_id/draft/last-results", "Read your last test answers and results", {
    token: ["read", aboutApp("app_id")],
  })
    .input(byApp)
    .output(lastTrialSchema)
    .query(async ({ ctx: { db, actor }, input: { app_id } }) => {
      await requireApp(db, actor, app_id, "edit");
      const author = { app_id, runner_id: actor.id };
      const run = await lastTestRun(db, author);
      const outputs = await lastOutputs(db, author);
      return {
        answers: run ? await answersOf(db, run) : [],
        outputs: outputs.map((row) => {
          const { run_id, stage_uid, def_uid } = row;
          return { run_id, stage_uid, def_uid, artifact: toArtifact(row) };
        }),
      };
    }),

  table: memberRoute(
    "GET",
    "/api/apps/:app_id/draft/last-tables/:uid",
    "Read the first rows that an artifact or a file field last held for you",
  )
    .input(byApp.extend({ uid: z.string() }))
    .output(z.object({ table: lastTableSchema.nullable() }))
    .query(async ({ ctx: { db, actor }, input: { app_id, uid } }) => {
      await requireApp(db, actor, app_id, "edit");
      return { table: await lastTable(db, { app_id, runner_id: actor.id }, uid) };
    }),

  conversion: memberRoute(
    "GET",
    "/api/apps/:app_id/draft/stages/:stage_uid/conversion",
    "Preview what a stage makes of JSON, XML or a page",
  )
    .input(byApp.extend({ stage_uid: z.string() }))
    .output(conversionPreviewSchema)
    .query(async ({ ctx: { db, actor }, input: { app_id, stage_uid } }) => {
      const { definition } = await chooseSource(db, actor, app_id, undefined, true);
      const found = graphOf(definition).byUid.get(stage_uid);
      const [stage, tool] = [toolCallOf(found), found && dataToolOf(found)];
      if (!stage || !isConversion(tool)) throw new Refusal("not_found", "The draft has no such stage.");
      const author = { app_id, runner_id: actor.id };
      const run = await lastTestRun(db, author);
      const input = run && answersFor(definition.input_schema, await answersOf(db, run));
      return previewConversion(db, { author, definition, stage, tool, input, firstItem });
    }),

  goal: memberRoute("GET", "/api/apps/:app_id/draft/stages/:stage_uid/goal", "Preview an agent's goal, filled in", {
    token: ["read", aboutApp("app_id")],
  })
    .input(byApp.extend({ stage_uid: z.string() }))
    .output(goalPreviewSchema)
    .query(async ({ ctx: { db, actor }, input: { app_id, stage_uid } }) => {
      const { definition } = await chooseSource(db, actor, app_id, undefined, true);
      const stage = modelCallOf(graphOf(definition).byUid.get(stage_uid));
      if (!stage) throw new Refusal("not_found", "The draft has no such agent stage.");
      return previewGoal(db, { app_id, runner_id: actor.id }, definition, stage);
    }),
});
