import { z } from "zod";
import { newTableSchema, storedTableSchema } from "../../../shared/stored-tables/stored-table.ts";
import { byId, memberRoute, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { createTable, getTable, listTables } from "./stored-tables.ts";

const ALL = "/api/tables";
const ONE = `${ALL}/:id`;

export const storedTablesRouter = router({
  list: memberRoute("GET", ALL, "List the tables that you can see", { token: ["read"], paged: true })
    .input(z.object({ archived: z.boolean().default(false), ...pageInput }).prefault({}))
    .output(pageOf(storedTableSchema))
    .query(({ ctx, input }) => listTables(ctx.db, ctx.actor, input)),

  create: memberRoute("POST", ALL, "Create a table", { status: 201 })
    .input(newTableSchema)
    .output(storedTableSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => getTable(db, actor, (await createTable(db, actor, input)).id)),

  get: memberRoute("GET", ONE, "Read a table’s columns, key and sharing", { token: ["read"] })
    .input(byId)
    .output(storedTableSchema)
    .query(({ ctx, input }) => getTable(ctx.db, ctx.actor, input.id)),
});
