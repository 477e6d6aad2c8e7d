import { hash, randomBytes } from "node:crypto";
import { type Expression, type ExpressionBuilder, type SqlBool, sql } from "kysely";
import { z } from "zod";
import { type Database, type Db, inTransaction, newId } from "../../platform/db/index.ts";
import { type Actor, Refusal, timestampSchema } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { emailSchema, emailTaken, findUser, roleSchema } from "./users.ts";

const DAYS = "Choose from 1 to 90 days.";
const USES = "Choose from 1 to 1,000 people.";

export const invitationSchema = z
  .strictObject({
    role: roleSchema.default("member"),
    email: emailSchema.optional().describe("The only address that may use it"),
    uses: z.int(USES).min(1, USES).max(1000, USES).default(1),
    days: z.int(DAYS).min(1, DAYS).max(90, DAYS).default(7),
  })
  .refine(({ email, uses }) => !email || uses === 1, { path: ["uses"], error: "A link for one address works once." });

export const openInvitationSchema = z.object({
  id: z.string(),
  role: roleSchema,
  email: z.string().nullable(),
  uses_left: z.int(),
  expires_at: timestampSchema,
  inviter_name: z.string(),
});
export type Invitation = z.input<typeof openInvitationSchema>;

/** Only its hash is kept, so this is the one time that the link can be read. */
export async function createInvitation(
  db: Db,
  actor: Actor,
  { role, email, uses, days }: z.output<typeof invitationSchema>,
  origin: string,
): Promise<{ id: string; link: string; expires_at: Date }> {
  if (email && (await findUser(db, { email }))) throw emailTaken(email);
  const token = randomBytes(24).toString("base64url");
  const row = { id: newId("inv"), hash: hash("sha256", token), role, email, uses_left: uses, inviter_id: actor.id };
  return inTransaction(db, async (trx) => {
    const made = await trx
      .insertInto("invitations")
      .values({ ...row, token_id: actor.token?.id, expires_at: sql`now() + make_interval(days => ${days})` })
      .returning(["id", "expires_at"])
      .executeTakeFirstOrThrow();
    await recordAudit(trx, { actor, action: "team.invited", detail: { email, role, uses, days } });
    return { ...made, link: `${origin}/join?token=${token}` };
  });
}

export function isOpen(eb: ExpressionBuilder<Database, "invitations">): Expression<SqlBool> {
  return eb("uses_left", ">", 0).and("expires_at", ">", sql<Date>`now()`);
}

/** The newest first. */
export function openInvitations(db: Db, match?: { token: string } | { email: string }): Promise<Invitation[]> {
  let query = db
    .selectFrom("invitations")
    .where(isOpen)
    .innerJoin("users", "users.id", "inviter_id")
    .select(["invitations.id", "invitations.role", "invitations.email", "uses_left", "expires_at"])
    .select("users.name as inviter_name");
  if (match && "token" in match) query = query.where("hash", "=", hash("sha256", match.token));
  else if (match) query = query.where("invitations.email", "=", match.email);
  return query.orderBy("invitations.created_at", "desc").execute();
}

export async function requireInvitation(db: Db, token: string): Promise<Invitation> {
  const [invitation] = await openInvitations(db, { token });
  if (!invitation) throw spentInvitation();
  return invitation;
}

export function spentInvitation(): Refusal {
  return new Refusal(
    "not_found",
    "This invitation is used up, has expired or was revoked. Ask an admin for a new one.",
  );
}

export async function revokeInvitation(db: Db, actor: Actor, id: string): Promise<void> {
  if ((await revokeInvitations(db, actor, { id })) === 0) {
    throw new Refusal("not_found", "There is no such open invitation.");
  }
}

/** Revokes the open ones that match in any way, and counts them. */
export function revokeInvitations(
  db: Db,
  actor: Actor,
  match: { id?: string; inviter_id: string; email?: string } | { id: string } | { token_id: string },
): Promise<number> {
  return inTransaction(db, async (trx) => {
    const revoked = await trx
      .deleteFrom("invitations")
      .where(isOpen)
      .where((eb) => eb.or(match))
      .returning(["email", "role"])
      .execute();
    for (const detail of revoked) await recordAudit(trx, { actor, action: "team.invitation_revoked", detail });
    return revoked.length;
  });
}
