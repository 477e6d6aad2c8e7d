import { zipSync } from "fflate";
import type { DataType, Format } from "../../../shared/app/data-type.ts";
import { isBatched, itemType, SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import type { ArtifactDef, ForEach, Stage } from "../../../shared/app/stage.ts";
import { isRecord, type Json, stringifyJson } from "../../../shared/json.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Table } from "../../../shared/table/table.ts";
import { type Content, distinctNames, encodeContent, type PackedFile } from "../../platform/content/index.ts";
import type { PortValue } from "./context.ts";
import { readPortFile } from "./ports.ts";

export interface Item {
  /** A file's name, or which rows a batch has. A single row or element has only its number. */
  label: string | null;
  /** Equal for equal input. */
  identity: unknown;
  /** Fails the item when it is a file that cannot be read. */
  read(): Promise<PortValue>;
  /** What `keep_columns` copies from. */
  rows(): Table;
}

export interface Items {
  count: number;
  at(index: number): Item;
}

const NO_ITEMS: PortValue = { type: { format: "json" }, content: { format: "json", value: [] } };

/** A field's files, a table's rows or a list's elements, the last two perhaps in batches. An absent port has none. */
export function splitItems({ over, batch_size: size = 1 }: ForEach, port: PortValue | undefined): Items {
  const { type, content, files } = port ?? NO_ITEMS;
  const isBatch = size > 1;
  if (files) return { count: files.length, at: (index) => fileItem(files[index], type) };
  if (content.format === "csv") {
    return inParts(content.table.rows, size, "Rows", (rows) => {
      const table = { columns: content.table.columns, rows };
      return plainItem({ type, content: { format: "csv", table }, isBatch }, () => table);
    });
  }
  if (content.format === "json" && Array.isArray(content.value)) {
    return inParts(content.value, size, "Items", (list) => {
      const part: Content = { format: "json", value: isBatch ? list : (list[0] ?? null) };
      return plainItem({ type: isBatch ? type : itemType(type), content: part, isBatch }, () => propertyTable(list));
    });
  }
  throw new StageFailure(
    "artifact_format_mismatch",
    `This stage runs once for each item of ${over}, but ${over} is neither a table nor a list. Change what its source produces.`,
  );
}

function inParts<T>(all: T[], size: number, noun: string, itemOf: (part: T[]) => Omit<Item, "label">): Items {
  return {
    count: Math.ceil(all.length / size),
    at(index): Item {
      const start = index * size;
      const part = all.slice(start, start + size);
      return { ...itemOf(part), label: size > 1 ? `${noun} ${start + 1} to ${start + part.length}` : null };
    },
  };
}

function plainItem(port: PortValue, rows: () => Table): Omit<Item, "label"> {
  return { identity: port.content, read: async () => port, rows };
}

function fileItem(file: PackedFile | undefined, type: DataType): Item {
  if (!file) throw new RangeError("There is no such item.");
  return {
    label: file.name,
    identity: [file.name, file.size, file.crc32],
    read: () => readPortFile(file, type),
    rows: () => ({ columns: [SOURCE_FILE], rows: [[file.name]] }),
  };
}

function propertyTable(list: Json[]): Table {
  const records = list.map((element) => new Map(isRecord(element) ? Object.entries(element) : []));
  const columns = [...new Set(records.flatMap((record) => [...record.keys()]))];
  const cell = (value: unknown): string => (typeof value === "string" ? value : stringifyJson(value));
  return { columns, rows: records.map((record) => columns.map((name) => cell(record.get(name) ?? ""))) };
}

/** What one item is asked to produce: none of the kept columns, and of a batch a JSON result for each element. */
export function itemDefs({ artifact_defs, for_each }: Stage): ArtifactDef[] {
  const kept = for_each?.keep_columns ?? [];
  return artifact_defs.map(itemType).map((def) => {
    if (def.columns) return { ...def, columns: def.columns.filter(({ name }) => !kept.includes(name)) };
    if (def.format !== "json" || !isBatched(for_each)) return def;
    const { $defs = {}, definitions = {}, ...items } = def.schema ?? {};
    return { ...def, schema: { $defs, definitions, type: "array", items } };
  });
}

const JOINTS: Partial<Record<Format, string>> = { markdown: "\n\n" };

/** Joins the items' results, which are in input order. */
export function gather(def: ArtifactDef, results: Content[], areBatches: boolean): Content {
  const { format } = def;
  switch (format) {
    case "csv": {
      const tables = results.flatMap((result) => (result.format === "csv" ? [result.table] : []));
      return { format, table: appendTables(def, tables) };
    }
    case "json": {
      const values = results.flatMap((result) => (result.format === "json" ? [result.value] : []));
      return { format, value: areBatches ? values.flat() : values };
    }
    case "markdown":
    case "html":
    case "code":
      return {
        format,
        text: results.flatMap((result) => ("text" in result ? [result.text] : [])).join(JOINTS[format] ?? "\n"),
      };
    case "image":
    case "file":
      return zipped(def, results);
  }
}

/** Most files are compressed already. */
function zipped({ id }: ArtifactDef, results: Content[]): Content {
  const files = results.map((result) => encodeContent(result, id));
  const names = distinctNames(files.map(({ name }) => name));
  const bytes = zipSync(Object.fromEntries(files.map((file, index) => [names[index], file.bytes])), { level: 0 });
  return { format: "file", name: `${id}.zip`, mime: "application/zip", bytes };
}

/** Columns are matched by name, since items may order theirs differently or add their own. */
function appendTables(def: ArtifactDef, tables: Table[]): Table {
  const required = (def.columns ?? []).filter((column) => column.required !== false).map(({ name }) => name);
  const columns = [...new Set([...tables.flatMap((table) => table.columns), ...required])];
  const rows = tables.flatMap((table) => {
    const sources = columns.map((name) => table.columns.indexOf(name));
    return table.rows.map((row) => sources.map((source) => row[source] ?? ""));
  });
  return { columns, rows };
}
