import { access, constants, mkdir } from "node:fs/promises";
import { sql } from "kysely";
import { checkSecret } from "../../features/operations/index.ts";
import {
  createLog,
  createSecrets,
  type Log,
  readSecret,
  type Settings,
  StartupError,
} from "../../platform/config/index.ts";
import { type Connection, connect, type Db, migrate, useEmbeddedPostgres } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { Defer } from "./assemble.ts";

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

/** The database that the settings name, as it is: neither migrated nor checked against the secret. */
export async function openDatabase(
  settings: Settings,
  defer: Defer,
): Promise<Connection & { databaseUrl: string; log: Log }> {
  const log = createLog(settings.logLevel);
  if (!settings.databaseUrl || !settings.secret) await prepareDataDir(settings.dataDir);
  const databaseUrl = settings.databaseUrl ?? (await embeddedUrl(settings, defer));
  const connection = connect(databaseUrl, log);
  defer(connection.close);
  await checkDatabase(connection.db);
  return { ...connection, databaseUrl, log };
}

async function prepareDataDir(dataDir: string): Promise<void> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    await access(dataDir, constants.W_OK);
  } catch (error) {
    throw new StartupError(`Cannot write to the data folder ${dataDir}. Set STAGECRAFT_DATA_DIR to another. ${error}`);
  }
}

async function embeddedUrl(settings: Settings, defer: Defer): Promise<string> {
  const postgres = await useEmbeddedPostgres(settings);
  defer(postgres.release);
  return postgres.url;
}

async function checkDatabase(db: Db): Promise<void> {
  const { rows } = await sql<{ server_encoding: string }>`show server_encoding`.execute(db).catch((error: unknown) => {
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    throw new StartupError(
      `Cannot connect to the database. Check DATABASE_URL, and that Postgres is running. ${cause}`,
    );
  });
  const encoding = rows[0]?.server_encoding;
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return;
  throw new StartupError(`The database in DATABASE_URL has the encoding ${encoding}. Create one with UTF8.`);
}
