import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { openInvitations, spendInvitation } from "../invitations.ts";
import { addUser } from "../users.ts";
import type { Identity } from "./protocol.ts";
import { SignInError } from "./protocol.ts";

interface Arrival {
  identity: Identity;
  domains: string[];
  /** The token of the invitation that they came by. */
  invitation?: string;
  /** Who the browser is signed in as already. */
  present: Actor | null;
}

/** The id of the account that the provider's identity stands for, which is made now if the person may join. */
export function admit(db: Db, arrival: Arrival): Promise<string> {
  const { issuer, subject, email } = arrival.identity;
  return db.transaction().execute(async (trx) => {
    const known = await trx
      .selectFrom("oidc_identities")
      .innerJoin("users", "users.id", "user_id")
      .select(["user_id", "removed_at"])
      .where((eb) => eb.and({ issuer, subject }))
      .executeTakeFirst();
    if (known && !known.removed_at) return known.user_id;
    if (!email) throw new SignInError(known ? "removed" : "unverified");
    const user_id =
      (await claimAccount(trx, arrival, email)) ??
      (await joinByInvitation(trx, arrival, email)) ??
      (await joinByDomain(trx, arrival, email, known !== undefined));
    await trx
      .insertInto("oidc_identities")
      .values({ issuer, subject, user_id })
      .onConflict((conflict) => conflict.columns(["issuer", "subject"]).doUpdateSet({ user_id }))
      .execute();
    return user_id;
  });
}

async function claimAccount(trx: Db, { identity, present }: Arrival, email: string): Promise<string | undefined> {
  const user = await trx
    .selectFrom("users")
    .leftJoin("oidc_identities", (join) => join.onRef("user_id", "=", "id").on("issuer", "=", identity.issuer))
    .select(["id", "email_unconfirmed", "subject"])
    .where("email", "=", email)
    .executeTakeFirst();
  if (!user) return undefined;
  // An address can pass to another person, and a subject cannot.
  if (user.subject !== null) throw new SignInError("taken");
  // Someone else may have joined under this address, to share the account once its real holder arrives.
  if (user.email_unconfirmed && present?.id !== user.id) throw new SignInError("needs_password");
  await trx.updateTable("users").set({ email_unconfirmed: false }).where("id", "=", user.id).execute();
  return user.id;
}

async function joinByInvitation(
  trx: Db,
  { identity, invitation: token }: Arrival,
  email: string,
): Promise<string | undefined> {
  const [invitation] = await openInvitations(trx, token ? { token } : { email });
  const fits = invitation && (invitation.email ?? email) === email;
  const user = fits ? await spendInvitation(trx, invitation, { name: identity.name, email }) : undefined;
  if (token && !user) throw new SignInError("bad_invitation");
  return user?.id;
}

async function joinByDomain(
  trx: Db,
  { identity, domains }: Arrival,
  email: string,
  wasMember: boolean,
): Promise<string> {
  const former = await trx.selectFrom("users").select("id").where("removed_email", "=", email).executeTakeFirst();
  if (wasMember || former) throw new SignInError("removed");
  const domain = domains.find((allowed) => email.endsWith(`@${allowed}`));
  if (!domain) throw new SignInError("stranger");
  const actor = await addUser(trx, { name: identity.name, email, role: "member" });
  await recordAudit(trx, { actor, action: "team.joined", detail: { email, role: actor.role, domain } });
  return actor.id;
}
