import { closeSync, openSync, readSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Column } from "../../../shared/app/data-type.ts";
import { isRecord, type JsonObject, parseJsonText } from "../../../shared/json.ts";
import { findDataTool } from "../../../shared/kinds/tool/data-tools.ts";
import { markEmpty, type Scope } from "../../../shared/language/values.ts";
import { type Issue, ok, type Result, refused } from "../../../shared/result.ts";
import { checkTable } from "../../../shared/table/check-table.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { TableFault } from "../../../shared/table/operations/typed-table.ts";
import { atOnce } from "../../../shared/table/steps.ts";
import { csvInParts, eachStoredRow } from "../../../shared/table/stored-csv.ts";
import type { RowSource } from "../../../shared/table/table.ts";

export interface TableJob {
  tool: string;
  args: JsonObject;
  /** Files of stored csv. */
  tables: { path: string; name?: string; declared?: Column[] }[];
  names: ScopeName[];
  /** The clock of the stage's scope. */
  now?: number;
  /** Columns that the result must be checked against, which takes all of it in memory. */
  fit?: Column[];
  output: string;
}

/** What a name in the tool's conditions and templates stands for. */
export interface ScopeName {
  name: string;
  /** As JSON text, in which an exact number stays one. */
  json: string | undefined;
  isEmpty: boolean;
  text: string | undefined;
}

/** `misfit` says how the rows that were made fail `fit`. */
export interface TableOutcome {
  rows: number;
  misfit?: Issue[];
}

/** Small enough that a chunk's rows are garbage before they grow old. */
const CHUNK_BYTES = 64 * 1024;

/** Runs a table tool from files to a file, holding only what the operation itself must. */
export default async function runTableTool(job: TableJob): Promise<Result<TableOutcome>> {
  try {
    return ok(await writeResult(job));
  } catch (error) {
    if (error instanceof TableFault) return refused(wholeIssue(error.message));
    throw error;
  }
}

async function writeResult({ tool, args, tables, names, now, fit, output }: TableJob): Promise<TableOutcome> {
  const operation = findDataTool(tool)?.operation;
  const [input, ...others] = tables.map(({ path, ...table }) => ({ ...tableIn(path), ...table }));
  if (!operation || !input) throw new Error(`${tool} is not a tool for these tables.`);
  const made = atOnce(
    operation.stream(operation.arguments.parse(args), input, { others, scope: { ...scopeOf(names), now } }),
  );
  let rows = 0;
  function* kept(): Generator<string[]> {
    for (const row of made.rows) {
      if (!row) continue;
      rows++;
      yield row;
    }
  }
  const { columns } = made;
  const result = fit ? checkTable({ columns, rows: [...kept()] }, fit) : ok({ columns, rows: kept() });
  if (!result.ok) return { rows, misfit: result.issues };
  await writeFile(output, csvInParts(result.value));
  return { rows };
}

function scopeOf(names: ScopeName[]): Scope {
  const entries = names.map(({ name, json, isEmpty }) => {
    const value = json === undefined ? undefined : parseJsonText(json);
    return [name, isEmpty && isRecord(value) ? markEmpty(value) : value];
  });
  const texts = new Map(names.map(({ name, text }) => [name, text]));
  return { values: Object.fromEntries(entries), textOf: (name) => texts.get(name) };
}

/** Each pass over the rows reads the file again. */
function tableIn(path: string): RowSource {
  const [columns = []] = eachStoredRow(chunksIn(path));
  return {
    columns,
    rows: {
      [Symbol.iterator](): Iterator<string[]> {
        const rows = eachStoredRow(chunksIn(path));
        rows.next();
        return rows;
      },
    },
  };
}

function* chunksIn(path: string): Generator<Uint8Array> {
  const file = openSync(path, "r");
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES);
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) yield chunk.subarray(0, size);
  } finally {
    closeSync(file);
  }
}
