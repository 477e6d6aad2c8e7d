import type { AuditAction, AuditDetail } from "../../../shared/team/audit.ts";
import { type Db, inTransaction, storableJson } from "../../platform/db/index.ts";

interface AuditEvent {
  /** Null for the command line. */
  actor: { id: string } | null;
  action: AuditAction;
  app_id?: string;
  detail?: AuditDetail;
}

/** Call it in the action's own transaction, so that there is never one without the other. */
export async function recordAudit(db: Db, { actor, action, app_id, detail = {} }: AuditEvent): Promise<void> {
  const app_name =
    app_id && db.selectFrom("apps").select("name").where("id", "=", app_id).where("visibility", "<>", "private");
  await db
    .insertInto("audit_log")
    .values({ actor_id: actor?.id, action, app_id, app_name, detail: storableJson(detail) })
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
