import { z } from "zod";
import type { Column } from "../../../shared/app/data-type.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { isRecord, type JsonObject, jsonValue, parseJsonText } from "../../../shared/json.ts";
import { closedObject } from "../../agent/index.ts";

const rowsSchema = z.union([z.array(jsonValue), z.object({ rows: z.array(jsonValue) }).transform(({ rows }) => rows)]);

/**
 * A small model that has twice missed a format will miss it again, unless its server holds it to a JSON Schema.
 * So a table is then asked for as JSON. This is kept for last because it takes away the model's tools.
 */
export function lastRepair({
  format,
  schema,
  columns = [],
}: ArtifactDef): { schema: JsonObject; shape?: string } | undefined {
  if (format === "json") return schema && { schema };
  if (format !== "csv" || columns.length === 0) return undefined;
  const keys = columns.map(({ name }) => JSON.stringify(name)).join(", ");
  return {
    schema: closedObject({ rows: { type: "array", items: rowSchemaOf(columns) } }),
    shape: `JSON: an object whose "rows" lists every row as an object with the keys ${keys}.`,
  };
}

export function rowSchemaOf(columns: Column[]): JsonObject {
  return closedObject(Object.fromEntries(columns.map((column) => [column.name, cellSchema(column)])));
}

/** A table's rows, if the model wrote them as JSON. */
export function rowsIn(answer: string, isOneRow = false): unknown[] | undefined {
  try {
    const value = parseJsonText(answer);
    return rowsSchema.safeParse(value).data ?? (isOneRow && isRecord(value) ? [value] : undefined);
  } catch {
    return undefined;
  }
}

/** Any cell may be left empty, so that the schema never forces a guess. */
function cellSchema({ type = "string", options }: Column): JsonObject {
  if (options?.length) return { enum: [...options, null] };
  return type === "string" ? { type } : { type: [type === "date" ? "string" : type, "null"] };
}
