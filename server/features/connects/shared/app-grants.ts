import { type Selectable, sql } from "kysely";
import type { PermissionView } from "../../../../shared/connects/integration.ts";
import { impersonal } from "../../../../shared/connects/shared-connect.ts";
import type { Database, Db } from "../../../platform/db/index.ts";

/** With the name of its shared connect. */
export type GrantRow = Selectable<Database["shared_grants"]> & { name: string };

interface GrantFilter {
  id?: string;
  app_id?: string | string[];
  provider_id?: string;
  connect_id?: string;
}

export function loadGrants(db: Db, { id, app_id, provider_id, connect_id }: GrantFilter): Promise<GrantRow[]> {
  return db
    .selectFrom("shared_grants")
    .selectAll()
    .select(sql<string>`coalesce(revoked_name, (select name from shared_connects where id = connect_id))`.as("name"))
    .where((eb) => eb.and({ id, provider_id, connect_id }))
    .$if(app_id !== undefined, (query) => query.where(sql<boolean>`app_id = any(${[app_id].flat()})`))
    .orderBy("granted_at")
    .execute();
}

export const ASK_AGAIN = "An editor can ask an admin for a new grant, in the App's settings.";

export function describeUngranted(provider: string): string {
  return `What belongs to the App has nobody's own connects, and needs a shared connect for ${provider}. An editor can ask an admin for one, in the App's settings.`;
}

export function describeRevoked(name: string): string {
  return `The shared connect “${name}” is no longer granted to this App. ${ASK_AGAIN}`;
}

export function describeUnwatched(name: string, { label }: PermissionView): string {
  return `The grant of the shared connect “${name}” does not give this App's triggers the permission “${impersonal(label)}”. ${ASK_AGAIN}`;
}
