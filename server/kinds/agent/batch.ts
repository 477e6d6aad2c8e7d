import type { ArtifactDef, StageOf } from "../../../shared/app/stage.ts";
import { isRecord, type Json } from "../../../shared/json.ts";
import { ok, type Result } from "../../../shared/result.ts";
import { uniqueNames } from "../../../shared/table/column-names.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { PortValue, StageContext } from "../../kernel/stage-context.ts";
import type { Content } from "../../platform/content/index.ts";
import { RowMatcher, rowKey } from "./row-matcher.ts";

export type AgentContext = StageContext<StageOf<"agent">>;

export interface Matched {
  content: Result<Content>;
  /** What was put right without asking the model again. */
  mended: string[];
}

/** Rows that a conversation is to give one result each for. */
export interface Rows {
  /** The stage as the model is to see it. */
  context: AgentContext;
  /** For the system message. */
  rule?: string;
  isOneRow?: boolean;
  /** Content in the rows' order, once each has a result. */
  match(id: string, content: Content): Matched;
}

/** Gives each row of a batch a key for the model to copy, and matches its results to the rows by that key. */
export class Batch implements Rows {
  /** With the keys in its input and in what it delivers. */
  readonly context: AgentContext;
  readonly rule: string;
  readonly #key: string;
  readonly #given: Table | undefined;
  readonly #keys: string[];
  readonly #matchers = new Map<string, RowMatcher<Map<string, Json>>>();

  /** Undefined also for a stage that delivers only text, which has no rows to match. A row keeps its key in any part. */
  static of(context: AgentContext, firstRow = 0): Batch | undefined {
    const found = Object.entries(context.ports).find(([, port]) => port.isBatch);
    const hasRows = context.stage.artifact_defs.some(({ format }) => format === "csv" || format === "json");
    return found && hasRows ? new Batch(context, firstRow, ...found) : undefined;
  }

  private constructor(context: AgentContext, firstRow: number, id: string, port: PortValue) {
    const { stage, ports } = context;
    const { content } = port;
    this.#given = content.format === "csv" ? content.table : undefined;
    const elements = content.format === "json" ? [content.value].flat() : [];
    const declared = stage.artifact_defs.flatMap(({ columns = [] }) => columns.map(({ name }) => name));
    const key = uniqueNames([...new Set([...(this.#given?.columns ?? []), ...declared]), "row_key"]).at(-1) ?? "";
    this.#key = key;
    this.#keys = (this.#given?.rows ?? elements).map((_, index) => rowKey(firstRow + index));
    this.rule = `The input has ${this.#keys.length} rows, each with a ${key}. Give exactly one result for each row, with its ${key} copied.`;

    const keyed: Content = this.#given
      ? {
          format: "csv",
          table: {
            columns: [key, ...this.#given.columns],
            rows: this.#given.rows.map((row, at) => [rowKey(firstRow + at), ...row]),
          },
        }
      : { format: "json", value: elements.map((item, at) => ({ [key]: rowKey(firstRow + at), item })) };
    this.context = {
      ...context,
      stage: { ...stage, artifact_defs: stage.artifact_defs.map((def) => withKey(def, key)) },
      ports: { ...ports, [id]: { ...port, content: keyed } },
    };
  }

  /** Content in the batch's order and without its keys, once every row has a result. */
  match(id: string, content: Content): Matched {
    const results = this.#resultsIn(content);
    if (!results) return { content: ok(content), mended: [] };
    const matcher = this.#matchers.get(id) ?? new RowMatcher(this.#key, this.#keys);
    this.#matchers.set(id, matcher);
    const { rows, mended } = matcher.take(results);
    return { content: rows.ok ? ok(assemble(content, rows.value)) : rows, mended };
  }

  #resultsIn(content: Content): [key: string, cells: Map<string, Json>][] | undefined {
    if (content.format === "json") {
      const entries = [content.value]
        .flat()
        .map((entry) => new Map<string, Json>(isRecord(entry) ? Object.entries(entry) : []));
      return entries.map((entry) => [String(entry.get(this.#key)), entry]);
    }
    if (content.format !== "csv") return undefined;
    const { columns, rows } = content.table;
    const keyOf = this.#keyReader(columns);
    return rows.map((row) => [
      keyOf(row),
      new Map(columns.flatMap((name, at): [string, Json][] => (name === this.#key ? [] : [[name, row[at] ?? ""]]))),
    ]);
  }

  /** A model that leaves out the key may have copied a column, such as an id, that tells the rows apart as well. */
  #keyReader(columns: string[]): (row: string[]) => string {
    const keyAt = columns.indexOf(this.#key);
    for (const [from, name] of keyAt < 0 ? (this.#given?.columns.entries() ?? []) : []) {
      const at = columns.indexOf(name);
      const keys = new Map(this.#given?.rows.map((row, index) => [row[from], this.#keys[index]]));
      if (at >= 0 && keys.size === this.#keys.length) return (row) => keys.get(row[at]) ?? "";
    }
    return (row) => row[keyAt] ?? "";
  }
}

function withKey(def: ArtifactDef, key: string): ArtifactDef {
  if (def.format === "csv")
    return def.columns?.length ? { ...def, columns: [{ name: key, required: false }, ...def.columns] } : def;
  if (def.format !== "json") return def;
  const properties = { [key]: { type: "string" }, result: def.schema?.items ?? {} };
  return { ...def, schema: { ...def.schema, items: { type: "object", required: [key, "result"], properties } } };
}

export function assemble({ format }: Content, results: Map<string, Json>[]): Content {
  if (format === "json") return { format, value: results.map((entry) => entry.get("result") ?? null) };
  const columns = [...new Set(results.flatMap((cells) => [...cells.keys()]))];
  return {
    format: "csv",
    table: { columns, rows: results.map((cells) => columns.map((name) => String(cells.get(name) ?? ""))) },
  };
}
