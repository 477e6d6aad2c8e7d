import { sql } from "kysely";
import { z } from "zod";
import {
  fingerprintOf,
  LOST,
  LOST_KEY_KINDS,
  type LostKey,
  type Secrets,
  type Settings,
  StartupError,
  secretSource,
} from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { endAllSessions } from "../accounts/index.ts";
import type { Section } from "./backup/backup-format.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** One row. */
    workspace: { secret_fingerprint: string };
  }
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** A restore lacks the old secret. Whatever this does not seal anew under `secrets` becomes `LOST` next. */
    onSecretLost?(trx: Db, secrets: Secrets): Promise<void>;
    /** Its keys that are still `LOST`. One leaves the list when it is entered, or what it belongs to is removed. */
    lostKeys?(db: Db): Promise<LostKey[]>;
  }
}

/** Whatever `Secrets.encrypt` gives is stored in a column of such a name, and nowhere else. */
export const SEALED_COLUMN = /^sealed(_|$)/;

export const lostKeySchema = z.object({
  kind: z.enum(LOST_KEY_KINDS),
  name: z.string().describe("What must be entered again"),
  path: z.string().describe("The page of the web app where that is done"),
});

/** Undefined until the database has taken a secret. */
export async function storedFingerprint(db: Db): Promise<string | undefined> {
  return (await db.selectFrom("workspace").select("secret_fingerprint").executeTakeFirst())?.secret_fingerprint;
}

/** A database that has no secret yet takes this one. */
export async function checkSecret(db: Db, secrets: Secrets, settings: Settings): Promise<void> {
  const ours = fingerprintOf(secrets);
  await db
    .insertInto("workspace")
    .values({ secret_fingerprint: ours })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  if ((await storedFingerprint(db)) === ours) return;
  throw new StartupError(
    `${secretSource(settings)} does not match the database. Set STAGECRAFT_SECRET to the secret that the database was first used with, or last rotated to. If that one was generated, it is in the file "secret" in the first process's data folder.`,
  );
}

/** Moves the workspace from one secret to another, in the caller's transaction. */
export async function reseal(db: Db, from: Secrets, to: Secrets): Promise<void> {
  const { rows: tables } = await sql<Section>`
    select table_name as table, array_agg(column_name::text) as columns from information_schema.columns
    where table_schema = current_schema() group by table_name
  `.execute(db);
  await moveToSecret(db, tables, to, (sealed) => to.encrypt(from.decrypt(sealed)));
}

/** Forgets all that was encrypted under a secret which nobody has, and moves the workspace to `secrets`. */
export async function loseKeys(
  { db, secrets, features }: Pick<Services, "db" | "secrets" | "features">,
  tables: Section[],
): Promise<void> {
  for (const feature of features) await feature.onSecretLost?.(db, secrets);
  await moveToSecret(db, tables, secrets, (sealed) => {
    try {
      return secrets.encrypt(secrets.decrypt(sealed));
    } catch {
      return LOST;
    }
  });
}

export async function listLostKeys({ db, features }: Pick<Services, "db" | "features">): Promise<LostKey[]> {
  const keys: LostKey[] = [];
  for (const feature of features) keys.push(...((await feature.lostKeys?.(db)) ?? []));
  return LOST_KEY_KINDS.flatMap((kind) => keys.filter((key) => key.kind === kind));
}

async function moveToSecret(
  db: Db,
  tables: Section[],
  secrets: Secrets,
  convert: (sealed: string) => string,
): Promise<void> {
  for (const { table, columns } of tables) {
    for (const column of columns.filter((name) => SEALED_COLUMN.test(name)).map((name) => sql.id(name))) {
      const { rows } = await sql<{ sealed: string }>`
        select distinct ${column} as sealed from ${sql.id(table)} where ${column} <> ${LOST}
      `.execute(db);
      const before = rows.map(({ sealed }) => sealed);
      await sql`
        update ${sql.id(table)} set ${column} = resealed.after
        from unnest(${before}::text[], ${before.map(convert)}::text[]) as resealed (before, after)
        where ${column} = resealed.before
      `.execute(db);
    }
  }
  // Their cookies were signed with the old secret.
  await endAllSessions(db);
  await db
    .updateTable("workspace")
    .set({ secret_fingerprint: fingerprintOf(secrets) })
    .execute();
}
