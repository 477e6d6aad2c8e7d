import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import { ConnectFault, type Integration, type Permission, permissionsWithin } from "../../tools/index.ts";
import { auditedApp } from "../apps/index.ts";
import { auditView, recordAudit } from "../audit/index.ts";
import { personOf } from "./consent/app-tree.ts";
import { Credential, type Vault } from "./credential.ts";

export interface Use {
  integration: Integration;
  permission: Permission;
  /** A tool's name, or what else it is used for. */
  tool: string;
  principal: { userId: string | null; appId: string | null; runId: string | null };
  /** It comes round every few minutes, and is recorded once a day. */
  isRoutine?: boolean;
}

/** The one way to a person's tokens: it checks, and records the use. Throws a `ConnectFault`. */
export async function credentialFor(vault: Vault, use: Use): Promise<Credential> {
  const { integration, permission, tool, principal, isRoutine } = use;
  const { name } = integration;
  const { userId } = principal;
  if (userId === null) throw new ConnectFault(`A run from a public link cannot use ${name}.`);
  const connect = await vault.db
    .selectFrom("connects")
    .select(["scopes", "lapsed"])
    .where((eb) => eb.and({ user_id: userId, provider_id: integration.id }))
    .executeTakeFirst();
  if (!connect || connect.lapsed) {
    throw new ConnectFault(`${name} is no longer connected. Authorize it again, then retry.`, { unauthorized: true });
  }
  if (!permissionsWithin(integration, connect.scopes).includes(permission.id)) {
    throw new ConnectFault(`Your ${name} connect lacks the permission “${permission.label}”.`);
  }

  if (!isRoutine || !(await wasRecordedLately(vault.db, userId, use))) {
    await recordAudit(vault.db, {
      actor: await personOf(vault.db, userId),
      action: "connect.used",
      app: principal.appId ? auditedApp(principal.appId) : undefined,
      detail: { provider: integration.id, tool, run: isRoutine ? undefined : principal.runId },
    });
  }
  return new Credential(vault, integration, userId);
}

/** It asks for the latest such entry, so the search stops there and does not read the person's whole past. */
async function wasRecordedLately(db: Db, userId: string, { integration, tool, principal }: Use): Promise<boolean> {
  const latest = await db
    .selectFrom(auditView)
    .select(sql<boolean>`at > now() - interval '1 day'`.as("is_recent"))
    .where("actor_id", "=", userId)
    .where("action", "=", "connect.used")
    .where("app_id", "is not distinct from", principal.appId)
    .where(sql<boolean>`detail->>'provider' = ${integration.id} and detail->>'tool' = ${tool}`)
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  return latest?.is_recent ?? false;
}
