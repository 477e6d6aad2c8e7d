import type { ColumnType, Expression, Generated } from "kysely";
import type { AuditAction, AuditChanges, AuditDetail } from "../../../shared/team/audit.ts";
import { type Db, inTransaction, storableJson, view } from "../../platform/db/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** Never changed. */
    audit_log: {
      id: Generated<number>;
      at: Generated<Date>;
      actor_id: string | null;
      /** Both as they were at the time. A service account has no address. */
      actor_name: string | null;
      actor_email: string | null;
      action: AuditAction;
      app_id: string | null;
      /** Null for an App that was private at the time. */
      app_name: string | null;
      detail: ColumnType<AuditDetail, string, never>;
      changes: ColumnType<AuditChanges, string, never>;
    };
  }
}

// biome-ignore format: a list of names
export const auditView = view("audit_log", [
  "id", "at", "actor_id", "actor_name", "actor_email", "action", "app_id", "app_name", "detail", "changes",
]);

export interface AuditedApp {
  id: string;
  /** Read when the entry is written. */
  name: Expression<string | null>;
}

interface AuditEvent {
  /** Null for the command line. */
  actor: { id: string; name: string; email: string } | null;
  action: AuditAction;
  /** From `auditedApp`. */
  app?: AuditedApp;
  detail?: AuditDetail;
  /** From `changesBetween`. */
  changes?: AuditChanges;
}

/** Call it in the action's own transaction, so that there is never one without the other. */
export async function recordAudit(
  db: Db,
  { actor, action, app, detail = {}, changes = {} }: AuditEvent,
): Promise<void> {
  await db
    .insertInto("audit_log")
    .values({
      actor_id: actor?.id,
      actor_name: actor?.name,
      actor_email: actor?.email === actor?.id ? null : actor?.email,
      action,
      app_id: app?.id,
      app_name: app?.name,
      detail: storableJson(detail),
      changes: storableJson(changes),
    })
    .execute();
}

/** Does `work` and records it, in one transaction. */
export function audited<T>(db: Db, event: AuditEvent, work: (trx: Db) => Promise<T>): Promise<T> {
  return inTransaction(db, async (trx) => {
    const result = await work(trx);
    await recordAudit(trx, event);
    return result;
  });
}
