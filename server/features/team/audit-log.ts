import { z } from "zod";
import { AUDIT_ACTIONS, isAuditAction } from "../../../shared/team/audit.ts";
import { AUDIT_AREAS } from "../../../shared/team/audit-areas.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, numberedPageInput, type Page, timestampSchema, toPage } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { visibleApps } from "../apps/index.ts";
import { auditView } from "../audit/index.ts";

const momentSchema = z.union(
  [z.iso.date(), z.iso.datetime({ offset: true })],
  "Give a date, like 2027-01-31, or a time with its zone.",
);

const actionSchema = z.enum(Object.keys(AUDIT_ACTIONS).filter(isAuditAction));

export const auditFilterSchema = z.object({
  area: z.enum(AUDIT_AREAS).optional(),
  action: actionSchema.optional(),
  actor_id: z.string().optional(),
  app_id: z.string().optional(),
  since: momentSchema.optional(),
  before: momentSchema.optional(),
  ...numberedPageInput,
});

export const auditEntrySchema = z.object({
  id: z.number(),
  at: timestampSchema,
  action: actionSchema,
  actor_id: z.string().nullable().describe("Null for the command line"),
  actor_name: z.string().nullable().describe("As it was at the time"),
  actor_email: z.string().nullable().describe("Null also for what an App did by itself"),
  app_id: z.string().nullable(),
  app_name: z.string().nullable().describe("Null for a private App that you cannot see"),
  detail: z.record(z.string(), z.unknown()),
  changes: z.record(z.string(), z.object({ from: z.unknown(), to: z.unknown() })).describe("By setting"),
});
type AuditEntry = z.input<typeof auditEntrySchema>;

/** The newest first. */
export async function readAuditLog(
  db: Db,
  reader: Actor,
  { area, action, actor_id, app_id, since, before, limit, cursor }: z.output<typeof auditFilterSchema>,
): Promise<Page<AuditEntry>> {
  let query = db
    .selectFrom(auditView)
    .leftJoin(visibleApps(db, reader).as("seen"), "seen.id", "app_id")
    .select(["audit_log.id", "at", "action", "actor_id", "actor_name", "actor_email", "app_id", "detail", "changes"])
    .select((eb) => eb.fn.coalesce("app_name", "seen.name").as("app_name"));
  if (area) query = query.where((eb) => eb.fn<boolean>("starts_with", ["action", eb.val(`${area}.`)]));
  if (action) query = query.where("action", "=", action);
  if (actor_id) query = query.where("actor_id", "=", actor_id);
  if (app_id) query = query.where("app_id", "=", app_id);
  if (since) query = query.where("at", ">=", new Date(since));
  if (before) query = query.where("at", "<", new Date(before));
  if (cursor) query = query.where("audit_log.id", "<", Number(cursor));
  const entries = await query
    .orderBy("audit_log.id", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(entries.map(withoutPrivateNames), limit, ({ id }) => String(id));
}

/** An App that goes unnamed would be given away by the names of its schedules and triggers. */
function withoutPrivateNames(entry: AuditEntry): AuditEntry {
  if (entry.app_name !== null || !/^sharing\.(schedule|trigger)_/.test(entry.action)) return entry;
  const { schedule: _, trigger: __, ...detail } = entry.detail;
  const { name, ...changes } = entry.changes;
  return { ...entry, detail: name?.from ? { ...detail, name: "changed" } : detail, changes };
}

/** Everyone whom the log can name, the removed too. */
export function auditedPeople(db: Db): Promise<{ id: string; name: string; email: string; removed_at: Date | null }[]> {
  return db
    .selectFrom(usersView)
    .select(["id", "name", "removed_at"])
    .select((eb) => eb.fn.coalesce("removed_email", "email").as("email"))
    .where("is_service", "=", false)
    .orderBy("name")
    .execute();
}
