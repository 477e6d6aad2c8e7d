import { type ColumnType, type Expression, type Generated, sql } from "kysely";
import { type AuditAction, type AuditChanges, type AuditDetail, changesBetween } from "../../../shared/team/audit.ts";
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

interface AuditedChange extends AuditEvent {
  /** Reads the settings that the work may change. It is called before and after, and the entry has what differs. */
  settings?(trx: Db): Promise<AuditDetail | undefined>;
}

/** Does `work` and records it, in one transaction. */
export function audited<T>(db: Db, { settings, ...event }: AuditedChange, work: (trx: Db) => Promise<T>): Promise<T> {
  return inTransaction(db, async (trx) => {
    // One after the other, or two changes would both seem to start from the same settings.
    if (settings) await sql`select pg_advisory_xact_lock(hashtext('audit'), hashtext(${event.action}))`.execute(trx);
    const before = await settings?.(trx);
    const result = await work(trx);
    const gone = Object.fromEntries(Object.keys(before ?? {}).map((key) => [key, null]));
    await recordAudit(
      trx,
      settings ? { ...event, changes: changesBetween(before, { ...gone, ...(await settings(trx)) }) } : event,
    );
    return result;
  });
}
