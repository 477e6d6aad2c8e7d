import { z } from "zod";
import { type Column, columnSchema } from "../app/data-type.ts";
import { formatPath, type Issue } from "../result.ts";
import { foldName } from "../table/column-names.ts";
import { quote } from "../table/issue-list.ts";
import { spellStoredCell } from "./stored-cell.ts";

/** Input past one of these is refused before anything is written. */
export const TABLE_LIMITS = {
  rows: 2_000_000,
  columns: 200,
  keyColumns: 8,
  nameCharacters: 200,
  options: 1000,
  /** All the cells of one row, as one write gives them. */
  rowCharacters: 1_000_000,
  /** Of the rows that one read answers with. */
  foundCharacters: 100_000_000,
} as const;

export const tableNameSchema = z.string().trim().min(1, "Give the table a name.").max(TABLE_LIMITS.nameCharacters);

/** As in an artifact, a bare name is a column of text. */
export function columnsOf<Each extends z.ZodType>(column: Each): z.ZodArray<z.ZodPreprocess<Each>> {
  return z
    .array(z.preprocess((name) => (typeof name === "string" ? { name } : name), column))
    .min(1, "A table needs a column.")
    .max(TABLE_LIMITS.columns, `A table has up to ${TABLE_LIMITS.columns} columns.`);
}

export const keySchema = z
  .array(z.string())
  .min(1, "Choose the column that tells the rows apart.")
  .max(TABLE_LIMITS.keyColumns, `A key has up to ${TABLE_LIMITS.keyColumns} columns.`)
  .describe("The names of the columns that together tell one row from another");

export const newTableSchema = z.object({ name: tableNameSchema, columns: columnsOf(columnSchema), key: keySchema });

export interface TableShape {
  columns: Column[];
  key: string[];
}

export const sharingShape = {
  visibility: z.enum(["private", "team"]),
  team_writes: z.boolean().describe("Whether all who see a team table, and their runs, may change its rows"),
  visitors: z.enum(["none", "read", "write"]).describe("What a run that a public link started may do with its rows"),
};

export const storedTableSchema = z.object({
  id: z.string(),
  name: z.string(),
  columns: z.array(columnSchema),
  key: z.array(z.string()),
  revision: z.int().describe("Rises when the columns or the key change"),
  row_count: z.int(),
  writes: z.int().describe("Rises when a row changes"),
  owner: z.object({ id: z.string(), name: z.string() }),
  editors: z.array(z.object({ id: z.string(), name: z.string(), email: z.string() })),
  ...sharingShape,
  can: z.object({ write: z.boolean(), manage: z.boolean(), own: z.boolean() }),
  created_at: z.string(),
  updated_at: z.string(),
  archived_at: z.string().nullable(),
});
export type StoredTableReply = z.output<typeof storedTableSchema>;

export interface SortColumn {
  column: string;
  descending?: boolean;
}

/** How a file is read for a table. It needs only the key's columns. */
export function columnsOfFile({ columns, key }: TableShape): Column[] {
  return columns.map((column) => ({ ...column, required: key.includes(column.name) }));
}

/** What is wrong with a table's columns and key, by path. */
export function shapeIssues({ columns, key }: TableShape): Issue[] {
  const issues: Issue[] = [];
  const add = (path: PropertyKey[], message: string): number => issues.push({ path: formatPath(path), message });
  const folded = columns.map(({ name }) => foldName(name));
  columns.forEach((column, at) => {
    const { name, options = [] } = column;
    const twin = columns.find((_, other) => other < at && folded[other] === folded[at]);
    const fault = nameFault(name) ?? (twin && `There is a column ${quote(twin.name)} already.`);
    if (fault) add(["columns", at, "name"], fault);
    const misfit = options.slice(0, TABLE_LIMITS.options).find((option) => !isSpelled(option, column));
    if (misfit !== undefined) add(["columns", at, "options"], `${quote(misfit)} is not a value of this type.`);
    if (options.length > TABLE_LIMITS.options)
      add(["columns", at, "options"], `A column has up to ${TABLE_LIMITS.options} allowed values.`);
  });
  key.forEach((name, at) => {
    if (!columns.some((column) => column.name === name)) add(["key", at], `There is no column ${quote(name)}.`);
    else if (key.indexOf(name) < at) add(["key", at], `${quote(name)} is in the key twice.`);
  });
  return issues;
}

function nameFault(name: string): string | undefined {
  if (name.trim() === "") return "Give the column a name.";
  if (/[\0\p{Surrogate}]/u.test(name)) return "The name has a character that cannot be stored.";
  const most = TABLE_LIMITS.nameCharacters;
  return name.length > most ? `A column’s name has up to ${most} characters.` : undefined;
}

function isSpelled(option: string, { name, type }: Column): boolean {
  return spellStoredCell(option, { name, type }) === option;
}
