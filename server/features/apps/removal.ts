import { type AuditAction, type AuditChanges, changesBetween } from "../../../shared/team/audit.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { auditedApp } from "./access.ts";

/** `actor` removes `member`, and `heir` takes over. `db` is the transaction, in which the Apps and tables are the heir's already. */
export interface Removal extends Services {
  actor: Actor;
  member: Actor;
  heir: Actor;
  /** The Apps that were the member's. */
  appIds: string[];
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** What of the feature's depends on the member, and what removing them does to it. Changes nothing, and checks no rights. */
    dependents?(removal: Removal): Promise<Dependent[]>;
    /** Hands over or ends what `dependents` lists. `trx` is the removal's `db`. */
    onMemberRemoved?(trx: Db, removal: Removal): Promise<unknown>;
  }
}

/** Of a schedule, a trigger or a webhook that goes to the heir. `reason` is why it cannot go on. */
export function fateOfAutomation(
  isOn: boolean,
  reason: string | undefined,
  note: string | undefined,
): Pick<Dependent, "fate" | "note"> {
  const notes = [!isOn && "It was paused already.", reason, note].filter(Boolean);
  return { fate: isOn && !reason ? "passes" : "paused", note: notes.join(" ") || undefined };
}

export function auditHandOver(
  { db, actor, member, heir }: Removal,
  action: AuditAction,
  { id, app_id }: { id: string; app_id: string },
  { pause, changes: more }: { pause: boolean; changes?: AuditChanges },
): Promise<void> {
  const changes = changesBetween(
    { belongs_to: member.email, enabled: true },
    { belongs_to: heir.email, enabled: !pause },
  );
  return recordAudit(db, { actor, action, app: auditedApp(app_id), detail: { id }, changes: { ...changes, ...more } });
}
