import { readSecret, secretSource, createSecrets, fingerprintOf, type Secrets, type Settings, StartupError } from "../../platform/config/index.ts";
import { type Db, migrate } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { Defer } from "./assemble.ts";
import { openDatabase } from "./open-database.ts";

export type Workspace = Pick<Services, "db" | "pool" | "databaseUrl" | "secrets" | "settings" | "log">;

/** What most commands need: a migrated database, and the secret that belongs to it. */
export async function openWorkspace(settings: Settings, defer: Defer): Promise<Workspace> {
  const connection = await openDatabase(settings, defer);
  const { db, pool, databaseUrl, log } = connection;
  const secrets = createSecrets(await readSecret(settings));
  await migrate(connection);
  await checkSecret(db, secrets, settings);
  return { db, pool, databaseUrl, secrets, settings, log };
}

/** A database that has no secret yet takes this one. */
export async function checkSecret(db: Db, secrets: Secrets, settings: Settings): Promise<void> {
  const ours = fingerprintOf(secrets);
  await db
    .insertInto("workspace")
    .values({ secret_fingerprint: ours })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const stored = await db.selectFrom("workspace").select("secret_fingerprint").executeTakeFirstOrThrow();
  if (stored.secret_fingerprint === ours) return;
  throw new StartupError(
    `${secretSource(settings)} does not match the database. Set STAGECRAFT_SECRET to the secret that the database was first used with, or last rotated to. If that one was generated, it is in the file "secret" in the first process's data folder.`,
  );
}
