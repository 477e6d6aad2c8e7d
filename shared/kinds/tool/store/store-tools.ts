import { z } from "zod";
import type { Stage, StageOf } from "../../../app/stage.ts";
import { jsonValue } from "../../../json.ts";

/** The skill that has them. */
export const STORE = "stored-tables";

/** A tool that reads or writes a stored table. */
export interface StoreTool {
  name: "store_find" | "store_upsert" | "store_delete";
  label: string;
  purpose: string;
  /** On a card, before the table's name. */
  action: string;
  writes: boolean;
  produces: { id: string; format: "csv" | "json" };
  /** Those that a tool stage takes. */
  arguments: readonly string[];
}

export const STORE_TOOLS: readonly StoreTool[] = [
  {
    name: "store_find",
    label: "Find stored rows",
    purpose: "Reads rows from a stored table",
    action: "Finds rows in",
    writes: false,
    produces: { id: "found", format: "csv" },
    arguments: ["table", "condition", "sort", "limit"],
  },
  {
    name: "store_upsert",
    label: "Store rows",
    purpose: "Adds or updates rows of a stored table",
    action: "Adds or updates rows in",
    writes: true,
    produces: { id: "stored", format: "json" },
    arguments: ["table", "rows", "columns"],
  },
  {
    name: "store_delete",
    label: "Delete stored rows",
    purpose: "Deletes rows from a stored table",
    action: "Deletes rows from",
    writes: true,
    produces: { id: "deleted", format: "json" },
    arguments: ["table", "condition"],
  },
];

export function findStoreTool(name: string | undefined): StoreTool | undefined {
  return STORE_TOOLS.find((tool) => tool.name === name);
}

export function storeToolOf(stage: Stage): StoreTool | undefined {
  return stage.stage_type === "tool" ? findStoreTool(stage.tool) : undefined;
}

export const sortSchema = z.array(z.strictObject({ column: z.string(), descending: z.boolean().optional() }));

/** As in `table_pick`: only these columns of the rows are written, each to the table's column `as`. */
export const mappingSchema = z.array(z.strictObject({ column: z.string(), as: z.string().optional() }));
export type Mapping = z.output<typeof mappingSchema>;

const argumentsSchema = z.object({
  table: z.string().catch(""),
  condition: z.string().catch(""),
  sort: sortSchema.catch([]),
  limit: z.union([z.number(), z.string()]).optional().catch(undefined),
  rows: jsonValue.optional(),
  columns: mappingSchema.optional().catch(undefined),
});
export type StoreArguments = z.output<typeof argumentsSchema>;

/** As far as they can be read. Validation reports the rest. */
export function storeArguments(stage: StageOf<"tool">): StoreArguments {
  return argumentsSchema.parse(stage.arguments);
}

/** The tables whose ids an author has written into instructions or code. */
export function tablesSpelledIn(text: string): string[] {
  return text.match(/\btbl_[0-9a-z]{22}\b/g) ?? [];
}
