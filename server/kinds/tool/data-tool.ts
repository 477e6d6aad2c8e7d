import type { DataType } from "../../../shared/app/data-type.ts";
import { type StageOf, stageName } from "../../../shared/app/stage.ts";
import type { Port } from "../../../shared/app/stage-base.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { derivedColumns, ownArguments, tablePorts } from "../../../shared/kinds/tool/data-stage.ts";
import type { DataTool } from "../../../shared/kinds/tool/data-tools.ts";
import type { Scope } from "../../../shared/language/scope.ts";
import { renderTemplate } from "../../../shared/language/template.ts";
import { describeIssue } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { markdownTable } from "../../../shared/table/markdown-table.ts";
import type { TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { requireFit } from "../../kernel/require-fit.ts";
import type { PortValue, StageContext, StageOutputs } from "../../kernel/stage-context.ts";
import { portFile } from "../../kernel/stage-ports.ts";
import { type Content, conform } from "../../platform/content/index.ts";
import { applyDataTool } from "../../tools/data/apply-data-tool.ts";

type Ports = ReadonlyMap<string, PortValue>;

/** It is a pure function of the ports, so it needs no journal: after a crash it is worked out again. */
export async function runDataTool(context: StageContext<StageOf<"tool">>, tool: DataTool): Promise<StageOutputs> {
  const { stage, scope } = context;
  const started = performance.now();
  const ports: Ports = new Map(Object.entries(context.ports));
  const typeOf = ({ id }: Port): DataType | undefined => ports.get(id)?.type;
  const tables = tablePorts(stage, typeOf).map((port) => {
    const table = port && tableIn(ports.get(port.id));
    if (table) return table;
    throw new StageFailure("tool_error", `${stageName(stage)} has no table to work on: \`${port?.id}\` was not given.`);
  });
  const args = tool.operation ? ownArguments(stage) : withTexts(ownArguments(stage), scope, ports);
  const made = await applyDataTool(tool, {
    args,
    tables,
    scope,
    portFile(id): ToolFile | undefined {
      const port = ports.get(id);
      return port && portFile(id, port);
    },
  });
  context.signal.throwIfAborted();

  const result = made.ok ? describe(made.value, tables) : made.issues.map(describeIssue).join(" ");
  const [outcome, duration_ms] = [made.ok ? "ok" : "error", Math.round(performance.now() - started)] as const;
  context.trace({ kind: "tool", tool: tool.name, arguments: stage.arguments, result, outcome, duration_ms });
  if (!made.ok) throw new StageFailure("tool_error", result);
  const [def] = stage.artifact_defs;
  if (!def) return {};
  // Columns that an author declares count only where none can be worked out.
  if (derivedColumns(stage, typeOf)) return { [def.id]: made.value };
  return { [def.id]: requireFit(await conform(made.value, def), `The result does not fit ${def.id}.`) };
}

function tableIn(port: PortValue | undefined): TypedTable | undefined {
  return port?.content.format === "csv" ? { ...port.content.table, declared: port.type.columns } : undefined;
}

function withTexts(args: JsonObject, scope: Scope, ports: Ports): JsonObject {
  const { title, text } = args;
  const inMarkdown = { ...scope, textOf: (name: string) => asMarkdown(name, ports.get(name)) ?? scope.textOf?.(name) };
  return {
    ...args,
    ...(typeof title === "string" && { title: renderTemplate(title, scope) }),
    ...(typeof text === "string" && { text: renderTemplate(text, inMarkdown) }),
  };
}

function asMarkdown(id: string, port: PortValue | undefined): string | undefined {
  const table = tableIn(port);
  if (table) return `\n${markdownTable(table)}\n`;
  if (port?.content.format !== "image") return undefined;
  return `![${port.content.name.replace(/\.\w+$|[\\[\]`]/g, "")}](file:${id})`;
}

function describe(content: Content, tables: TypedTable[]): string {
  const count = (rows: unknown[]): string => `${rows.length.toLocaleString("en")} row${rows.length === 1 ? "" : "s"}`;
  const given = tables.map(({ rows }) => count(rows)).join(" and ");
  if (content.format === "csv") return `${given} in, ${count(content.table.rows)} out.`;
  return "name" in content ? `Drew ${content.name} from ${given}.` : "Wrote the text.";
}
