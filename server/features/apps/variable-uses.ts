import { sql } from "kysely";
import { variablesOfApp } from "../../../shared/app/variable-reads.ts";
import { VARS } from "../../../shared/variables.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import type { VariableUse } from "../variables/index.ts";
import { visibleApps } from "./access.ts";
import { openStored } from "./versions/load-definition.ts";

/** By each App's latest version and its live one. */
export async function variablesInVersions(db: Db): Promise<VariableUse[]> {
  const rows = await db
    .selectFrom("apps")
    .innerJoin("app_versions", "app_id", "apps.id")
    .select(["app_id", "definition"])
    .where(sql<boolean>`version in (current_version, live_version) and strpos(definition::text, ${VARS}) > 0`)
    .execute();
  return rows.map(({ app_id, definition }) => ({
    app_id,
    part: "stages",
    names: variablesOfApp(openStored(definition)).names,
  }));
}

export function appNames(db: Db, actor: Actor, ids: string[]): Promise<{ id: string; name: string | null }[]> {
  return db
    .selectFrom("apps as app")
    .leftJoin(visibleApps(db, actor).as("seen"), "seen.id", "app.id")
    .select(["app.id", "seen.name"])
    .where("app.id", "=", sql<string>`any(${ids})`)
    .where("app.archived_at", "is", null)
    .orderBy("seen.name")
    .execute();
}
