import { type Db, storableText } from "../../platform/db/index.ts";

/** The id of the member with each email, in the same order, or `undefined` where there is none. */
export async function memberIdsOf(db: Db, emails: readonly string[]): Promise<(string | undefined)[]> {
  if (emails.length === 0) return [];
  const wanted = emails.map((email) => storableText(email.trim().toLowerCase()));
  const members = await db
    .selectFrom("users")
    .select(["id", "email"])
    .where((eb) => eb("email", "=", eb.fn.any(eb.val(wanted))))
    .where("removed_at", "is", null)
    .execute();
  const ids = new Map(members.map(({ id, email }) => [email, id]));
  return wanted.map((email) => ids.get(email));
}

export function notAMember(email: string): string {
  return `${email} is not a member of this workspace. Check the address, or ask an admin to invite them.`;
}
