import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { tablesOfApp } from "../../../shared/app/reach.ts";
import { describeTables } from "../stored-tables/index.ts";
import type { Caller } from "./access.ts";

/** The caller's capabilities with the App's stored tables as they are now. An App that names none costs no query. */
export async function withTables(
  { db, actor, capabilities }: Caller,
  definition: AppDefinition,
): Promise<Capabilities> {
  if (tablesOfApp(definition).length === 0) return capabilities;
  return { ...capabilities, tables: await describeTables(db, actor) };
}
