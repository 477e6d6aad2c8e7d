import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { peopleNamedIn } from "../../../shared/app/named-people.ts";
import { tablesOfApp } from "../../../shared/app/reach.ts";
import { namesVariables } from "../../../shared/app/variable-reads.ts";
import { loadDirectory } from "../groups/index.ts";
import { describeTables } from "../stored-tables/index.ts";
import { readVariables } from "../variables/index.ts";
import type { Caller } from "./access.ts";

/** The caller's capabilities with the App's stored tables, people and variables as they are now. An App that names none costs no query. */
export async function capabilitiesFor(
  { db, actor, capabilities }: Caller,
  definition: AppDefinition,
): Promise<Capabilities> {
  return {
    ...capabilities,
    ...(tablesOfApp(definition).length > 0 && { tables: await describeTables(db, actor) }),
    ...(peopleNamedIn(definition).length > 0 && { directory: await loadDirectory(db) }),
    ...(namesVariables(definition) && { variables: await readVariables(db) }),
  };
}
