import { type Selectable, sql } from "kysely";
import { impersonal } from "../../../../shared/connects/impersonal.ts";
import type { PermissionView } from "../../../../shared/connects/integration.ts";
import { ALERTS_PROVIDER, type GrantFacts, type Purposes } from "../../../../shared/connects/shared-connect.ts";
import type { Database, Db } from "../../../platform/db/index.ts";
import { invalidAt } from "../../../platform/rpc/index.ts";
import type { Integration } from "../../../tools/index.ts";
import { personOf } from "../consent/app-tree.ts";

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

export type AppAndProvider = Pick<GrantRow, "app_id" | "provider_id">;

/** Of what an App's editors are told about its grant. */
export function grantTopic({ app_id, provider_id }: AppAndProvider): string {
  return `grant:${app_id}:${provider_id}`;
}

export function grantPath(appId: string): string {
  return `/apps/${appId}/settings#shared-connects`;
}

export async function factsOfGrant(db: Db, grant: GrantRow): Promise<GrantFacts> {
  const { for_runs, for_alerts, watches, reach, granted_by, granted_at } = grant;
  const { name } = await personOf(db, granted_by);
  return { for_runs, for_alerts, watches, reach, granted_by: name, granted_at: granted_at.toISOString() };
}

/** Refuses purposes that the provider cannot serve. */
export function checkPurposes(
  { id, name, permissions }: Pick<Integration, "id" | "name" | "permissions">,
  purposes: Purposes,
): Purposes {
  const { for_runs, for_alerts, watches } = purposes;
  if (!for_runs && !for_alerts)
    throw invalidAt("for_runs", "Choose what it is for: the App's runs, its alerts, or both.");
  if (for_alerts && id !== ALERTS_PROVIDER) throw invalidAt("for_alerts", `Alerts go to Slack, and not to ${name}.`);
  if (!for_runs && watches.length > 0)
    throw invalidAt("watches", "What a trigger reads goes to a run, so this takes `for_runs`.");
  const reading = permissions.filter(({ effect }) => effect === "read").map((permission) => permission.id);
  if (watches.some((each) => !reading.includes(each)))
    throw invalidAt("watches", `A trigger only reads. For ${name}, that is: ${reading.join(", ")}.`);
  return { for_runs, for_alerts, watches: reading.filter((each) => watches.includes(each)) };
}
