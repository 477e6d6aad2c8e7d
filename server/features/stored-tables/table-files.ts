import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { Column } from "../../../shared/app/data-type.ts";
import { columnsOfFile } from "../../../shared/stored-tables/stored-table.ts";
import { quoteAll, wholeIssue } from "../../../shared/table/issue-list.ts";
import { fromSpreadsheetCell, keepingApostrophe } from "../../../shared/table/spreadsheet-csv.ts";
import { mapLazily } from "../../../shared/table/steps.ts";
import { writeCsvRow } from "../../../shared/table/stored-csv.ts";
import { putBlob, readBlob } from "../../platform/blobs/index.ts";
import { loadedSize, readOffThread, sendDownload } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { memory } from "../../platform/memory/index.ts";
import { type Actor, invalidAt, issueSchema, Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import { requireUpload } from "../files/index.ts";
import { requireTable, type StoredTable, type TableUser } from "./access.ts";
import { requireSameColumns } from "./find-rows.ts";
import { type GivenRows, placeOf, rowsRefused, slotsOf } from "./fit-rows.ts";
import { atOneMoment, cellsOf, eachBatch, rowsByKey } from "./read-rows.ts";
import { createTable, type NewTable, requireShape } from "./stored-tables.ts";
import { batchesOf, checkRows, type Upserted, upsertRows } from "./write-rows.ts";

export const importSchema = z.object({
  file: z.string().describe("The id of an upload, from `POST /api/files`: CSV, TSV or XLSX"),
  leave_out: z.array(z.string()).default([]).describe("The file’s columns that the table lacks. Any other is refused"),
});
type Import = z.output<typeof importSchema>;

export const importPreviewSchema = z.object({
  added: z.int(),
  changed: z.int(),
  unchanged: z.int(),
  changes: z
    .array(z.object({ key: z.array(z.string()), column: z.string(), value: z.string(), to: z.string() }))
    .describe("The first cells that would change"),
  unknown_columns: z.array(z.string()),
  is_read: z.boolean().describe("Whether the file could be read as the table’s columns"),
  issues: z.array(issueSchema).describe("What would stop the import"),
});
type ImportPreview = z.output<typeof importPreviewSchema>;

interface FileRows {
  given: GivenRows;
  rowNumbers: number[];
  unknown: string[];
}

/** A row that is checked has a key and a record of its cells. */
const BYTES_A_ROW = 300;

/** Reads an upload as a form's field would, and holds the memory that its rows take while `work` has them. */
async function withFileRows<Outcome>(
  db: Db,
  user: TableUser,
  shape: Pick<StoredTable, "columns" | "key">,
  file: string,
  work: (rows: FileRows) => Promise<Outcome>,
): Promise<Outcome> {
  const { blob_hash, size, reading, languages } = await requireUpload(db, user.id, file);
  const type = { format: "csv", columns: columnsOfFile(shape) } as const;
  const read = await readOffThread(
    { bytes: await readBlob(db, blob_hash), type, reading, languages },
    { owner: user.id },
  );
  if (read.kind !== "table") throw rowsRefused(read.kind === "unreadable" ? read.issues : []);
  const { table, issues, source, header_row, empty_rows } = read.found;
  if (issues.length > 0) throw rowsRefused(issues);
  const asMeant = source.kind === "text" ? fromSpreadsheetCell : (cell: string): string => cell;
  const headings = table.columns.map(asMeant);
  const known = headings.flatMap((name, at) => (placeOf(shape.columns, name) < 0 ? [] : at));
  const rows: FileRows = {
    given: {
      columns: known.map((at) => headings[at] ?? ""),
      rows: mapLazily(table.rows, (row) => known.map((at) => asMeant(row[at] ?? ""))),
    },
    rowNumbers: table.rows.map((_, at) => header_row + 1 + at),
    unknown: headings.filter((_, at) => !known.includes(at)),
  };
  const bytes = loadedSize({ format: "csv", size }) + table.rows.length * BYTES_A_ROW;
  return memory
    .using(bytes, { owner: user.id, level: "job" }, () => work(rows))
    .catch((error: unknown) => {
      const namesRows = error instanceof Refusal && error.issues[0]?.path.startsWith("rows");
      if (!namesRows || empty_rows === 0) throw error;
      throw new Refusal(error.code, error.message, [
        ...error.issues,
        wholeIssue("These numbers skip the file’s empty rows."),
      ]);
    });
}

function requireKnown({ unknown }: FileRows, leaveOut: string[]): void {
  const surprises = unknown.filter((name) => !leaveOut.includes(name));
  if (surprises.length === 0) return;
  throw invalidAt("leave_out", `The table has no column ${quoteAll(surprises)}. Add it, or name it in \`leave_out\`.`);
}

/** Checks no rights over the table. */
export function importRows(
  db: Db,
  user: TableUser,
  table: StoredTable,
  { file, leave_out }: Import,
): Promise<Upserted> {
  return withFileRows(db, user, table, file, (rows) => {
    requireKnown(rows, leave_out);
    return upsertRows(db, table, rows.given, rows.rowNumbers);
  });
}

/** There is no table unless all the rows fit. */
export function createFromFile(db: Db, user: Actor, made: NewTable, { file, leave_out }: Import): Promise<StoredTable> {
  requireShape(made);
  return withFileRows(db, user, made, file, (rows) => {
    requireKnown(rows, leave_out);
    return createTable(db, user, made, (table) => checkRows(table, rows.given, rows.rowNumbers));
  });
}

const SHOWN = { changes: 20, characters: 200 };

export async function previewImport(db: Db, user: TableUser, table: StoredTable, file: string): Promise<ImportPreview> {
  const preview: ImportPreview = {
    added: 0,
    changed: 0,
    unchanged: 0,
    changes: [],
    unknown_columns: [],
    is_read: false,
    issues: [],
  };
  const keySlots = slotsOf(table, table.key);
  const cut = (cell = ""): string => cell.slice(0, SHOWN.characters);
  try {
    await withFileRows(db, user, table, file, async ({ given, rowNumbers, unknown }) => {
      preview.is_read = true;
      preview.unknown_columns = unknown;
      for (const batch of batchesOf(await checkRows(table, given, rowNumbers))) {
        const stored = await rowsByKey(db, table, batch);
        for (const { key, cells } of batch) {
          const old = stored.get(key);
          const changed = table.slots.filter(
            (slot) => cells[slot] !== undefined && cells[slot] !== (old?.[slot] ?? ""),
          );
          preview[old ? (changed.length > 0 ? "changed" : "unchanged") : "added"]++;
          for (const slot of old ? changed.slice(0, SHOWN.changes - preview.changes.length) : []) {
            const column = table.columns[table.slots.indexOf(slot)]?.name ?? "";
            const change = { column, value: cut(old?.[slot]), to: cut(cells[slot]) };
            preview.changes.push({ key: keySlots.map((each) => cut(cells[each])), ...change });
          }
        }
      }
    });
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "invalid") throw error;
    preview.issues = error.issues;
  }
  return preview;
}

