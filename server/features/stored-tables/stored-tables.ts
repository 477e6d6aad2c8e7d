import { sql } from "kysely";
import type { z } from "zod";
import type { Issue } from "../../../shared/result.ts";
import {
  type newTableSchema,
  type StoredTableReply,
  shapeIssues,
  type TableShape,
} from "../../../shared/stored-tables/stored-table.ts";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import { type Db, newId, storableText } from "../../platform/db/index.ts";
import { type Actor, type Page, Refusal, toPage } from "../../platform/rpc/index.ts";
import { holdMember, usersView } from "../accounts/index.ts";
import { audited } from "../audit/index.ts";
import { type FoundTable, noSuchTable, rightsOver, type StoredTable, type TableUser, visibleTables } from "./access.ts";
import type { FittedRow, Layout } from "./fit-rows.ts";
import { talliesOf } from "./tallies.ts";
import { putRows } from "./write-rows.ts";

export function requireShape(shape: TableShape): void {
  const issues: Issue[] = shapeIssues(shape);
  if (issues[0]) throw new Refusal("invalid", issues[0].message, issues);
}

/** Admins read the audit log, so it keeps no private table's name. */
export function auditedTable({ id, name, visibility }: Pick<StoredTable, "id" | "name" | "visibility">): AuditDetail {
  return { table_id: id, table: visibility === "private" ? undefined : name };
}

export type NewTable = z.output<typeof newTableSchema>;

/** `firstRows` is asked before the transaction begins, since checking many rows takes longer than one may idle. */
export async function createTable(
  db: Db,
  owner: Actor,
  { name, columns, key }: NewTable,
  firstRows?: (table: Layout & { name: string }) => Promise<FittedRow[]>,
): Promise<StoredTable> {
  requireShape({ columns, key });
  const made = { id: newId("tbl"), name: storableText(name), columns, key, slots: columns.map((_, at) => String(at)) };
  const rows = (await firstRows?.(made)) ?? [];
  return audited(db, { actor: owner, action: "table.created", detail: { table_id: made.id } }, async (trx) => {
    // Or a table that is made while its owner is removed would be nobody's.
    await holdMember(trx, owner.id);
    const table = await trx
      .insertInto("stored_tables")
      .values({ ...made, owner_id: owner.id, columns: JSON.stringify(columns) })
      .returningAll()
      .executeTakeFirstOrThrow();
    await putRows(trx, table, rows);
    return table;
  });
}

/** The newest first. */
export async function listTables(
  db: Db,
  user: TableUser,
  { archived, limit, cursor }: { archived: boolean; limit: number; cursor?: string | null },
): Promise<Page<StoredTableReply>> {
  if (cursor && !/^\d{1,9}$/.test(cursor)) throw badCursor();
  const rows = await visibleTables(db, user)
    .where("archived_at", archived ? "is not" : "is", null)
    .$if(Boolean(cursor), (query) => query.where("seq", "<", Number(cursor)))
    .orderBy("seq", "desc")
    .limit(limit + 1)
    .execute();
  const page = toPage(rows, limit, ({ seq }) => String(seq));
  return { ...page, items: await repliesFor(db, user, page.items) };
}

export function badCursor(): Refusal {
  return new Refusal("bad_request", "That cursor is not one of this list’s. Start again from the first page.");
}

/** Its owner finds an archived one too. */
export async function getTable(db: Db, user: TableUser, id: string): Promise<StoredTableReply> {
  const found = await visibleTables(db, user).where("stored_tables.id", "=", storableText(id)).execute();
  const [reply] = await repliesFor(db, user, found);
  if (!reply) throw noSuchTable();
  return reply;
}

async function repliesFor(db: Db, user: TableUser, tables: FoundTable[]): Promise<StoredTableReply[]> {
  const ids = tables.map(({ id }) => id);
  const tallies = await talliesOf(db, ids);
  const editors = await db
    .selectFrom("stored_table_editors")
    .innerJoin(usersView, "users.id", "user_id")
    .select(["table_id", "users.id", "users.name", "users.email"])
    .where("table_id", "=", sql<string>`any(${ids})`)
    .orderBy("users.name")
    .execute();
  return tables.map((table) => {
    const { id, name, columns, key, revision, visibility, team_writes, visitors, created_at } = table;
    const { row_count = 0, writes = 0, written_at = created_at } = tallies.get(id) ?? {};
    return {
      ...{ id, name, columns, key, revision, row_count, writes, visibility, team_writes, visitors },
      owner: { id: table.owner_id, name: table.owner_name },
      editors: editors.flatMap(({ table_id, ...editor }) => (table_id === id ? editor : [])),
      can: rightsOver(table, user),
      created_at: created_at.toISOString(),
      updated_at: written_at.toISOString(),
      archived_at: table.archived_at?.toISOString() ?? null,
    };
  });
}
