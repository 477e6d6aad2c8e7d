import Papa from "papaparse";
import type { Column, DataType } from "../app/data-type.ts";
import { propertiesOf, stringsIn, typesOf } from "../app/fit.ts";
import type { ScopeName } from "../app/stage-scope.ts";
import { isRecord, type Json, type JsonObject } from "../json.ts";
import { foldName } from "../table/column-names.ts";

/** A new name for a column or a property, or with `value`, for one of its allowed values. */
export interface DataRename {
  /** A column, or the properties that lead to one. Lists on the way are left out. */
  path: string[];
  value?: string;
  to: string;
}

// Each function takes several renames, all in the old names, and makes them at once.

type Renames = readonly DataRename[];

function find(renames: Renames, path: readonly string[], value?: string): string | undefined {
  const isAt = (other: string[]): boolean =>
    other.length === path.length && other.every((name, at) => name === path[at]);
  return renames.find((rename) => rename.value === value && isAt(rename.path))?.to;
}

export function renamedColumn(renames: Renames, name: string): string {
  return find(renames, [name]) ?? name;
}

export function renamedType<T extends Partial<DataType>>(renames: Renames, type: T): T {
  const columns = type.columns?.map(({ name, options, ...column }) => ({
    name: renamedColumn(renames, name),
    ...column,
    ...(options && { options: options.map((option) => find(renames, [name], option) ?? option) }),
  }));
  return {
    ...type,
    ...(columns && { columns }),
    ...(type.schema && { schema: renamedSchema(renames, type.schema, []) }),
  };
}

function renamedSchema(renames: Renames, schema: JsonObject, at: string[]): JsonObject {
  const { properties, required, items, enum: allowed } = schema;
  const key = (name: string): string => find(renames, [...at, name]) ?? name;
  const inside = (part: Json, path: string[]): Json => (isRecord(part) ? renamedSchema(renames, part, path) : part);
  return {
    ...schema,
    ...(isRecord(properties) && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, part]) => [key(name), inside(part, [...at, name])]),
      ),
    }),
    ...(Array.isArray(required) && { required: stringsIn(required).map(key) }),
    ...(items !== undefined && { items: inside(items, at) }),
    ...(Array.isArray(allowed) && { enum: renamedJson(renames, allowed, at) }),
  };
}

export function renamedJson(renames: Renames, json: Json, at: string[] = []): Json {
  if (typeof json === "string") return find(renames, at, json) ?? json;
  if (Array.isArray(json)) return json.map((element) => renamedJson(renames, element, at));
  if (!isRecord(json)) return json;
  return Object.fromEntries(
    Object.entries(json).map(([name, part]) => [
      find(renames, [...at, name]) ?? name,
      renamedJson(renames, part, [...at, name]),
    ]),
  );
}

/** Text that holds none of the old names is returned as it is. */
export function renamedCsv(renames: Renames, text: string): string {
  // An empty last line would spoil the guess.
  const { delimiter } = Papa.parse(text, { preview: 20, skipEmptyLines: true }).meta;
  const { data, meta } = Papa.parse<string[]>(text, { delimiter });
  const declared = (cell: string): string =>
    renames.find(({ path }) => foldName(path[0] ?? "") === foldName(cell))?.path[0] ?? cell;
  // A file may have a title above its header.
  const top = data.findIndex((row) => row.some((cell) => renames.some(({ path }) => path[0] === declared(cell))));
  const header = data[top]?.map(declared) ?? [];
  const rows = data.map((row, index) =>
    index < top
      ? row
      : row.map((cell, at) => find(renames, [header[at] ?? ""], index === top ? undefined : cell) ?? cell),
  );
  const isChanged = rows.some((row, index) => row.some((cell, at) => cell !== data[index]?.[at]));
  return isChanged ? Papa.unparse(rows, { delimiter, newline: meta.linebreak }) : text;
}

/** `path` leads on from `root`, as what follows `item` or a port's id does. */
export function renamedPath(renames: Renames, root: ScopeName | undefined, path: readonly string[]): string[] {
  const places = dataPlaces(root, path);
  const names = places.map((at) => path[at] ?? "");
  return path.map((name, at) =>
    places.includes(at) ? (find(renames, names.slice(0, places.indexOf(at) + 1)) ?? name) : name,
  );
}

/** The new wording of a value that `path` is compared with, if it has one. */
export function renamedValue(
  renames: Renames,
  root: ScopeName | undefined,
  path: readonly string[],
  value: string,
): string | undefined {
  return find(
    renames,
    dataPlaces(root, path).map((at) => path[at] ?? ""),
    value,
  );
}

/** Which parts of a path are columns or properties, and not a list's index or its `length`. */
function dataPlaces(root: ScopeName | undefined, path: readonly string[]): number[] {
  let owner = root;
  return path.flatMap((part, at) => {
    const element = owner?.element;
    owner = element ?? owner?.members().find(({ name }) => name === part);
    return element ? [] : [at];
  });
}

/** What became of a table's columns, where each has kept its place. */
export function renamesBetween(before: Column[] = [], after: Column[] = []): DataRename[] {
  if (before.length !== after.length) return [];
  return before.flatMap(({ name, options = [] }, at) => {
    const { name: to = name, options: reworded = [] } = after[at] ?? {};
    const values = options.length === reworded.length ? options : [];
    return [
      ...(to === name ? [] : [{ path: [name], to }]),
      ...values.flatMap((value, index) =>
        reworded.includes(value) ? [] : { path: [name], value, to: reworded[index] ?? value },
      ),
    ];
  });
}

/** A port's needs, with what `source` declares at `path` among them. */
export function needing<T extends Partial<DataType>>(port: T, source: DataType, path: readonly string[]): T {
  if (source.schema) return { ...port, schema: requiring(port.schema ?? source.schema, source.schema, path) };
  const { required: _, ...column } = source.columns?.find(({ name }) => name === path[0]) ?? { name: path[0] ?? "" };
  return { ...port, columns: [...(port.columns ?? []).filter(({ name }) => name !== column.name), column] };
}

function requiring(wanted: JsonObject, given: JsonObject, path: readonly string[]): JsonObject {
  const part = (json: Json | undefined): JsonObject => (isRecord(json) ? json : {});
  const [name, ...rest] = path;
  if (name === undefined) return wanted;
  if (typesOf(given).includes("array"))
    return { ...wanted, items: requiring(part(wanted.items), part(given.items), path) };
  const offered = part(part(given.properties)[name]);
  const asked = propertiesOf(wanted).has(name) ? part(part(wanted.properties)[name]) : offered;
  return {
    ...wanted,
    properties: { ...part(wanted.properties), [name]: requiring(asked, offered, rest) },
    ...(rest.length === 0 && { required: [...new Set([...stringsIn(wanted.required), name])] }),
  };
}
