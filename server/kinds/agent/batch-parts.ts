import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { isRecord, type Json, stringifyJson } from "../../../shared/json.ts";
import { ok, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { StageOutputs } from "../../kernel/stage-context.ts";
import type { Content } from "../../platform/content/index.ts";
import { type AgentContext, assemble, type Matched, type Rows } from "./batch.ts";

/**
 * How many rows the stage could be split into. None when an artifact is about the batch as a whole, or when a tool can
 * write, since each part would make the write that was meant for the whole.
 */
export function rowCountOf({ stage: { artifact_defs: defs }, ports, tools }: AgentContext): number {
  if (tools.some(({ declaredEffect }) => declaredEffect !== "read")) return 0;
  const content = Object.values(ports).find(({ isBatch }) => isBatch)?.content;
  if (!content || defs.length === 0 || defs.some(({ format }) => format !== "csv" && format !== "json")) return 0;
  return rowsOf(content).length;
}

/** A table that declares no columns is held to those of the `first` part's result. */
export function sliceBatch(context: AgentContext, from: number, to: number, first: StageOutputs = {}): AgentContext {
  const artifact_defs = context.stage.artifact_defs.map((def) => {
    const result = first[def.id];
    if (result?.format !== "csv" || def.columns?.length) return def;
    return { ...def, columns: result.table.columns.map((name) => ({ name })) };
  });
  return withBatch({ ...context, stage: { ...context.stage, artifact_defs } }, (content) =>
    content.format === "csv"
      ? { format: "csv", table: { ...content.table, rows: content.table.rows.slice(from, to) } }
      : { format: "json", value: rowsOf(content).slice(from, to) },
  );
}

/** A batch of one row, which needs no key. It is shown as a line for each cell, which a small model reads best. */
export function oneRow(slice: AgentContext): Rows {
  const { stage, ...context } = withBatch(slice, (content) => {
    const [row = null] = rowsOf(content);
    const lines = isRecord(row) ? Object.entries(row).map(([name, cell]) => `${name}: ${textOf(cell)}`) : [textOf(row)];
    return { format: "markdown", text: lines.join("\n") };
  });
  const artifact_defs = stage.artifact_defs.map(forOneRow);
  return { context: { ...context, stage: { ...stage, artifact_defs } }, isOneRow: true, match: matchOneRow };
}

/** The results of a batch's parts, as those of the whole. */
export function joinParts(parts: StageOutputs[]): StageOutputs {
  const joined = Object.entries(parts[0] ?? {}).map(([id, first]): [string, Content] => {
    const contents = parts.flatMap((part) => part[id] ?? []);
    if (first.format === "json") return [id, { format: "json", value: contents.flatMap(rowsOf) }];
    return [
      id,
      assemble(
        first,
        contents.flatMap((content) => (content.format === "csv" ? cellsOf(content.table) : [])),
      ),
    ];
  });
  return Object.fromEntries(joined);
}

function withBatch(context: AgentContext, change: (content: Content) => Content): AgentContext {
  const ports = Object.entries(context.ports).map(([id, port]) => [
    id,
    port.isBatch ? { ...port, content: change(port.content) } : port,
  ]);
  return { ...context, ports: Object.fromEntries(ports) };
}

function forOneRow(def: ArtifactDef): ArtifactDef {
  const items = def.schema?.items;
  return def.format === "json" ? { ...def, schema: isRecord(items) ? { ...items, ...defsOf(def) } : undefined } : def;
}

/** What an element's schema may refer to. */
function defsOf({ schema = {} }: ArtifactDef): ArtifactDef["schema"] {
  return Object.fromEntries(Object.entries(schema).filter(([key]) => key === "$defs" || key === "definitions"));
}

function matchOneRow(_: string, content: Content): Matched {
  if (content.format === "json") return { content: ok({ format: "json", value: [content.value] }), mended: [] };
  const isOne = rowsOf(content).length === 1;
  return { content: isOne ? ok(content) : refused(wholeIssue("Give exactly one row.")), mended: [] };
}

function rowsOf(content: Content): Json[] {
  if (content.format === "csv") return cellsOf(content.table).map((cells) => Object.fromEntries(cells));
  return content.format === "json" ? [content.value].flat() : [];
}

function cellsOf({ columns, rows }: Table): Map<string, Json>[] {
  return rows.map((row) => new Map(columns.map((name, at) => [name, row[at] ?? ""])));
}

function textOf(value: Json): string {
  return typeof value === "string" ? value : stringifyJson(value);
}
