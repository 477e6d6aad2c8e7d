import type { Column } from "../../../shared/app/data-type.ts";
import { chartData, chartSettings } from "../../../shared/chart/chart-data.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { type DataTool, rowReferences, textSettings } from "../../../shared/kinds/tool/data-tools.ts";
import { isEmpty, lookUp, type Scope } from "../../../shared/language/values.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { runOperation } from "../../../shared/table/operations/operation.ts";
import { sizeOf, TableFault, type TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { csvInParts, readStoredChunks } from "../../../shared/table/stored-csv.ts";
import { fileChunks, isSmallBlob } from "../../platform/blobs/index.ts";
import { type Content, chartImage, embedPictures, loadedSize } from "../../platform/content/index.ts";
import { inTurns, stringifyInTurns } from "../../platform/json/index.ts";
import { MB, type Requester } from "../../platform/memory/index.ts";
import { type Thread, withThread } from "../../platform/threads/index.ts";
import type runTableTool from "./table-tool.thread.ts";
import type { ScopeName, TableJob, TableOutcome } from "./table-tool.thread.ts";

/** A table as its stored bytes, whether or not it is loaded. */
export interface TableSource {
  name?: string;
  declared?: Column[];
  rows: number;
  size: number;
  chunks(): Iterable<string> | AsyncIterable<Uint8Array>;
}

interface DataCall<Input> {
  /** Without those that name tables. Only the templates that are about a row are still to be filled in. */
  args: JsonObject;
  tables: Input[];
  scope: Scope;
  requester: Requester;
}

/** Small tables are worked on in place, unless the result could be this large. */
const LARGE_RESULT_BYTES = 32 * MB;
/** A thread, and the rows that pass through it. */
const STREAMING_BYTES = 64 * MB;
/** Beside its cells, a row that is held has a sort key, or a place in a map and its tallies. */
const BYTES_A_HELD_ROW = 400;
/** The stage's own time limit ends a table tool. */
const NO_DEADLINE_MS = 24 * 60 * 60_000;

/** Runs a data tool on loaded tables, for a tool stage, an agent or a script. */
export async function applyDataTool(
  tool: DataTool,
  call: DataCall<TypedTable> & { portFile(id: string): ToolFile | undefined },
): Promise<Result<Content>> {
  const { tables, scope, requester } = call;
  const [table, ...others] = tables;
  if (!table) {
    const { text } = textSettings.arguments.parse(call.args);
    return embedPictures(text, (handle) => call.portFile(handle.replace("file:", "")));
  }
  const args = readArguments(tool, call.args);
  if (!args.ok) return args;
  try {
    if (!tool.operation) {
      const chart = chartSettings.arguments.parse(call.args);
      return await chartImage({ data: chartData(chart, table), format: chart.format }, requester);
    }
    const sources = tables.map(tableSource);
    if (needsThread(tool, sources)) {
      return await streamTableTool(tool, { ...call, tables: sources }, async (csv) => ({
        format: "csv",
        table: await readStoredChunks(csv),
      }));
    }
    return ok({
      format: "csv",
      table: await inTurns(runOperation(tool.operation, args.value, table, { others, scope })),
    });
  } catch (error) {
    if (error instanceof TableFault) return refused(wholeIssue(error.message));
    throw error;
  }
}

/** Runs a table tool in a thread, and hands `keep` the result as a stored csv. `fit` are columns to check it against. */
export async function streamTableTool<Kept>(
  tool: DataTool,
  { args, tables, scope, requester, fit }: DataCall<TableSource> & { fit?: Column[] },
  keep: (csv: AsyncIterable<Uint8Array>, outcome: TableOutcome) => Promise<Kept>,
): Promise<Result<Kept>> {
  const read = readArguments(tool, args);
  if (!read.ok) return read;
  const held = tables.filter((_, side) => fit || side === tool.operation?.holds?.(read.value));
  const passing = tables.reduce((sum, { size }) => sum + loadedSize({ format: "csv", size }), 0);
  const bytes = held.reduce(
    (sum, { size, rows }) => sum + loadedSize({ format: "csv", size }) + rows * BYTES_A_HELD_ROW,
    Math.min(passing, STREAMING_BYTES),
  );
  const options = { ...requester, bytes, deadlineMs: NO_DEADLINE_MS };
  return withThread("table-tool", options, async (thread: Thread<typeof runTableTool>) => {
    const files: TableJob["tables"] = [];
    for (const { chunks, ...table } of tables)
      files.push({ path: await thread.file(chunks()), name: table.name, declared: table.declared });
    const [names, output] = [await namesIn(args, scope), await thread.file()];
    const made = await thread.run({ tool: tool.name, args, tables: files, names, now: scope.now, fit, output });
    if (!made) return refused(wholeIssue("The table is too large for this server's memory. Split it into parts."));
    return made.ok ? ok(await keep(fileChunks(output), made.value)) : made;
  });
}

export function tableSource(table: TypedTable): TableSource {
  const { name, declared, rows } = table;
  const size = rows.reduce((sum, row) => sum + sizeOf(row), 0);
  return { name, declared, rows: rows.length, size, chunks: () => csvInParts(table) };
}

/** Smaller work takes less time than handing it over would. */
export function needsThread({ operation }: DataTool, tables: TableSource[]): boolean {
  const [first, second] = tables;
  const joined = first && second ? first.rows * second.size + second.rows * first.size : 0;
  // At worst, one half of the text is repeated for each character of the other.
  const most = operation?.multiplies ? (tables.reduce((sum, { size }) => sum + size, 0) / 2) ** 2 : joined;
  return most > LARGE_RESULT_BYTES || tables.some(({ size }) => !isSmallBlob(size));
}

function readArguments({ name, settings }: DataTool, given: JsonObject): Result<unknown> {
  const args = settings.arguments.parse(given);
  const gap = settings.gap(args);
  return gap ? refused(wholeIssue(`${name} needs ${gap}.`)) : ok(args);
}

/** What the arguments name besides the row. A scope converts a port only when asked, so no more is taken from it. */
async function namesIn(args: JsonObject, scope: Scope): Promise<ScopeName[]> {
  const { all, written } = rowReferences(args);
  const names: ScopeName[] = [];
  for (const name of new Set(all.flatMap(([head]) => head ?? []))) {
    // The row takes the place of the value of `item`, but not of its text.
    const value = name === "item" ? undefined : lookUp(scope, [name]);
    const isBare = written.some((path) => path.length === 1 && path[0] === name);
    const json = value === undefined ? undefined : await stringifyInTurns(value);
    names.push({ name, json, isEmpty: isEmpty(value), text: isBare ? scope.textOf?.(name) : undefined });
  }
  return names;
}
