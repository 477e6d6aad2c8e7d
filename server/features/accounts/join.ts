import { hashPassword } from "better-auth/crypto";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { type Invitation, isOpen, requireInvitation, spentInvitation } from "./invitations.ts";
import { addPassword, addUser, type NewUser } from "./users.ts";

interface Newcomer {
  token: string;
  name: string;
  email: string;
  password: string;
}

export async function joinWithPassword(db: Db, { token, name, email, password }: Newcomer): Promise<Actor> {
  const invitation = await requireInvitation(db, token);
  if (invitation.email && invitation.email !== email) {
    const message = `This invitation is for ${invitation.email}.`;
    throw new Refusal("invalid", message, [{ path: "email", message }]);
  }
  const passwordHash = await hashPassword(password);
  return db.transaction().execute(async (trx) => {
    const user = await spendInvitation(trx, invitation, { name, email, email_unconfirmed: !invitation.email });
    if (!user) throw spentInvitation();
    await addPassword(trx, user.id, passwordHash);
    return user;
  });
}

/** Makes the account, unless others have used the invitation up meanwhile. */
export async function spendInvitation(
  trx: Db,
  { id, role, inviter_name }: Invitation,
  newcomer: Omit<NewUser, "role">,
): Promise<Actor | undefined> {
  const { numUpdatedRows } = await trx
    .updateTable("invitations")
    .set((eb) => ({ uses_left: eb("uses_left", "-", 1) }))
    .where("id", "=", id)
    .where(isOpen)
    .executeTakeFirstOrThrow();
  if (!numUpdatedRows) return undefined;
  const actor = await addUser(trx, { ...newcomer, role, invitation_id: id });
  await recordAudit(trx, {
    actor,
    action: "team.joined",
    detail: { email: actor.email, role, invited_by: inviter_name },
  });
  return actor;
}
