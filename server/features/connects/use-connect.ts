import { sql } from "kysely";
import type { Principal } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { ConnectFault, type Integration, type Permission, permissionsWithin } from "../../tools/index.ts";
import { isAppAccount } from "../accounts/index.ts";
import { auditedApp } from "../apps/index.ts";
import { auditView, recordAudit } from "../audit/index.ts";
import { personOf } from "./consent/app-tree.ts";
import { grantsPermission } from "./consent/grants.ts";
import { Credential, describeSharedLapse, type Vault } from "./credential.ts";
import type { Holder } from "./lapse.ts";
import { describeRevoked, describeUngranted, describeUnwatched, loadGrants } from "./shared/app-grants.ts";

export interface Use {
  integration: Integration;
  permission: Permission;
  /** A tool's name, or what else it is used for. */
  tool: string;
  principal: Omit<Principal, "privateHosts">;
  /** Outside a run, the part of the App's grant that it goes by. An App's own account is there for its triggers. */
  purpose?: "triggers" | "alerts";
  /** It comes round every few minutes, and is recorded once a day. */
  isRoutine?: boolean;
}

/** The one way to anyone's tokens: it checks, and records the use. Throws a `ConnectFault`. */
export async function credentialFor(vault: Vault, use: Use): Promise<Credential> {
  const { integration, permission, tool, principal, isRoutine } = use;
  const { name } = integration;
  const { userId } = principal;
  if (userId === null) throw new ConnectFault(`A run from a public link cannot use ${name}.`);
  const holder = await holderFor(vault.db, userId, use);
  const { sharedName } = holder;
  const connect = await vault.db
    .selectFrom("connects")
    .select(["scopes", "lapsed"])
    .where((eb) => eb.and({ user_id: holder.id, provider_id: integration.id }))
    .executeTakeFirst();
  if (!connect || connect.lapsed) {
    const own = `${name} is no longer connected. Authorize it again, then retry.`;
    throw new ConnectFault(sharedName ? describeSharedLapse(sharedName) : own, { unauthorized: true });
  }
  if (!permissionsWithin(integration, connect.scopes).includes(permission.id)) {
    const whose = sharedName ? `The shared connect “${sharedName}”` : `Your ${name} connect`;
    throw new ConnectFault(`${whose} lacks the permission “${permission.label}”.`);
  }

  const shared = sharedName ? { shared_connect: sharedName, shared_connect_id: holder.id } : undefined;
  if (!isRoutine || !(await wasRecordedLately(vault.db, userId, use, shared?.shared_connect_id))) {
    await recordAudit(vault.db, {
      actor: await personOf(vault.db, userId),
      action: "connect.used",
      app: principal.appId ? auditedApp(principal.appId) : undefined,
      detail: { provider: integration.id, ...shared, tool, run: isRoutine ? undefined : principal.runId },
    });
  }
  return new Credential(vault, integration, holder);
}

/** The grant is read anew for each use, so revoking it stops a run that is under way. */
async function holderFor(db: Db, userId: string, use: Use): Promise<Holder> {
  const { integration, permission, principal } = use;
  const id = principal.sharedGrants?.[integration.id];
  const purpose = use.purpose ?? (isAppAccount(userId) && principal.runId === null ? "triggers" : "run");
  if (purpose === "run" && id === undefined && !isAppAccount(userId)) return { id: userId };
  const refuse = (message: string): ConnectFault => new ConnectFault(message, { unauthorized: true });
  const [grant] = await loadGrants(
    db,
    purpose === "run" ? { id: id ?? "" } : { app_id: principal.appId ?? "", provider_id: integration.id },
  );
  if (!grant && id)
    throw refuse(`The shared ${integration.name} connect that this run began with is no longer granted.`);
  if (!grant) throw refuse(describeUngranted(integration.name));
  if (grant.connect_id === null) throw refuse(describeRevoked(grant.name));
  if (purpose === "triggers" && !grant.watches.includes(permission.id))
    throw refuse(describeUnwatched(grant.name, permission));
  const isAllowed = {
    run: grantsPermission(grant.reach, integration.id, permission),
    triggers: true,
    alerts: grant.for_alerts,
  };
  if (!isAllowed[purpose]) throw refuse(`The shared connect “${grant.name}” is not granted to this App for that.`);
  return { id: grant.connect_id, sharedName: grant.name };
}

/** It asks for the latest such entry, so the search stops there and does not read the person's whole past. */
async function wasRecordedLately(db: Db, userId: string, use: Use, sharedId = ""): Promise<boolean> {
  const { integration, tool, principal } = use;
  const latest = await db
    .selectFrom(auditView)
    .select(
      sql<boolean>`at > now() - interval '1 day' and coalesce(detail->>'shared_connect_id', '') = ${sharedId}`.as(
        "is_recent",
      ),
    )
    .where("actor_id", "=", userId)
    .where("action", "=", "connect.used")
    .where("app_id", "is not distinct from", principal.appId)
    .where(sql<boolean>`detail->>'provider' = ${integration.id} and detail->>'tool' = ${tool}`)
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  return latest?.is_recent ?? false;
}
