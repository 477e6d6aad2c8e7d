import type { ColumnType, Expression, Generated } from "kysely";
import type { AuditAction, AuditDetail } from "../../../shared/team/audit.ts";
import { type Db, inTransaction, storableJson, view } from "../../platform/db/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** Never changed. */
    audit_log: {
      id: Generated<number>;
      at: Generated<Date>;
      actor_id: string | null;
      action: AuditAction;
      app_id: string | null;
      /** Null for an App that was private at the time. */
      app_name: string | null;
      detail: ColumnType<AuditDetail, string, never>;
    };
  }
}

export const auditView = view("audit_log", ["id", "at", "actor_id", "action", "app_id", "app_name", "detail"]);

export interface AuditedApp {
  id: string;
  /** Read when the entry is written. */
  name: Expression<string | null>;
}

interface AuditEvent {
  /** Null for the command line. */
  actor: { id: string } | null;
  action: AuditAction;
  /** From `auditedApp`. */
  app?: AuditedApp;
  detail?: AuditDetail;
}

/** Call it in the action's own transaction, so that there is never one without the other. */
export async function recordAudit(db: Db, { actor, action, app, detail = {} }: AuditEvent): Promise<void> {
  await db
    .insertInto("audit_log")
    .values({ actor_id: actor?.id, action, app_id: app?.id, app_name: app?.name, detail: storableJson(detail) })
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
