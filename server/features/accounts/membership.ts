import { sql } from "kysely";
import { recheckStandIns } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { announceSignOut } from "./identify.ts";
import { revokeInvitations } from "./invitations.ts";
import { ACTOR_COLUMNS, noSuchMember } from "./users.ts";

export function setRole(db: Db, actor: Actor, id: string, role: Actor["role"]): Promise<Actor> {
  return db.transaction().execute(async (trx) => {
    const { member, isLastAdmin } = await lockMembership(trx, id);
    if (member.role === role) return member;
    if (isLastAdmin) throw lastAdmin(member);
    await trx.updateTable("users").set({ role }).where("id", "=", id).execute();
    await recheckStandIns(trx);
    await recordAudit(trx, {
      actor,
      action: "team.role_changed",
      detail: { email: member.email, role },
      changes: { role: { from: member.role, to: role } },
    });
    // Otherwise a former admin could let themselves back in as one.
    if (role === "member") await revokeInvitations(trx, actor, { inviter_id: id });
    return { ...member, role };
  });
}

/** The member who is to be removed. Whoever would make something of theirs waits until `trx` ends. */
export async function holdLeaver(trx: Db, id: string): Promise<Actor> {
  const { member, isLastAdmin } = await lockMembership(trx, id);
  if (isLastAdmin) throw lastAdmin(member);
  return member;
}

/** Ends every way in that the member has. The invitation that they came by stays open for others. */
export async function closeAccount(trx: Db, actor: Actor, { id, email }: Actor): Promise<void> {
  await trx
    .updateTable("users")
    .set({ removed_at: sql`now()`, removed_email: email, email: id })
    .where("id", "=", id)
    .execute();
  await revokeInvitations(trx, actor, { inviter_id: id, email });
  for (const table of ["sessions", "credentials", "api_tokens"] as const) {
    await trx.deleteFrom(table).where("user_id", "=", id).execute();
  }
  await trx.deleteFrom("verifications").where("value", "=", id).execute();
  await announceSignOut(trx, id);
}

/** Locks every admin's row too, so that two admins cannot each take the other's role at once. */
async function lockMembership(trx: Db, id: string): Promise<{ member: Actor; isLastAdmin: boolean }> {
  const locked = await trx
    .selectFrom("users")
    .select(ACTOR_COLUMNS)
    .where("removed_at", "is", null)
    .where("is_service", "=", false)
    .where((eb) => eb.or({ id, role: "admin" }))
    .orderBy("id")
    .forNoKeyUpdate()
    .execute();
  const member = locked.find((user) => user.id === id);
  if (!member) throw noSuchMember();
  return { member, isLastAdmin: locked.length === 1 && member.role === "admin" };
}

function lastAdmin({ name }: Actor): Refusal {
  return new Refusal("conflict", `${name} is the only admin. Make someone else an admin first.`);
}