const formatSchema = z.enum(["csv", "xlsx"]).default("csv");

/** A sheet's date has no zone, and counts whole seconds. */
const NO_SHEET_DATE = / .*[Z+.-]/;

export function registerExportRoute(fastify: FastifyInstance, { db }: Services): void {
  fastify.get<{ Params: { id: string }; Querystring: { format?: string } }>(
    "/api/tables/:id/export",
    {
      config: {
        token: ["read"],
        summary: "Download a table’s rows",
        query: z.object({ format: formatSchema.describe("No cell of either runs as a formula") }),
        reply: [{ status: 200, type: "*/*", description: "The file" }],
      },
    },
    async (request, reply) => {
      const table = await requireTable(db, requestActor(request), request.params.id, "read");
      const format = formatSchema.safeParse(request.query.format).data;
      if (!format) throw new Refusal("bad_request", "`format` is csv or xlsx.");
      // A column with no type is text here, and not for the workbook's writer to guess at.
      const columns = table.columns.map(({ name, type = "string" }): Column => ({ name, type }));
      const line = (cells: string[]): string =>
        `${writeCsvRow(format === "csv" ? cells.map(keepingApostrophe) : cells)}\r\n`;
      async function* csv(source: Db): AsyncGenerator<Uint8Array> {
        yield Buffer.from(line(columns.map(({ name }) => name)));
        for await (const batch of eachBatch(source, table)) {
          const rows = batch.map((row) => cellsOf(table, row));
          for (const [at, column] of columns.entries())
            if (column.type === "date" && rows.some((row) => NO_SHEET_DATE.test(row[at] ?? ""))) column.type = "string";
          yield Buffer.from(rows.map(line).join(""));
        }
        await requireSameColumns(db, table);
      }
      const { hash, size } = await atOneMoment(db, table, (source) => putBlob(db, csv(source)));
      const file = {
        blob_hash: hash,
        size,
        name: `${table.name}.csv`,
        mime: "text/csv",
        format: "csv",
        columns,
      } as const;
      return sendDownload(reply, db, file, format === "csv" ? "spreadsheet" : format);
    },
  );
}
