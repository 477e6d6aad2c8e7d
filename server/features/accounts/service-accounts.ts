import { type RawBuilder, sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { ACTOR_COLUMNS } from "./users.ts";

// What belongs to an App and to no person is owned and run by the App's service account, whose id is the App's.
// So a schedule with `owner_id = app_id` is the App's own, and so are its runs, their uploads and their child runs.

/** The same for every App, since whoever sees a child run may not know of the App above it. */
const APP_ACCOUNT_NAME = "The team";

export function isAppAccount(userId: string): boolean {
  return userId.startsWith("app_");
}

/** Makes the account on first use. */
export async function openServiceAccount(db: Db, id: string, name = APP_ACCOUNT_NAME): Promise<Actor> {
  const account = { id, name, email: id, role: "member" } as const;
  await db
    .insertInto("users")
    .values({ ...account, is_service: true })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return account;
}

/** Whoever something runs as: a member, or a service account. */
export function findRunner(db: Db, id: string): Promise<Actor | undefined> {
  return db
    .selectFrom("users")
    .select(ACTOR_COLUMNS)
    .where("id", "=", id)
    .where("removed_at", "is", null)
    .executeTakeFirst();
}

/** Whether everyone who edits the account's App is among `people`, a query of user ids. */
export function allHoldersIn(accountId: string, people: RawBuilder<unknown>): RawBuilder<boolean> {
  return sql`not exists (select user_id from account_holders where account_id = ${accountId} except (${people}))`;
}

/** The accounts of the Apps that someone edits, as a subquery. */
export function accountsHeldBy(userId: string | RawBuilder<unknown>): RawBuilder<string> {
  return sql`(select account_id from account_holders where user_id = ${userId})`;
}
