import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import type { TableUses } from "../stored-tables/index.ts";
import { visibleApps } from "./access.ts";
import { appIdsMentioning } from "./versions/load-definition.ts";

/** Those that the actor cannot see are only counted. */
export async function appsUsingTable(db: Db, actor: Actor, tableId: string): Promise<TableUses> {
  const ids = await appIdsMentioning(db, tableId);
  const seen = await visibleApps(db, actor)
    .where("apps.id", "=", sql<string>`any(${ids})`)
    .orderBy("apps.name")
    .execute();
  return { apps: seen.map(({ id, name }) => ({ id, name })), other_apps: ids.length - seen.length };
}
