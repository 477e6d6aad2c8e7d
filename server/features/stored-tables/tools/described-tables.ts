import type { TableDescription } from "../../../../shared/app/capabilities.ts";
import type { Db } from "../../../platform/db/index.ts";
import { readableTables, rightsOver, type TableUser } from "../access.ts";

/** The tables that someone can build on, as validation takes them. */
export async function describeTables(db: Db, user: TableUser): Promise<TableDescription[]> {
  return (await readableTables(db, user)).map((table) => {
    const { id, name, columns, key, visibility, team_writes, visitors } = table;
    return { id, name, columns, key, visibility, team_writes, visitors, can: { write: rightsOver(table, user).write } };
  });
}
