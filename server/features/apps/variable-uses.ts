import { sql } from "kysely";
import { variablesInChecks, variablesOfApp } from "../../../shared/app/variable-reads.ts";
import { appsRunBy } from "../../../shared/kinds/registry.ts";
import { VARS } from "../../../shared/variables.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import type { VariableUse } from "../variables/index.ts";
import { visibleApps } from "./access.ts";
import { loadDefinition } from "./versions/load-definition.ts";

/** By each App's latest version and its live one. */
export async function variablesInApps(db: Db): Promise<VariableUse[]> {
  const mayName = `${VARS}|"app_version"`;
  const inUse = await db
    .selectFrom("apps")
    .innerJoin("app_versions", "app_id", "apps.id")
    .select(["app_id", "version"])
    .where("archived_at", "is", null)
    .where(sql<boolean>`version in (current_version, live_version) and definition::text ~ ${mayName}`)
    .execute();
  return variablesInVersions(db, inUse);
}

/** In these versions, and in the older ones that their stages pin. */
export async function variablesInVersions(
  db: Db,
  given: { app_id: string; version: number }[],
): Promise<VariableUse[]> {
  const versions = new Map(given.map((each) => [`${each.app_id} ${each.version}`, each]));
  const uses: VariableUse[] = [];
  // The loop also visits what it adds.
  for (const { app_id, version } of versions.values()) {
    const definition = await loadDefinition(db, app_id, version).catch((error: unknown) => {
      // A stage may pin an App that has been deleted since.
      if (!(error instanceof Refusal)) throw error;
    });
    if (!definition) continue;
    uses.push({ app_id, part: "stages", names: variablesOfApp(definition).names });
    uses.push({ app_id, part: "checks", names: variablesInChecks(definition) });
    for (const { app_id: id, app_version } of definition.stages.flatMap(appsRunBy))
      if (app_version) versions.set(`${id} ${app_version}`, { app_id: id, version: app_version });
  }
  return uses;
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
