import { type AppDefinition, FORMAT_VERSION } from "../../../../shared/app/definition.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import type { Db } from "../../../platform/db/index.ts";
import { orRefuse, Refusal } from "../../../platform/rpc/index.ts";

/** The largest value of the `version` column. */
const LAST_POSSIBLE_VERSION = 2 ** 31 - 1;

/** Checks no rights: call `requireApp` first. */
export async function loadDefinition(db: Db, appId: string, version: number): Promise<AppDefinition> {
  const row = await db
    .selectFrom("app_versions")
    .select("definition")
    .where("app_id", "=", appId)
    .where("version", "=", Math.max(0, Math.min(version, LAST_POSSIBLE_VERSION)))
    .executeTakeFirst();
  if (!row) throw new Refusal("not_found", `This App has no version ${version}.`);
  return openStored(row.definition);
}

/** A stored definition in today's format was read before it was stored. Any other is upgraded or refused. */
export function openStored(stored: AppDefinition): AppDefinition {
  if (stored.format_version === FORMAT_VERSION) return stored;
  return orRefuse(readDefinition(stored), "This App was stored in a format that cannot be read.");
}
