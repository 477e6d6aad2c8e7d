import { sql } from "kysely";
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

/** Ends every way in that the member has. `settle` deals with what they leave behind, in the same transaction. */
export function closeAccount<T>(
  db: Db,
  actor: Actor,
  id: string,
  settle: (trx: Db, member: Actor) => Promise<T>,
): Promise<T> {
  return db.transaction().execute(async (trx) => {
    const { member, isLastAdmin } = await lockMembership(trx, id);
    if (isLastAdmin) throw lastAdmin(member);
    const settled = await settle(trx, member);
    // Last, since a new address locks out the rows that refer to this one, whose writers may hold what `settle` needs.
    const { invitation_id } = await trx
      .updateTable("users")
      .set({ removed_at: sql`now()`, removed_email: member.email, email: id })
      .where("id", "=", id)
      .returning("invitation_id")
      .executeTakeFirstOrThrow();
    await revokeInvitations(trx, actor, { inviter_id: id, email: member.email, id: invitation_id ?? undefined });
    for (const table of ["sessions", "credentials", "api_tokens"] as const) {
      await trx.deleteFrom(table).where("user_id", "=", id).execute();
    }
    await trx.deleteFrom("verifications").where("value", "=", id).execute();
    await announceSignOut(trx, id);
    return settled;
  });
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
