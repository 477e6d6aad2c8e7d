import type { AppDefinition } from "../../shared/app/definition.ts";
import { loadDefinition, openStored } from "../features/apps/index.ts";
import type { Db } from "../platform/db/index.ts";
import type { RunRow } from "./tables.ts";

/** The definition that a run began with, whatever has been saved since. */
export async function runDefinition(db: Db, { id, app_id, app_version }: RunRow): Promise<AppDefinition> {
  if (app_version !== null) return loadDefinition(db, app_id, app_version);
  const snapshot = await db
    .selectFrom("run_snapshots")
    .select("definition")
    .where("run_id", "=", id)
    .executeTakeFirstOrThrow();
  return openStored(snapshot.definition);
}
