import { sql } from "kysely";
import { z } from "zod";
import { sharingShape } from "../../../shared/stored-tables/stored-table.ts";
import { changesBetween } from "../../../shared/team/audit.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { type Db, sweep } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember, memberIdsOf, notAMember, usersView } from "../accounts/index.ts";
import { recordAudit } from "../audit/index.ts";
import {
  type FoundTable,
  readableTables,
  requireTable,
  rightsOver,
  type StoredTable,
  tableArchived,
} from "./access.ts";
import { holdingTable } from "./locks.ts";
import { auditedTable } from "./stored-tables.ts";

/** What is left out stays as it is. */
export const tableSharingSchema = z
  .strictObject({ ...sharingShape, editors: z.array(z.string()).max(1000).describe("Their email addresses") })
  .partial()
  .extend({ id: z.string() });

/** The lock on its row orders what its owners do, so that one who has just handed it over does no more. */
function asOwner(db: Db, actor: Actor, id: string, work: (trx: Db, table: FoundTable) => Promise<void>): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const found = await requireTable(trx, actor, id, "own");
    await trx.selectFrom("stored_tables").select("id").where("id", "=", found.id).forNoKeyUpdate().execute();
    await work(trx, await requireTable(trx, actor, id, "own"));
  });
}

async function editorEmails(db: Db, tableId: string): Promise<string[]> {
  const editors = db.selectFrom("stored_table_editors").innerJoin(usersView, "users.id", "user_id").select("email");
  return (await editors.where("table_id", "=", tableId).execute()).map(({ email }) => email).sort();
}

export function shareTable(db: Db, actor: Actor, sharing: z.output<typeof tableSharingSchema>): Promise<void> {
  const { id, editors, ...settings } = sharing;
  return asOwner(db, actor, id, async (trx, table) => {
    if (table.archived_at) throw tableArchived(table);
    await trx
      .updateTable("stored_tables")
      .set({ id, ...settings })
      .where("id", "=", id)
      .execute();
    const shared = auditedTable({ ...table, visibility: settings.visibility ?? table.visibility });
    const { visibility, team_writes, visitors } = table;
    const before = { visibility, team_writes, visitors, editors: await editorEmails(trx, id) };
    const changes = changesBetween(before, {
      ...settings,
      editors: editors?.map((email) => email.trim().toLowerCase()).sort(),
    });
    await recordAudit(trx, { actor, action: "table.shared", detail: { ...shared, ...settings, editors }, changes });
    if (!editors) return;
    const ids = await memberIdsOf(trx, editors);
    const issues = editors.flatMap((email, at) =>
      ids[at] ? [] : { path: `editors[${at}]`, message: notAMember(email) },
    );
    if (issues.length > 0) throw new Refusal("invalid", "Only members of the workspace can be editors.", issues);
    const rows = [...new Set(ids)].flatMap((user_id) =>
      user_id && user_id !== actor.id ? { table_id: id, user_id } : [],
    );
    await trx.deleteFrom("stored_table_editors").where("table_id", "=", id).execute();
    if (rows.length > 0) await trx.insertInto("stored_table_editors").values(rows).execute();
  });
}

/** The former owner stays on as an editor. */
export function handOverTable(db: Db, actor: Actor, id: string, heirId: string): Promise<void> {
  return asOwner(db, actor, id, async (trx, table) => {
    if (table.archived_at) throw tableArchived(table);
    const heir = await holdMember(trx, heirId);
    if (heir.id === actor.id) return;
    await setOwner(trx, actor, table, heir);
    await trx.insertInto("stored_table_editors").values({ table_id: id, user_id: actor.id }).execute();
  });
}

async function setOwner(trx: Db, actor: Actor, table: StoredTable, heir: Actor): Promise<void> {
  await trx.updateTable("stored_tables").set({ owner_id: heir.id }).where("id", "=", table.id).execute();
  await trx
    .deleteFrom("stored_table_editors")
    .where("table_id", "=", table.id)
    .where("user_id", "=", heir.id)
    .execute();
  await recordAudit(trx, { actor, action: "table.handed_over", detail: { ...auditedTable(table), to: heir.email } });
}

