import { isHeldBack } from "../../../shared/app/learn-schema.ts";
import type { ArtifactDef, StageOf } from "../../../shared/app/stage.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { asJsonInSteps, isRecord, type Json, own } from "../../../shared/json.ts";
import { type Mapping, type StoreTool, storeArguments } from "../../../shared/kinds/tool/store/store-tools.ts";
import { parseStoredCondition } from "../../../shared/kinds/tool/store/stored-condition.ts";
import { writeConditionPath } from "../../../shared/language/condition.ts";
import { parsed } from "../../../shared/language/syntax.ts";
import { renderTemplate, renderValue, soleReference } from "../../../shared/language/template.ts";
import { isEmpty, lookUp } from "../../../shared/language/values.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { recordReader } from "../../../shared/table/records.ts";
import { mapInSteps } from "../../../shared/table/steps.ts";
import { requireFit, type StageContext, type StageResults } from "../../kernel/index.ts";
import { type Content, conform, contentFromValue } from "../../platform/content/index.ts";
import { inTurns } from "../../platform/json/index.ts";

type Context = StageContext<StageOf<"tool">>;

export async function runStoreTool(context: Context, tool: StoreTool): Promise<StageResults> {
  const { stage } = context;
  const [def] = stage.artifact_defs;
  if (takesStandIn(context)) {
    const text = "The dry run held back the call before this stage, so it had nothing to work with.";
    context.trace({ kind: "notice", level: "info", text });
    const table = { columns: def?.columns?.map(({ name }) => name) ?? [], rows: [] };
    const value = tool.writes ? { dry_run: true, request: stage.arguments } : [];
    return def ? { [def.id]: def.format === "csv" ? { format: "csv", table } : { format: "json", value } } : {};
  }
  const args = (await inTurns(asJsonInSteps(await argumentsOf(context, tool)))) ?? null;
  const result = await context.callTool("call", tool.name, args, { occurrence: 0 });
  if (!result.ok) throw new StageFailure("tool_error", result.message);
  if (!def) return {};
  return { [def.id]: tool.writes ? await fitted(def, result.value) : await foundRows(def, result.value) };
}

function takesStandIn({ stage, ports }: Context): boolean {
  return pathsNamedBy(stage).some(([head = "", member]) => {
    const id = head === "item" ? (stage.for_each?.over ?? head) : head;
    const content = Object.hasOwn(ports, id) ? ports[id]?.content : undefined;
    return content?.format === "json" && isHeldBack(content.value) && member !== "request";
  });
}

async function argumentsOf(context: Context, { name }: StoreTool): Promise<Record<string, unknown>> {
  const { stage, scope } = context;
  const { table, condition, sort, limit, rows = null, columns } = storeArguments(stage);
  if (name === "store_upsert") return { table, rows: await mapped(await rowsOf(context, rows), columns) };
  const values = condition.trim() ? valuesIn(context, condition) : {};
  const filter = { table, ...(condition.trim() && { condition }), ...(!isEmpty(values) && { values }) };
  if (name === "store_delete") return filter;
  const most = limit === undefined || limit === "" ? undefined : (renderValue(limit, scope) ?? "");
  if (most !== undefined && isEmpty(most))
    throw new StageFailure(
      "tool_error",
      `The limit, ${limit}, is empty. Give it a value, or remove it to find every row.`,
    );
  return { ...filter, ...(sort.length > 0 && { sort }), ...(most !== undefined && { limit: most }) };
}

/** What the condition may mean of the stage's own, each under its spelling there. The tool knows which are columns. */
function valuesIn({ definition, stage, scope, flow }: Context, condition: string): Record<string, unknown> {
  const { names, slots } = parsed(parseStoredCondition(condition));
  const declared = new Set([...definition.input_schema, ...stage.artifact_inputs].map(({ id }) => id));
  // Round 1 has no `previous`.
  const isKnown = (head: string): boolean =>
    declared.has(head) || Object.hasOwn(scope.values, head) || (head === "previous" && flow.round !== undefined);
  return Object.fromEntries([
    ...names
      .filter(({ path: [head = ""] }) => isKnown(head))
      .map(({ path }) => [writeConditionPath(path), lookUp(scope, path) ?? null]),
    ...[...slots.values()].map(({ written, template, isQuoted }) => [
      written,
      isQuoted ? renderTemplate(template, scope) : (renderValue(template, scope) ?? null),
    ]),
  ]);
}

async function rowsOf({ stage, scope, ports }: Context, template: Json): Promise<unknown> {
  const [name = "", ...rest] = (typeof template === "string" && soleReference(template)) || [];
  const id = name === "item" ? (stage.for_each?.over ?? name) : name;
  const content = rest.length === 0 && Object.hasOwn(ports, id) ? ports[id]?.content : undefined;
  // In turns, since a template would convert a large table in one step.
  if (content?.format === "csv") return inTurns(mapInSteps(content.table.rows, recordReader(content.table.columns)));
  const isAbsent = !Object.hasOwn(ports, id) && stage.artifact_inputs.some((port) => port.id === id && port.optional);
  const rows = isAbsent ? [] : renderValue(template, scope);
  if (rows !== undefined && rows !== null) return rows;
  throw new StageFailure("tool_error", `There are no rows to store: ${template} has no value.`);
}

async function mapped(rows: unknown, mapping: Mapping | undefined): Promise<unknown> {
  if (!mapping) return rows;
  const all = [rows].flat();
  const missing = mapping.find(({ column }) => !all.some((row) => isRecord(row) && Object.hasOwn(row, column)));
  if (missing && all.length > 0)
    throw new StageFailure("tool_error", `No row has the column \`${missing.column}\`. Nothing was written.`);
  const pick = (row: unknown): unknown =>
    isRecord(row)
      ? Object.fromEntries(
          mapping.flatMap(({ column, as = column }) => (Object.hasOwn(row, column) ? [[as, row[column]]] : [])),
        )
      : row;
  return inTurns(mapInSteps(all, pick));
}

async function fitted(def: ArtifactDef, value: Json): Promise<Content> {
  return requireFit(await contentFromValue(value, def), `The result does not fit ${def.id}.`);
}

async function foundRows(def: ArtifactDef, result: Json): Promise<Content> {
  const listAt = (key: string): Json[] => (isRecord(result) && Array.isArray(result[key]) ? result[key] : []);
  if (def.format !== "csv") return fitted(def, listAt("rows"));
  const columns = listAt("columns").map(String);
  const cell = (row: Json, name: string): string => String((isRecord(row) ? own(row, name) : undefined) ?? "");
  const rows = await inTurns(mapInSteps(listAt("rows"), (row) => columns.map((name) => cell(row, name))));
  const problem = `The table's rows do not fit ${def.id}. If its columns have changed, open the App and take the fix.`;
  return requireFit(await conform({ format: "csv", table: { columns, rows } }, def), problem);
}
