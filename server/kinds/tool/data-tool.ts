import type { DataType } from "../../../shared/app/data-type.ts";
import { portType } from "../../../shared/app/port-types.ts";
import { type Port, type StageOf, stageName } from "../../../shared/app/stage.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { type DataTool, derivedColumns, ownArguments, tablePorts } from "../../../shared/kinds/tool/data-tools.ts";
import { renderTemplate } from "../../../shared/language/template.ts";
import type { Scope } from "../../../shared/language/values.ts";
import { describeIssue, ok, type Result, refused } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { markdownTable } from "../../../shared/table/markdown-table.ts";
import type { TypedTable } from "../../../shared/table/operations/typed-table.ts";
import {
  type PortValue,
  portFile,
  requireFit,
  type StageContext,
  type StageResults,
  type StoredPort,
} from "../../kernel/index.ts";
import { type Content, conform, describeText, type StoredContent } from "../../platform/content/index.ts";
import {
  applyDataTool,
  needsThread,
  streamTableTool,
  type TableOutcome,
  type TableSource,
  tableSource,
} from "../../tools/index.ts";

type Ports = ReadonlyMap<string, PortValue>;

/** It is a pure function of the ports, so it needs no journal: after a crash it is worked out again. */
export async function runDataTool(context: StageContext<StageOf<"tool">>, tool: DataTool): Promise<StageResults> {
  const { stage, scope, owner, signal, untimed } = context;
  const started = performance.now();
  const ports: Ports = new Map(Object.entries(context.ports));
  const unread = new Map(Object.entries(context.storedPorts));
  const typeOf = (port: Port): DataType | undefined =>
    (ports.get(port.id) ?? unread.get(port.id))?.type ?? portType(context.definition, port);
  const wanted = tablePorts(stage, typeOf);
  const tablesOf = (port: Port | undefined): TypedTable[] =>
    port ? tablesIn(tool, port.id, ports.get(port.id), typeOf(port)) : [];
  const sources = wanted.flatMap((port) => {
    const stored = port && unread.get(port.id);
    const found = stored ? [storedSource(port.id, stored)] : tablesOf(port).map(tableSource);
    if (found.length > 0) return found;
    throw new StageFailure("tool_error", `${stageName(stage)} has no table to work on: \`${port?.id}\` was not given.`);
  });
  const [def] = stage.artifact_defs;
  // Columns that an author declares count only where none can be worked out.
  const fit = derivedColumns(stage, typeOf) ? undefined : def;
  const args = tool.operation ? ownArguments(stage) : withTexts(ownArguments(stage), scope, ports);
  const call = { args, scope, requester: { owner, signal, untimed } };

  let made: Result<Product>;
  if (tool.operation && needsThread(tool, sources)) {
    const columns = fit?.format === "csv" && fit.columns?.length ? fit.columns : undefined;
    made = await streamTableTool(tool, { ...call, tables: sources, fit: columns }, (csv, outcome) =>
      storeTable(context, fit, csv, outcome),
    );
  } else {
    const content = await applyDataTool(tool, {
      ...call,
      tables: wanted.flatMap(tablesOf),
      portFile(id): ToolFile | undefined {
        const port = ports.get(id);
        return port && portFile(id, port);
      },
    });
    made = content.ok ? ok(await checkProduct(content.value, fit)) : content;
  }
  signal.throwIfAborted();

  const result = made.ok ? describe(made.value, sources) : made.issues.map(describeIssue).join(" ");
  const [outcome, duration_ms] = [made.ok ? "ok" : "error", Math.round(performance.now() - started)] as const;
  context.trace({ kind: "tool", tool: tool.name, arguments: stage.arguments, result, outcome, duration_ms });
  if (!made.ok) throw new StageFailure("tool_error", result);
  if (!def) return {};
  const { output } = made.value;
  return { [def.id]: output.ok ? output.value : requireFit(output, `The result does not fit ${def.id}.`) };
}

/** What the tool made, and that as the stage's artifact, if it fits. */
interface Product {
  rows?: number;
  fileName?: string;
  output: Result<Content | StoredContent>;
}

async function checkProduct(content: Content, fit: DataType | undefined): Promise<Product> {
  return {
    rows: content.format === "csv" ? content.table.rows.length : undefined,
    fileName: "name" in content ? content.name : undefined,
    output: fit ? await conform(content, fit) : ok(content),
  };
}

async function storeTable(
  { stage, putBlob }: StageContext,
  fit: DataType | undefined,
  csv: AsyncIterable<Uint8Array>,
  { rows, misfit }: TableOutcome,
): Promise<Product> {
  if (misfit) return { rows, output: refused(...misfit) };
  // The thread has checked the cells, so only the format is left.
  const empty: Content = { format: "csv", table: { columns: [], rows: [] } };
  const { output } = await checkProduct(empty, fit && { ...fit, columns: undefined });
  const [def] = stage.artifact_defs;
  if (!output.ok || !def) return { rows, output };
  const { hash, size } = await putBlob(csv);
  return { rows, output: ok({ format: "csv", ...describeText("csv", def.id), rows, size, blob_hash: hash }) };
}

function storedSource(name: string, { type, stored, chunks }: StoredPort): TableSource {
  return { name, declared: type.columns, rows: stored.rows ?? 0, size: stored.size, chunks };
}

/** To a tool that takes all there are, an absent table has no rows, but still the columns that the canvas promised. */
function tablesIn(tool: DataTool, id: string, port: PortValue | undefined, type: DataType | undefined): TypedTable[] {
  const declared = type?.columns;
  if (tool.takesAll && !port)
    return [{ name: id, declared, columns: declared?.map(({ name }) => name) ?? [], rows: [] }];
  return ((tool.takesAll && port?.readFiles) || [port]).flatMap((each) => {
    const table = tableIn(each);
    return table ? { ...table, name: each?.fileName ?? id } : [];
  });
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

function describe({ rows, fileName }: Product, sources: TableSource[]): string {
  const count = (rows: number): string => `${rows.toLocaleString("en")} row${rows === 1 ? "" : "s"}`;
  const total = sources.reduce((sum, { rows }) => sum + rows, 0);
  const given =
    sources.length > 2
      ? `${sources.length} tables with ${count(total)}`
      : sources.map(({ rows }) => count(rows)).join(" and ");
  if (rows !== undefined) return `${given} in, ${count(rows)} out.`;
  return fileName === undefined ? "Wrote the text." : `Drew ${fileName} from ${given}.`;
}
