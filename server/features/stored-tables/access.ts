import { type Selectable, type SelectQueryBuilder, sql } from "kysely";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { allHoldersIn, isAppAccount, usersView } from "../accounts/index.ts";

/** To `write` is to change rows, to `manage` is to change the name and the columns, and the owner shares and deletes. */
export type TableRight = "read" | "write" | "manage" | "own";

export type StoredTable = Selectable<Database["stored_tables"]>;

/** A table, as one person finds it. */
export type FoundTable = StoredTable & { owner_name: string; is_editor: boolean };

/** A member, or a run in their name. `isVisitor` says that a public link started the run. */
export interface TableUser {
  id: string;
  isVisitor?: boolean;
}

/** Someone's own tables, and, unless archived, the team's and those that they edit. An App edits those that all its editors do. */
export function visibleTables(
  db: Db,
  user: TableUser,
): SelectQueryBuilder<Database, "stored_tables" | "users", FoundTable> {
  const isEditor = isAppAccount(user.id)
    ? allHoldersIn(
        user.id,
        sql`select stored_tables.owner_id union all select user_id from stored_table_editors where table_id = stored_tables.id`,
      )
    : sql<boolean>`stored_tables.id in (select table_id from stored_table_editors where user_id = ${user.id})`;
  return db
    .selectFrom("stored_tables")
    .innerJoin(usersView, "users.id", "stored_tables.owner_id")
    .selectAll("stored_tables")
    .select(["users.name as owner_name", sql<boolean>`(${isEditor})`.as("is_editor")])
    .where((eb) => {
      const isShared = eb("visibility", "=", "team").or(isEditor);
      return eb.or([eb("owner_id", "=", user.id), eb.and([isShared, eb("archived_at", "is", null)])]);
    });
}

/** By name. */
export function readableTables(db: Db, user: TableUser): Promise<FoundTable[]> {
  return visibleTables(db, user)
    .where("archived_at", "is", null)
    .orderBy(sql`stored_tables.name collate as_people_read`)
    .execute();
}

/** What someone who can see a table may do with it. An admin has no rights over other people's tables. */
export function rightsOver(table: FoundTable, user: TableUser): Record<Exclude<TableRight, "read">, boolean> {
  const own = table.owner_id === user.id;
  const isLive = table.archived_at === null;
  const manage = isLive && (own || table.is_editor);
  return { write: manage || (isLive && table.visibility === "team" && table.team_writes), manage, own };
}

export function noSuchTable(): Refusal {
  return new Refusal("not_found", "There is no such table, or it is not shared with you.");
}

export function tableArchived({ name }: StoredTable): Refusal {
  return new Refusal("not_found", `The table ${name} is archived. Restore it from Archived in Tables.`);
}

/** The one place that decides who may do what with a table. One that the user cannot see does not exist. */
export async function requireTable(db: Db, user: TableUser, id: string, right: TableRight): Promise<FoundTable> {
  const table = await visibleTables(db, user).where("stored_tables.id", "=", storableText(id)).executeTakeFirst();
  if (!table) throw noSuchTable();
  if (table.archived_at && right !== "own") throw tableArchived(table);
  const { name, owner_name, visitors } = table;
  if (user.isVisitor && !(right === "read" ? visitors !== "none" : right === "write" && visitors === "write")) {
    const may = right === "read" ? "read" : "change";
    throw new Refusal(
      "forbidden",
      `Runs from a public link may not ${may} the table ${name}. Its owner can allow that under Share, on the table’s page.`,
    );
  }
  if (right === "read" || rightsOver(table, user)[right]) return table;
  const reasons = {
    write: `You may not change the rows of ${name}. Ask ${owner_name} to allow that under Share, on the table’s page.`,
    manage: `You may not change the columns or the name of ${name}. Ask ${owner_name} to make you an editor.`,
    own: `Only ${owner_name}, who owns ${name}, can do this.`,
  };
  throw new Refusal("forbidden", reasons[right]);
}
