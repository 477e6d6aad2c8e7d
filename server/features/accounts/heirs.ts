import { type Expression, type RawBuilder, sql } from "kysely";
import { type Db, storableText } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { findUser } from "./users.ts";

interface Person {
  id: string;
  name: string;
  email: string;
}

/** The latest account under an address. */
export interface Addressee extends Person {
  is_removed: boolean;
  /** The member who answers to the address now: its holder, or else their heir, or that one's. */
  successor: Person | undefined;
}

type Holder = Omit<Addressee, "successor"> & { heir_email: string | null };

export async function setHeir(trx: Db, id: string, heir_id: string): Promise<void> {
  await trx.updateTable("users").set({ heir_id }).where("id", "=", id).execute();
}

/** By address: of these, which are in lower case, or else of everyone who is or was a member. */
export async function findAddressees(db: Db, emails?: readonly string[]): Promise<Map<string, Addressee>> {
  const holders = new Map<string, Holder>();
  for (let wanted = emails; wanted?.length !== 0; ) {
    const found = await holdersOf(db, wanted);
    for (const holder of found) holders.set(holder.email, holder);
    wanted = found.flatMap(({ heir_email }) => (heir_email === null || holders.has(heir_email) ? [] : heir_email));
  }
  function successorOf(first: Holder): Person | undefined {
    const line = new Set([first]);
    for (const { id, name, email, is_removed, heir_email } of line) {
      if (!is_removed) return { id, name, email };
      const heir = holders.get(heir_email ?? "");
      if (heir) line.add(heir);
    }
    return undefined;
  }
  return new Map([...holders].map(([email, holder]) => [email, { ...holder, successor: successorOf(holder) }]));
}

/** Someone with an heir counts as removed, since their row is marked only at the end of the removal's transaction. */
async function holdersOf(db: Db, emails: readonly string[] | undefined): Promise<Holder[]> {
  const { rows } = await sql<Holder>`
    select distinct on (address) held.id, held.name, address as email,
      (held.removed_at is not null or held.heir_id is not null) as is_removed,
      coalesce(heir.removed_email, heir.email) as heir_email
    from users held cross join coalesce(held.removed_email, held.email) as address
    left join users heir on heir.id = held.heir_id
    where not held.is_service ${emails ? sql`and address = any(${emails.map(storableText)})` : sql``}
    order by address, held.removed_at desc nulls first
  `.execute(db);
  return rows;
}

/** The member who has what a removed one had: their heir, or that one's. Undefined for anyone who was not removed. */
export async function findHeir(db: Db, id: string): Promise<Actor | undefined> {
  const user = await db.selectFrom("users").select("heir_id").where("id", "=", id).executeTakeFirst();
  if (!user?.heir_id) return undefined;
  return (await findUser(db, { id: user.heir_id })) ?? findHeir(db, user.heir_id);
}

/** As SQL, to go along with a statement that is made anyway. */
export function hasHeir(id: string | Expression<string>): RawBuilder<boolean> {
  return sql`exists (select from users where users.id = ${id} and heir_id is not null)`;
}
