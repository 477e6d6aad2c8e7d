import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { isHeldBack, learnSchema } from "../../../shared/app/learn-schema.ts";
import { lineageOf, portType } from "../../../shared/app/port-types.ts";
import type { ForEach, Port, StageOf } from "../../../shared/app/stage.ts";
import { textsOf } from "../../../shared/app/stage-texts.ts";
import { outletOf } from "../../../shared/change/gestures/link.ts";
import { isRecord, type Json, jsonValue, stringifyJson } from "../../../shared/json.ts";
import type { ConversionTool } from "../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { describeIssue } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import {
  type Author,
  itemScope,
  lastOutputs,
  lastUpload,
  openPort,
  type PortValue,
  stageScope,
  variablesFor,
} from "../../kernel/index.ts";
import { convertPorts } from "../../kinds/tool/index.ts";
import { type Content, conform, loadContent, loadedSize, type StoredContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { MB, memory } from "../../platform/memory/index.ts";
import { readVariables } from "../variables/index.ts";
import { findPins } from "./pins.ts";

/** It is worked out again after each edit. */
const LARGEST = 12 * MB;
const DEADLINE_MS = 10_000;
const ROWS_SHOWN = 8;
const ELEMENTS_SHOWN = 3;
const LONGEST = { cell: 500, json: 20_000 };

const shapeSchema = z.record(z.string(), jsonValue);

export const conversionPreviewSchema = z.object({
  shapes: z.record(z.string(), shapeSchema).describe("A JSON Schema, with examples, of each JSON port's last value"),
  is_pinned: z.boolean(),
  result: z.discriminatedUnion("kind", [
    z.object({ kind: z.enum(["untried", "unfinished", "too_large", "held_back"]) }),
    z.object({ kind: z.literal("fault"), message: z.string() }),
    z.object({
      kind: z.literal("table"),
      columns: z.array(z.string()),
      rows: z.array(z.array(z.string())),
      row_count: z.number(),
    }),
    z.object({ kind: z.literal("json"), text: z.string(), shape: shapeSchema, repeated: z.array(z.string()) }),
  ]),
});
type Preview = z.output<typeof conversionPreviewSchema>;

interface Request {
  author: Author;
  definition: AppDefinition;
  stage: StageOf<"tool">;
  tool: ConversionTool;
  /** The answers of the last test, if there was one. */
  input: FormInput | undefined;
  firstItem(loop: ForEach, port: PortValue | undefined): Promise<PortValue | undefined>;
}

/** What a draft's stage would make of its pins, or else of what its sources last held for this person. */
export async function previewConversion(db: Db, request: Request): Promise<Preview> {
  const { author, definition, stage } = request;
  const sources = await lastSources(db, request);
  const is_pinned = sources.some(({ isPinned }) => isPinned);
  if (sources.reduce((sum, { stored }) => sum + stored.size, 0) > LARGEST)
    return { shapes: {}, is_pinned, result: { kind: "too_large" } };

  const bytes = sources.reduce((sum, { stored }) => sum + loadedSize(stored) * 2, 0);
  return memory.using(bytes, { owner: author.runner_id, level: "data" }, async () => {
    const ports = new Map<string, PortValue>();
    for (const { port, stored } of sources) {
      const [type, loaded] = [portType(definition, port), await loadContent(db, stored)];
      const fitted =
        type && (loaded.format === "json" && isHeldBack(loaded.value) ? loaded : await fitting(loaded, type));
      if (type && fitted) ports.set(port.id, await openPort(type, fitted));
    }
    const over = stage.for_each?.over;
    const item = stage.for_each && (await request.firstItem(stage.for_each, ports.get(stage.for_each.over)));
    if (over !== undefined && item) ports.set(over, item);
    else if (over !== undefined) ports.delete(over);
    const shapes = [...ports].flatMap(([id, { content }]) =>
      content.format === "json" && !isHeldBack(content.value)
        ? [[id, learnSchema([content.value], { withExamples: true })] as const]
        : [],
    );
    return { shapes: Object.fromEntries(shapes), is_pinned, result: await resultOf(db, request, ports).catch(asFault) };
  });
}

/** As when a template gives a function what it cannot use. */
function asFault(error: unknown): Preview["result"] {
  if (error instanceof StageFailure) return { kind: "fault", message: error.message };
  throw error;
}

async function fitting(content: Content, type: PortValue["type"]): Promise<Content | undefined> {
  const checked = await conform(content, type);
  return checked.ok ? checked.value : undefined;
}

interface Source {
  port: Port;
  stored: StoredContent;
  isPinned: boolean;
}

/** A review that has not run yet stands for what it takes. */
async function lastSources(db: Db, { author, definition, stage }: Request): Promise<Source[]> {
  const pins = await findPins(db, { app_id: author.app_id, user_id: author.runner_id });
  const outputs = await lastOutputs(db, author);
  const sources: Source[] = [];
  for (const port of stage.artifact_inputs) {
    for (const from of lineageOf(definition, port.from).trail) {
      const uid = outletOf(definition, from)?.output ?? "";
      const pin = pins.find(({ def_uid }) => def_uid === uid);
      const stored = pin ?? outputs.find(({ def_uid }) => def_uid === uid) ?? (await lastUpload(db, author, uid));
      if (!stored) continue;
      sources.push({ port, stored, isPinned: pin !== undefined });
      break;
    }
  }
  return sources;
}

async function resultOf(db: Db, request: Request, byId: Map<string, PortValue>): Promise<Preview["result"]> {
  const { author, definition, stage, tool, input } = request;
  const args = tool.settings.arguments.safeParse(stage.arguments);
  const isReadable = textsOf(stage).every(({ references }) => references.ok);
  const lacksPort = stage.artifact_inputs.some(({ id, optional }) => !optional && !byId.has(id));
  if (lacksPort || (!input && byId.size === 0)) return { kind: "untried" };
  if (!args.success || tool.settings.gap(args.data) || !isReadable) return { kind: "unfinished" };

  const ports = Object.fromEntries(byId);
  const whole = stageScope(input ?? {}, ports, [], null, variablesFor(definition, stage, await readVariables(db)));
  const item = stage.for_each && byId.get(stage.for_each.over);
  const scope = stage.for_each && item ? itemScope(whole, stage.for_each.over, item) : whole;
  const requester = { owner: author.runner_id };
  const made = await convertPorts(tool, { definition, stage, ports, scope, requester, deadlineMs: DEADLINE_MS });
  if (!made.ok) return { kind: "fault", message: made.issues.map(describeIssue).join(" ") };
  const { content, repeated = [], isStandIn } = made.value;
  if (isStandIn) return { kind: "held_back" };
  if (content.format === "csv") {
    const { columns, rows } = content.table;
    const first = rows.slice(0, ROWS_SHOWN).map((row) => row.map((cell) => cell.slice(0, LONGEST.cell)));
    return { kind: "table", columns, rows: first, row_count: rows.length };
  }
  const value = content.format === "json" ? content.value : null;
  const text = stringifyJson(abridged(value), null, 2);
  const shown = text.length > LONGEST.json ? `${text.slice(0, LONGEST.json)}…` : text;
  return { kind: "json", text: shown, shape: learnSchema([value]), repeated };
}

function abridged(value: Json): Json {
  if (typeof value === "string") return value.length > LONGEST.cell ? `${value.slice(0, LONGEST.cell)}…` : value;
  if (Array.isArray(value)) {
    const more = value.length - ELEMENTS_SHOWN;
    return [
      ...value.slice(0, ELEMENTS_SHOWN).map(abridged),
      ...(more > 0 ? [`… and ${more.toLocaleString("en")} more`] : []),
    ];
  }
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, abridged(part)]))
    : value;
}
