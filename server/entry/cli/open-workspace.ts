import { checkSecret } from "../../features/operations/workspace-secret.ts";
import { createSecrets, readSecret, type Settings } from "../../platform/config/index.ts";
import { migrate } from "../../platform/db/index.ts";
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
