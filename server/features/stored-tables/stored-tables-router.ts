import { z } from "zod";
import { jsonValue } from "../../../shared/json.ts";
import { changePreviewSchema, rowEditSchema, tableChangeSchema } from "../../../shared/stored-tables/changes.ts";
import { newTableSchema, storedTableSchema } from "../../../shared/stored-tables/stored-table.ts";
import { byId, memberRoute, numberedPageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { requireTable } from "./access.ts";
import { changeTable, previewChange } from "./change-table.ts";
import { rowsFromRecords } from "./fit-rows.ts";
import { editRows, readWindow } from "./grid.ts";
import {
  appsUsing,
  archiveTable,
  handOverTable,
  restoreTable,
  shareTable,
  tableSharingSchema,
  tableUsesSchema,
} from "./ownership.ts";
import { pageOfRows, rowPageSchema, searchSchema } from "./row-pages.ts";
import { createTable, getTable, listTables } from "./stored-tables.ts";
import { createFromFile, importPreviewSchema, importRows, importSchema, previewImport } from "./table-files.ts";
import { deleteRows, upsertRows } from "./write-rows.ts";

const ALL = "/api/tables";
const ONE = `${ALL}/:id`;

const recordSchema = jsonValue.describe("A row, as { column: value }");
const upsertedSchema = z.object({ added: z.int(), changed: z.int(), unchanged: z.int() });

export const storedTablesRouter = router({
  list: memberRoute("GET", ALL, "List the tables that you can see", { token: ["read"], paged: true })
    .input(z.object({ archived: z.boolean().default(false), ...numberedPageInput }).prefault({}))
    .output(pageOf(storedTableSchema))
    .query(({ ctx, input }) => listTables(ctx.db, ctx.actor, input)),

  create: memberRoute("POST", ALL, "Create a table, empty or with a file’s rows", { status: 201 })
    .input(newTableSchema.extend(importSchema.partial({ file: true }).shape))
    .output(storedTableSchema)
    .mutation(async ({ ctx: { db, actor }, input: { file, leave_out, ...made } }) => {
      const { id } = await (file ? createFromFile(db, actor, made, { file, leave_out }) : createTable(db, actor, made));
      return getTable(db, actor, id);
    }),

  get: memberRoute("GET", ONE, "Read a table’s columns, key and sharing", { token: ["read"] })
    .input(byId)
    .output(storedTableSchema)
    .query(({ ctx, input }) => getTable(ctx.db, ctx.actor, input.id)),

  update: memberRoute("PUT", ONE, "Change a table’s name, columns or key")
    .input(tableChangeSchema.extend(byId.shape))
    .output(storedTableSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await changeTable(db, actor, await requireTable(db, actor, input.id, "manage"), input);
      return getTable(db, actor, input.id);
    }),

  previewUpdate: memberRoute("POST", `${ONE}/preview`, "See what a change of columns would do to the rows")
    .input(tableChangeSchema.extend(byId.shape))
    .output(changePreviewSchema)
    .mutation(async ({ ctx: { db, actor }, input }) =>
      previewChange(db, actor, await requireTable(db, actor, input.id, "manage"), input),
    ),

  archive: memberRoute("DELETE", ONE, "Archive a table, which is deleted after 30 days")
    .input(byId)
    .output(tableUsesSchema.extend(byId.shape))
    .mutation(async ({ ctx, input: { id } }) => {
      await archiveTable(ctx.db, ctx.actor, id);
      return { id, ...(await appsUsing(ctx, ctx.actor, id)) };
    }),

  restore: memberRoute("POST", `${ONE}/restore`, "Bring back an archived table")
    .input(byId)
    .output(storedTableSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await restoreTable(db, actor, input.id);
      return getTable(db, actor, input.id);
    }),

  uses: memberRoute("GET", `${ONE}/apps`, "List the Apps that name a table", { token: ["read"] })
    .input(byId)
    .output(tableUsesSchema)
    .query(async ({ ctx, input }) =>
      appsUsing(ctx, ctx.actor, (await requireTable(ctx.db, ctx.actor, input.id, "read")).id),
    ),

  setAccess: memberRoute("PUT", `${ONE}/access`, "Say who may read and change a table")
    .input(tableSharingSchema)
    .output(storedTableSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await shareTable(db, actor, input);
      return getTable(db, actor, input.id);
    }),

  handOver: memberRoute("PUT", `${ONE}/owner`, "Give a table to another member")
    .input(byId.extend({ owner_id: z.string() }))
    .output(storedTableSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await handOverTable(db, actor, input.id, input.owner_id);
      return getTable(db, actor, input.id);
    }),

  rows: memberRoute("GET", `${ONE}/rows`, "Find a table’s rows", { token: ["read"], paged: true })
    .input(rowPageSchema.extend(byId.shape))
    .output(pageOf(recordSchema))
    .query(async ({ ctx: { db, actor, http }, input }) =>
      pageOfRows(db, await requireTable(db, actor, input.id, "read"), input, http.signal),
    ),

  upsert: memberRoute("PUT", `${ONE}/rows`, "Add rows, or change those that have their keys")
    .input(byId.extend({ rows: z.array(recordSchema) }))
    .output(upsertedSchema)
    .mutation(async ({ ctx: { db, actor }, input }) =>
      upsertRows(db, await requireTable(db, actor, input.id, "write"), rowsFromRecords(input.rows)),
    ),

  deleteRows: memberRoute("DELETE", `${ONE}/rows`, "Delete the rows that meet a condition")
    .input(byId.extend({ condition: z.string().describe("As in `table_filter`. `true` takes every row") }))
    .output(z.object({ deleted: z.int() }))
    .mutation(async ({ ctx: { db, actor }, input: { id, condition } }) => ({
      deleted: await deleteRows(db, await requireTable(db, actor, id, "write"), { condition }),
    })),

  window: memberRoute("GET", `${ONE}/grid`, "Read rows by their place, with their ids", { token: ["read"] })
    .input(
      byId.extend({
        offset: z.int32().min(0).default(0),
        limit: z.int().min(1).max(100).default(100),
        search: searchSchema,
        sort: z.string().optional().describe("A column"),
        descending: z.boolean().optional(),
      }),
    )
    .output(
      z.object({
        revision: z.int(),
        total: z.int(),
        rows: z.array(z.object({ id: z.int(), cells: z.array(z.string()) })),
      }),
    )
    .query(async ({ ctx: { db, actor }, input }) =>
      readWindow(db, await requireTable(db, actor, input.id, "read"), input),
    ),

  edit: memberRoute("POST", `${ONE}/grid`, "Edit rows by their ids, and get the edit that undoes it")
    .input(rowEditSchema.extend({ ...byId.shape, revision: z.int() }))
    .output(rowEditSchema)
    .mutation(async ({ ctx: { db, actor }, input }) =>
      editRows(db, await requireTable(db, actor, input.id, "write"), input.revision, input),
    ),

  previewImport: memberRoute("POST", `${ONE}/import/preview`, "See what importing a file would add and change")
    .input(importSchema.pick({ file: true }).extend(byId.shape))
    .output(importPreviewSchema)
    .mutation(async ({ ctx: { db, actor }, input }) =>
      previewImport(db, actor, await requireTable(db, actor, input.id, "write"), input.file),
    ),

  import: memberRoute("POST", `${ONE}/import`, "Upsert the rows of a file")
    .input(importSchema.extend(byId.shape))
    .output(upsertedSchema)
    .mutation(async ({ ctx: { db, actor }, input }) =>
      importRows(db, actor, await requireTable(db, actor, input.id, "write"), input),
    ),
});
