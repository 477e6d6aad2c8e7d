import { isDeepStrictEqual } from "node:util";
import { type ArtifactDef, ownForEach, type StageOf } from "../../../shared/app/stage.ts";
import { isRecord, type Json, stringifyJson } from "../../../shared/json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { uniqueNames } from "../../../shared/table/column-names.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import type { Table } from "../../../shared/table/table.ts";
import type { PortValue, StageContext, StageOutputs } from "../../kernel/index.ts";
import type { Content } from "../../platform/content/index.ts";

export type AgentContext = StageContext<StageOf<"agent">>;

interface Matched {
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
    // A group hands its batch on as it is.
    return found && hasRows && ownForEach(context.stage) ? new Batch(context, firstRow, ...found) : undefined;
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

function assemble({ format }: Content, results: Map<string, Json>[]): Content {
  if (format === "json") return { format, value: results.map((entry) => entry.get("result") ?? null) };
  const columns = [...new Set(results.flatMap((cells) => [...cells.keys()]))];
  return {
    format: "csv",
    table: { columns, rows: results.map((cells) => columns.map((name) => String(cells.get(name) ?? ""))) },
  };
}

/**
 * How many rows the stage could be split into. None when an artifact is about the batch as a whole, or when a tool can
 * write, since each part would make the write that was meant for the whole.
 */
export function rowCountOf({ stage, ports, tools }: AgentContext): number {
  const defs = stage.artifact_defs;
  if (!ownForEach(stage) || tools.some(({ declaredEffect }) => declaredEffect !== "read")) return 0;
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

const LETTERS = "abcdefghijkmnpqrstuvwxyz";

/**
 * Such as `b51`, and different for each of the first 2,160 rows. Keys do not count upward, because a model that skips
 * a row would count on, and give every later result to the wrong row.
 */
function rowKey(index: number): string {
  const number = (index * 997 + 131) % (LETTERS.length * 90);
  return `${LETTERS[Math.floor(number / 90)]}${10 + (number % 90)}`;
}

/** Collects one result for each key, over as many replies as it takes. */
class RowMatcher<T> {
  readonly #keyName: string;
  readonly #places: Map<string, number>;
  readonly #taken = new Map<string, T>();

  constructor(keyName: string, keys: readonly string[]) {
    this.#keyName = keyName;
    this.#places = new Map(keys.map((key, place) => [key, place]));
  }

  /** The results in the keys' order, or what to ask the model for. */
  take(results: [key: string, result: T][]): { rows: Result<T[]>; mended: string[] } {
    const given = new Map<string, T>();
    const doubtful = new Set<string>();
    for (const [written, result] of results) {
      const key = written.trim().toLowerCase();
      if (!this.#places.has(key)) continue;
      if (given.has(key) && !isDeepStrictEqual(given.get(key), result)) doubtful.add(key);
      given.set(key, result);
    }
    for (const [key, result] of given) this.#taken.set(key, result);
    for (const key of doubtful) this.#taken.delete(key);

    const places = [...given.keys()].map((key) => this.#places.get(key) ?? 0);
    const surplus = given.size > 0 ? results.length - given.size : 0;
    const mended = [
      ...(surplus > 0
        ? [`Dropped ${surplus} ${surplus === 1 ? "row" : "rows"} that the model added or repeated.`]
        : []),
      ...(places.some((place, at) => place < (places[at - 1] ?? 0)) ? ["Put the model's rows back in order."] : []),
    ];
    return { rows: this.#rows(given.size > 0), mended };
  }

  #rows(matchedAny: boolean): Result<T[]> {
    const keys = [...this.#places.keys()];
    const missing = keys.filter((key) => !this.#taken.has(key));
    if (missing.length === 0) return ok(keys.flatMap((key) => this.#taken.get(key) ?? []));
    const fault = matchedAny
      ? `There is no result, or more than one, for ${missing.length} of the ${keys.length} rows.`
      : `No result has a ${this.#keyName} from the input.`;
    return refused(
      wholeIssue(`${fault} Give one result for each of these, by ${this.#keyName}: ${missing.join(", ")}.`),
    );
  }
}
