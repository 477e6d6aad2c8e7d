import { type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { changesBetween } from "../../../shared/team/audit.ts";
import { recheckStandIns } from "../../kernel/index.ts";
import { type Database, type Db, newId, storableText, view } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { audited } from "../audit/index.ts";

export const ACTOR_COLUMNS = ["users.id", "users.name", "users.email", "users.role"] as const;

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.email("Enter an email address, like name@example.com.").max(254))
  .meta({ format: "email" });

export const nameSchema = z.string().trim().min(1, "Enter your name.").max(100, "Use at most 100 characters.");

export const passwordSchema = z.string().min(8, "Use at least 8 characters.").max(128, "Use at most 128 characters.");

export const roleSchema = z.enum(["admin", "member"], "The role is admin or member.");

export const memberSchema = z.object({ id: z.string(), name: z.string(), email: z.string(), role: roleSchema });

export interface NewUser {
  email: string;
  role: Actor["role"];
  name?: string;
  invitation_id?: string;
  email_unconfirmed?: boolean;
}

/** The user has no password yet. */
export async function addUser(db: Db, { email, name, ...rest }: NewUser): Promise<Actor> {
  const user = await db
    .insertInto("users")
    .values({ id: newId("usr"), email, ...rest, name: name || email.slice(0, email.indexOf("@")) })
    .onConflict((conflict) => conflict.column("email").doNothing())
    .returning(ACTOR_COLUMNS)
    .executeTakeFirstOrThrow(() => emailTaken(email));
  await recheckStandIns(db);
  return user;
}

export function emailTaken(email: string): Refusal {
  const message = `There is already an account for ${email}.`;
  return new Refusal("conflict", message, [{ path: "email", message }]);
}

export async function addPassword(db: Db, userId: string, passwordHash: string): Promise<void> {
  await db
    .insertInto("credentials")
    .values({
      id: newId("crd"),
      user_id: userId,
      provider_id: "credential",
      account_id: userId,
      password: passwordHash,
    })
    .execute();
}

/** Someone who came by single sign-on has none. */
export async function hasPassword(db: Db, userId: string): Promise<boolean> {
  return (
    (await db.selectFrom("credentials").select("id").where("user_id", "=", userId).executeTakeFirst()) !== undefined
  );
}

function members(db: Db): SelectQueryBuilder<Database, "users", Actor> {
  return db.selectFrom("users").select(ACTOR_COLUMNS).where("removed_at", "is", null).where("is_service", "=", false);
}

export function findUser(db: Db, match: { id: string } | { email: string }): Promise<Actor | undefined> {
  return members(db)
    .where((eb) => eb.and(match))
    .executeTakeFirst();
}

export async function requireUser(db: Db, email: string): Promise<Actor> {
  const user = await findUser(db, { email });
  if (!user) throw new Refusal("not_found", `There is no account for ${email}.`);
  return user;
}

/** The member cannot be removed until the transaction ends. */
export function holdMember(trx: Db, id: string): Promise<Actor> {
  return members(trx).where("id", "=", id).forShare().executeTakeFirstOrThrow(noSuchMember);
}

export function noSuchMember(): Refusal {
  return new Refusal("not_found", "There is no such member. They may have been removed.");
}

export function listUsers(db: Db): Promise<Actor[]> {
  return members(db).orderBy("created_at").execute();
}

export async function renameUser(db: Db, actor: Actor, name: string): Promise<void> {
  if (name === actor.name) return;
  await audited(db, { actor, action: "team.renamed", changes: changesBetween({ name: actor.name }, { name }) }, (trx) =>
    trx.updateTable("users").set({ name }).where("id", "=", actor.id).execute(),
  );
}

export const usersView = view("users", [
  "id",
  "name",
  "email",
  "role",
  "removed_at",
  "removed_email",
  "is_service",
  "heir_id",
]);

/** Removed members too. */
export function findEmailPreference(
  db: Db,
  match: { id: string } | { email: string },
): Promise<{ id: string; email: string; wants_email: boolean } | undefined> {
  return db
    .selectFrom("users")
    .select(["id", "email", sql<boolean>`wants_email and removed_at is null and not is_service`.as("wants_email")])
    .where((eb) => eb.and(match))
    .executeTakeFirst();
}

export async function setEmailPreference(db: Db, id: string, wants_email: boolean): Promise<void> {
  await db.updateTable("users").set({ wants_email }).where("id", "=", id).execute();
}

/** In alphabetical order. */
export async function namesOfUsers(db: Db, ids: string[]): Promise<string[]> {
  const users = await db
    .selectFrom("users")
    .select("name")
    .where(sql<boolean>`id = any(${ids})`)
    .orderBy("name")
    .execute();
  return users.map(({ name }) => name);
}

/** The id of the member with each email, in the same order, or `undefined` where there is none. */
export async function memberIdsOf(db: Db, emails: readonly string[]): Promise<(string | undefined)[]> {
  if (emails.length === 0) return [];
  const wanted = emails.map((email) => storableText(email.trim().toLowerCase()));
  const found = await members(db)
    .where((eb) => eb("email", "=", eb.fn.any(eb.val(wanted))))
    .execute();
  const ids = new Map(found.map(({ id, email }) => [email, id]));
  return wanted.map((email) => ids.get(email));
}

export function notAMember(email: string): string {
  return `${email} is not a member of this workspace. Check the address, or ask an admin to invite them.`;
}
