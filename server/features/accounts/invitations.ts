import { hash, randomBytes } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { type Expression, type ExpressionBuilder, type SqlBool, sql } from "kysely";
import { z } from "zod";
import { type Database, type Db, inTransaction, newId } from "../../platform/db/index.ts";
import {
  type Actor,
  adminRoute,
  invalidAt,
  publicProcedure,
  Refusal,
  router,
  timestampSchema,
} from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import {
  addPassword,
  addUser,
  emailSchema,
  emailTaken,
  findUser,
  type NewUser,
  nameSchema,
  passwordSchema,
  roleSchema,
} from "./users.ts";

const DAYS = "Choose from 1 to 90 days.";
const USES = "Choose from 1 to 1,000 people.";

const invitationSchema = z
  .strictObject({
    role: roleSchema.default("member"),
    email: emailSchema.optional().describe("The only address that may use it"),
    uses: z.int(USES).min(1, USES).max(1000, USES).default(1),
    days: z.int(DAYS).min(1, DAYS).max(90, DAYS).default(7),
  })
  .refine(({ email, uses }) => !email || uses === 1, { path: ["uses"], error: "A link for one address works once." });

const openInvitationSchema = z.object({
  id: z.string(),
  role: roleSchema,
  email: z.string().nullable(),
  uses_left: z.int(),
  expires_at: timestampSchema,
  inviter_name: z.string(),
});
type Invitation = z.input<typeof openInvitationSchema>;

/** Only its hash is kept, so this is the one time that the link can be read. */
async function createInvitation(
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

async function requireInvitation(db: Db, token: string): Promise<Invitation> {
  const [invitation] = await openInvitations(db, { token });
  if (!invitation) throw spentInvitation();
  return invitation;
}

function spentInvitation(): Refusal {
  return new Refusal(
    "not_found",
    "This invitation is used up, has expired or was revoked. Ask an admin for a new one.",
  );
}

async function revokeInvitation(db: Db, actor: Actor, id: string): Promise<void> {
  if ((await revokeInvitations(db, actor, { id })) === 0) {
    throw new Refusal("not_found", "There is no such open invitation.");
  }
}

/** Revokes the open ones that match in any way, and counts them. */
export function revokeInvitations(
  db: Db,
  actor: Actor,
  match: { inviter_id: string; email?: string } | { id: string } | { token_id: string },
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

interface Newcomer {
  token: string;
  name: string;
  email: string;
  password: string;
}

async function joinWithPassword(db: Db, { token, name, email, password }: Newcomer): Promise<Actor> {
  const invitation = await requireInvitation(db, token);
  if (invitation.email && invitation.email !== email) {
    throw invalidAt("email", `This invitation is for ${invitation.email}.`);
  }
  if (await wasRemovedSince(db, invitation, email)) {
    throw invalidAt("email", "This address was removed from the workspace. Ask an admin for a new invitation.");
  }
  const passwordHash = await hashPassword(password);
  return db.transaction().execute(async (trx) => {
    const user = await spendInvitation(trx, invitation, { name, email, email_unconfirmed: !invitation.email });
    if (!user) throw spentInvitation();
    await addPassword(trx, user.id, passwordHash);
    return user;
  });
}

/** Someone who was removed may still have the link of any invitation from before that. */
export async function wasRemovedSince(db: Db, { id }: Invitation, email: string): Promise<boolean> {
  const removed = await db
    .selectFrom("users")
    .select("id")
    .where("removed_email", "=", email)
    .where("removed_at", ">", db.selectFrom("invitations").select("created_at").where("id", "=", id))
    .executeTakeFirst();
  return removed !== undefined;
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

const byToken = z.object({ token: z.string() });

export const invitationsRouter = router({
  list: adminRoute("GET", "/api/invitations", "List the open invitations")
    .output(z.array(openInvitationSchema))
    .query(({ ctx }) => openInvitations(ctx.db)),

  create: adminRoute("POST", "/api/invitations", "Make an invitation link", { status: 201 })
    .input(invitationSchema)
    .output(openInvitationSchema.pick({ id: true, expires_at: true }).extend({ link: z.string() }))
    .mutation(({ ctx, input }) => createInvitation(ctx.db, ctx.actor, input, ctx.http.origin)),

  revoke: adminRoute("DELETE", "/api/invitations/:id", "Revoke an invitation")
    .input(z.object({ id: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => revokeInvitation(ctx.db, ctx.actor, input.id)),

  read: publicProcedure.input(byToken).query(async ({ ctx, input }) => {
    const { role, email, inviter_name } = await requireInvitation(ctx.db, input.token);
    return { role, email, inviter_name };
  }),

  accept: publicProcedure
    .input(byToken.extend({ name: nameSchema, email: emailSchema, password: passwordSchema }))
    .mutation(async ({ ctx, input }) => {
      const user = await joinWithPassword(ctx.db, input);
      ctx.http.setCookies(await ctx.sessions.start(user.id, "invitation"));
    }),
});