/** Archived ones too, so that an heir can restore them. */
export function ownedTables(db: Db, ownerId: string): Promise<StoredTable[]> {
  return db.selectFrom("stored_tables").selectAll().where("owner_id", "=", ownerId).execute();
}

/** Passes on all of a leaving member's tables, as even a private one may be what a shared App remembers by. */
export async function settleTables(trx: Db, actor: Actor, member: Actor, heir: Actor): Promise<Dependent[]> {
  await sql`
    with edited as (delete from stored_table_editors where user_id = ${member.id} returning user_id, table_id)
    insert into stored_table_former_editors (user_id, table_id)
    select * from edited union select owner_id, id from stored_tables where owner_id = ${member.id}
  `.execute(trx);
  const tables = await ownedTables(trx, member.id);
  for (const table of tables) await setOwner(trx, actor, table, heir);
  return tables.map(({ id, name, archived_at }) => ({
    ...{ kind: "table", name, table_id: id, fate: "passes" },
    ...(archived_at ? { note: "It is archived.", path: "/tables?archived=true" } : { path: `/tables/${id}` }),
  }));
}

/** Whether someone may read or write these tables, or might until they were removed. */
export async function hadTableRights(db: Db, id: string, uses: { id: string; writes: boolean }[]): Promise<boolean> {
  if (uses.length === 0) return true;
  const tables = await readableTables(db, { id });
  const former = await db
    .selectFrom("stored_table_former_editors")
    .select("table_id")
    .where("user_id", "=", id)
    .execute();
  return uses.every(
    (use) =>
      former.some(({ table_id }) => table_id === use.id) ||
      tables.some((table) => table.id === use.id && (!use.writes || rightsOver(table, { id }).write)),
  );
}

export const tableUsesSchema = z.object({
  apps: z.array(z.object({ id: z.string(), name: z.string() })),
  other_apps: z.int().describe("How many more there are, which you cannot see"),
});

export type TableUses = z.output<typeof tableUsesSchema>;

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** The Apps whose current or live versions name a table. */
    appsUsingTable?(db: Db, actor: Actor, tableId: string): Promise<TableUses>;
  }
}

export async function appsUsing({ db, features }: Services, actor: Actor, tableId: string): Promise<TableUses> {
  const uses = await Promise.all(features.map((feature) => feature.appsUsingTable?.(db, actor, tableId)));
  return uses.find((found) => found !== undefined) ?? { apps: [], other_apps: 0 };
}

/** Archiving twice does not restart the clock. */
export async function archiveTable(db: Db, actor: Actor, id: string): Promise<void> {
  const table = await requireTable(db, actor, id, "own");
  if (!table.archived_at) await holdingTable(db, table, "alone", (trx) => setArchived(trx, actor, table, new Date()));
}

export function restoreTable(db: Db, actor: Actor, id: string): Promise<void> {
  return asOwner(db, actor, id, async (trx, table) => {
    if (table.archived_at) await setArchived(trx, actor, table, null);
  });
}

async function setArchived(trx: Db, actor: Actor, table: StoredTable, archived_at: Date | null): Promise<void> {
  await trx.updateTable("stored_tables").set({ archived_at }).where("id", "=", table.id).execute();
  await recordAudit(trx, {
    actor,
    action: archived_at ? "table.archived" : "table.restored",
    detail: auditedTable(table),
  });
}

const DAYS_KEPT = 30;

export async function pruneArchivedTables(db: Db): Promise<void> {
  const isExpired = sql<boolean>`archived_at < now() - make_interval(days => ${DAYS_KEPT})`;
  await sweep(await db.selectFrom("stored_tables").select("id").where(isExpired).execute(), ({ id }) =>
    db.transaction().execute(async (trx) => {
      // Its owner may have restored it meanwhile.
      const gone = await trx
        .deleteFrom("stored_tables")
        .where("id", "=", id)
        .where(isExpired)
        .returning("id")
        .execute();
      if (gone.length > 0) await trx.deleteFrom("stored_rows").where("table_id", "=", id).execute();
    }),
  );
}
