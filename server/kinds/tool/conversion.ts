import type { DataType } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { isHeldBack } from "../../../shared/app/learn-schema.ts";
import { portType } from "../../../shared/app/port-types.ts";
import type { Port, StageOf } from "../../../shared/app/stage.ts";
import { type Json, type JsonObject, jsonIn } from "../../../shared/json.ts";
import { documentTemplate, portNamed } from "../../../shared/kinds/tool/conversions/conversion.ts";
import type { ConversionTool } from "../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { asSchema, templateSchema } from "../../../shared/kinds/tool/conversions/template-schema.ts";
import { derivedType } from "../../../shared/kinds/tool/data-tools.ts";
import { renderValue, soleReference } from "../../../shared/language/template.ts";
import type { Scope } from "../../../shared/language/values.ts";
import { describeIssue, ok, type Result } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { PortValue, StageContext, StageResults } from "../../kernel/index.ts";
import type { Content } from "../../platform/content/index.ts";
import type { Requester } from "../../platform/memory/index.ts";
import { applyConversion, type Converted } from "../../tools/index.ts";

interface Conversion {
  definition: AppDefinition;
  stage: StageOf<"tool">;
  ports: Record<string, PortValue>;
  scope: Scope;
  requester: Requester;
  deadlineMs?: number;
}

/** The stage's own time limit ends it. */
const NO_DEADLINE_MS = 24 * 60 * 60_000;

/** Like any data tool it is pure, and needs no journal. */
export async function runConversion(
  context: StageContext<StageOf<"tool">>,
  tool: ConversionTool,
): Promise<StageResults> {
  const { definition, stage, ports, scope, owner, signal, untimed } = context;
  const started = performance.now();
  const requester = { owner, signal, untimed };
  const made = await convertPorts(tool, { definition, stage, ports, scope, requester, deadlineMs: NO_DEADLINE_MS });
  signal.throwIfAborted();
  const result = made.ok ? describe(made.value) : made.issues.map(describeIssue).join(" ");
  const [outcome, duration_ms] = [made.ok ? "ok" : "error", Math.round(performance.now() - started)] as const;
  context.trace({ kind: "tool", tool: tool.name, arguments: stage.arguments, result, outcome, duration_ms });
  if (!made.ok) throw new StageFailure("tool_error", result);
  return Object.fromEntries(stage.artifact_defs.map(({ id }) => [id, made.value.content]));
}

type Made = Converted & { isStandIn?: boolean };

/** What a stage makes of its ports, in a run and in its preview alike. */
export async function convertPorts(tool: ConversionTool, conversion: Conversion): Promise<Result<Made>> {
  const { definition, stage, ports, scope, requester, deadlineMs } = conversion;
  const typeOf = (port: Port): DataType | undefined => portType(definition, port);
  const around = { stage, typeOf, fields: definition.input_schema };
  const declared = stage.artifact_defs[0] ?? tool.produces;
  // An object fits the schema that was worked out from it, unless a dry run has left a hole in that.
  const type: DataType = (tool.name !== "json_object" && derivedType(stage, typeOf, around.fields)) || declared;

  const held = heldBackSource(tool, conversion);
  if (held) {
    const table = { columns: type.columns?.map(({ name }) => name) ?? [], rows: [] };
    return ok({
      content: type.format === "csv" ? { format: "csv", table } : { format: "json", value: held },
      isStandIn: true,
    });
  }

  const fill = (template: Json): unknown => renderValue(template, scope);
  function document(given: Json): unknown {
    const template = documentTemplate(given, stage);
    const port = portNamed(template, stage);
    const content = port && new Map(Object.entries(ports)).get(port.id)?.content;
    return content ? documentIn(content) : fill(template);
  }
  const element = asSchema(templateSchema(stage.arguments.rows ?? null, around).items);
  return applyConversion(tool, { args: stage.arguments, fill, document, type, element, requester, deadlineMs });
}

function documentIn(content: Content): unknown {
  if (content.format === "json") return content.value;
  return "text" in content ? content.text : content;
}

/** A dry run goes on past a call that it held back, with nothing to read in its answer. */
function heldBackSource({ name, conversion }: ConversionTool, { stage, ports }: Conversion): JsonObject | undefined {
  if (name === "json_object") return undefined;
  const template = documentTemplate(stage.arguments[conversion.templates[0] ?? ""] ?? "", stage);
  const [head, ...rest] = (typeof template === "string" && soleReference(template)) || [];
  const port = head === undefined ? undefined : portNamed(`{{${head}}}`, stage);
  if (!port || rest[0] === "request") return undefined;
  const content = new Map(Object.entries(ports)).get(port.id)?.content;
  const value = content && (content.format === "json" ? content.value : jsonWithin(content));
  return isHeldBack(value) ? value : undefined;
}

/** An artifact of another format holds a dry run's stand-in as text. */
function jsonWithin(content: Content): Json | undefined {
  const isJsonFile = "bytes" in content && content.mime === "application/json";
  const text = "text" in content ? content.text : isJsonFile ? Buffer.from(content.bytes).toString() : "";
  return /^\{\s*"(?:dry_run|request)"/.test(text) ? jsonIn(text) : undefined;
}

function describe({ content, isStandIn }: Made): string {
  if (isStandIn) return "The dry run held back the call before it, so there was nothing to read.";
  if (content.format !== "csv") return "Made the JSON.";
  const { length } = content.table.rows;
  return `Made ${length.toLocaleString("en")} row${length === 1 ? "" : "s"}.`;
}
