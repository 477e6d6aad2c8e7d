import { sql } from "kysely";
import type { z } from "zod";
import { LOST, type Secrets } from "../platform/config/index.ts";
import { type Db, inTransaction } from "../platform/db/index.ts";

declare module "../platform/db/database.ts" {
  interface Database {
    person_secrets: {
      user_id: string;
      key: string;
      sealed: string;
    };
  }
}

export interface Slot {
  userId: string;
  /** What the secret is for, like `connect:google`. */
  key: string;
}

export function lostSlots(db: Db): Promise<Slot[]> {
  return db.selectFrom("person_secrets").select(["user_id as userId", "key"]).where("sealed", "=", LOST).execute();
}

/** Deletes everyone's secrets, but for those whose key starts with `prefix`. */
export async function forgetSecretsOutside(db: Db, prefix: string): Promise<void> {
  await db.deleteFrom("person_secrets").where("key", "not like", `${prefix}%`).execute();
}

/** Each person's secrets, encrypted at rest. */
export class TokenStore {
  readonly #db: Db;
  readonly #secrets: Secrets;
  readonly #lastUpdates = new Map<string, Promise<unknown>>();

  constructor({ db, secrets }: { db: Db; secrets: Secrets }) {
    this.#db = db;
    this.#secrets = secrets;
  }

  async read<T>({ userId, key }: Slot, schema: z.ZodType<T>): Promise<T | undefined> {
    const row = await this.#db
      .selectFrom("person_secrets")
      .select("sealed")
      .where((eb) => eb.and({ user_id: userId, key }))
      .where("sealed", "<>", LOST)
      .executeTakeFirst();
    return row && schema.parse(JSON.parse(this.#secrets.decrypt(row.sealed)));
  }

  async write({ userId, key }: Slot, value: unknown): Promise<void> {
    const sealed = this.#secrets.encrypt(JSON.stringify(value));
    await this.#db
      .insertInto("person_secrets")
      .values({ user_id: userId, key, sealed })
      .onConflict((conflict) => conflict.columns(["user_id", "key"]).doUpdateSet({ sealed }))
      .execute();
  }

  async remove({ userId, key }: Slot): Promise<void> {
    await this.#db.deleteFrom("person_secrets").where("user_id", "=", userId).where("key", "=", key).execute();
  }

  async removeForAll(key: string): Promise<void> {
    await this.#db.deleteFrom("person_secrets").where("key", "=", key).execute();
  }

  /**
   * Runs `change` alone among all processes, under the row's lock, for up to 60 s. Returning `current` writes nothing,
   * `undefined` deletes, and throwing changes nothing. `trx` is for what must be stored along with it.
   */
  update<T>(
    slot: Slot,
    schema: z.ZodType<T>,
    change: (current: T | undefined, trx: Db) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    // Those of one process queue here, so that they do not fill the pool while they wait for the lock.
    const name = `${slot.userId} ${slot.key}`;
    const result = Promise.resolve(this.#lastUpdates.get(name)).then(() => this.#updateLocked(slot, schema, change));
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#lastUpdates.get(name) === settled && this.#lastUpdates.delete(name));
    this.#lastUpdates.set(name, settled);
    return result;
  }

  #updateLocked<T>(
    slot: Slot,
    schema: z.ZodType<T>,
    change: (current: T | undefined, trx: Db) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    return inTransaction(this.#db, async (trx) => {
      await sql`set local idle_in_transaction_session_timeout = '60s'`.execute(trx);
      await sql`select from person_secrets where user_id = ${slot.userId} and key = ${slot.key} for update`.execute(
        trx,
      );
      const locked = new TokenStore({ db: trx, secrets: this.#secrets });
      const current = await locked.read(slot, schema);
      const next = await change(current, trx);
      if (next !== current) await (next === undefined ? locked.remove(slot) : locked.write(slot, next));
      return next;
    });
  }
}

/** What a person holds secrets for, and whether a restore has lost each. */
export async function secretKeysOf(db: Db, userId: string): Promise<{ key: string; isLost: boolean }[]> {
  const rows = await db.selectFrom("person_secrets").select(["key", "sealed"]).where("user_id", "=", userId).execute();
  return rows.map(({ key, sealed }) => ({ key, isLost: sealed === LOST }));
}

export async function dropSecretsOf(db: Db, userId: string): Promise<void> {
  await db.deleteFrom("person_secrets").where("user_id", "=", userId).execute();
}
