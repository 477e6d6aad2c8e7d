import { isRecord } from "../json.ts";
import type { Column, DataType } from "./data-type.ts";
import { propertiesOf, typesOf } from "./fit.ts";
import type { ForEach } from "./stage.ts";

/** The one column that a file has to offer: its name. */
export const SOURCE_FILE = "source_file";

export function isBatched(loop: ForEach | undefined): boolean {
  return (loop?.batch_size ?? 1) > 1;
}

/** What a `for_each` over this type takes one of. Undefined for a type that cannot be gone over. */
export function elementOf(type: DataType | undefined): "file" | "row" | "item" | undefined {
  if (type?.multiple) return "file";
  if (type?.format === "csv") return "row";
  return type?.format === "json" ? "item" : undefined;
}

/** The columns that `keep_columns` may name. Empty when the source declares none. */
export function keepableColumns(source: DataType | undefined): Column[] {
  if (source?.multiple) return [{ name: SOURCE_FILE }];
  const element = source?.schema?.items;
  if (!isRecord(element)) return source?.columns ?? [];
  return [...propertiesOf(element)].map(([name, property]): Column => {
    const types = typesOf(isRecord(property) ? property : {}).filter((type) => type !== "null");
    if (types.length > 0 && types.every((type) => type === "number" || type === "integer"))
      return { name, type: "number" };
    return types.join() === "boolean" ? { name, type: "boolean" } : { name };
  });
}

/** A result table's columns: the kept ones first, typed as their source has them unless the table declares them too. */
export function withKeptColumns(own: Column[], kept: readonly string[], source: DataType | undefined): Column[] {
  const known = [...own, ...keepableColumns(source)];
  const first = [...new Set(kept)].map((name): Column => {
    const { required: _alwaysThere, ...column } = known.find((each) => each.name === name) ?? { name };
    return column;
  });
  return [...first, ...own.filter(({ name }) => !kept.includes(name))];
}

/** The type of one element, where `type` describes a JSON array. Any other type describes an item as it stands. */
export function itemType<T extends DataType>(type: T): T {
  if (type.schema?.type !== "array") return type;
  const { items, $defs = {}, definitions = {} } = type.schema;
  return { ...type, schema: isRecord(items) ? { $defs, definitions, ...items } : undefined };
}
