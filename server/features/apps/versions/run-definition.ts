import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { definitionSnapshot, type RunRow } from "../../../kernel/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import { loadDefinition, openStored } from "./load-definition.ts";

/** The definition that a run began with, whatever has been saved since. */
export async function runDefinition(db: Db, { id, app_id, app_version }: RunRow): Promise<AppDefinition> {
  if (app_version !== null) return loadDefinition(db, app_id, app_version);
  return openStored(await definitionSnapshot(db, id));
}
