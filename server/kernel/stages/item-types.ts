import type { DataType } from "../../../shared/app/data-type.ts";
import { isBatched } from "../../../shared/app/loop-items.ts";
import type { ArtifactDef, Stage } from "../../../shared/app/stage.ts";
import { isRecord } from "../../../shared/json.ts";

/** The type of one element, where `type` describes a JSON array. Any other type describes an item as it stands. */
export function itemType<T extends DataType>(type: T): T {
  if (type.schema?.type !== "array") return type;
  const { items, $defs = {}, definitions = {} } = type.schema;
  return { ...type, schema: isRecord(items) ? { $defs, definitions, ...items } : undefined };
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
