import { z } from "zod";
import { jsonValue } from "../json.ts";

export const FORMATS = ["markdown", "csv", "json", "html", "code", "image", "file"] as const;
export type Format = (typeof FORMATS)[number];

export const COLUMN_TYPES = ["string", "number", "boolean", "date"] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

export const columnSchema = z.strictObject({
  name: z.string(),
  type: z.enum(COLUMN_TYPES).optional(),
  required: z.boolean().optional(),
  options: z.array(z.string()).optional(),
  drop_time: z.boolean().optional().describe("Keeps only the day of a date that has a time."),
});
export type Column = z.output<typeof columnSchema>;

export const formatSchema = z.enum(FORMATS);

/** The keys that refine a format, shared by artifacts, ports and file fields. */
export const refinementShape = {
  columns: z.array(z.preprocess((name) => (typeof name === "string" ? { name } : name), columnSchema)).optional(),
  schema: z.record(z.string(), jsonValue).optional(),
};

/** What flows along an edge. With `multiple` it is many files of the form, and the rest describes each of them. */
export type DataType = { format: Format; multiple?: boolean } & z.output<z.ZodObject<typeof refinementShape>>;

/** The type alone of an artifact, a port or a file field. */
export function typeOf({ format = "file", columns, schema, multiple }: Partial<DataType>): DataType {
  return { format, ...(columns && { columns }), ...(schema && { schema }), ...(multiple && { multiple }) };
}
