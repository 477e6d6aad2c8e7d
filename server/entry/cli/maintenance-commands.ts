import { existsSync } from "node:fs";
import { rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { usersView } from "../../features/accounts/index.ts";
import { recordAudit } from "../../features/audit/index.ts";
import {
  checkSecret,
  inspectBackup,
  listLostKeys,
  requireAlone,
  reseal,
  restoreBackup,
  storedFingerprint,
  writeBackup,
} from "../../features/operations/index.ts";
import { runsView } from "../../kernel/index.ts";
import {
  createSecrets,
  fingerprintOf,
  readSecret,
  readSecretFile,
  type Settings,
  StartupError,
  secretPath,
  secretSource,
} from "../../platform/config/index.ts";
import { appliedMigrations, type Db, migrate } from "../../platform/db/index.ts";
import { FEATURES } from "../http/index.ts";
import type { Defer } from "./assemble.ts";
import { printable } from "./client/terminal.ts";
import { openDatabase } from "./open-workspace.ts";

/** It does not migrate, so a new release can back up a database before upgrading it. */
export async function backUp(settings: Settings, defer: Defer, path: string, withSecret: boolean): Promise<void> {
  const place = settings.databaseUrl ? "the database in DATABASE_URL" : settings.dataDir;
  const nothing = new StartupError(`There is no workspace in ${place}. Use the settings that the server runs with.`);
  if (!settings.databaseUrl && !existsSync(join(settings.dataDir, "postgres"))) throw nothing;
  const connection = await openDatabase(settings, defer);
  const { db } = connection;
  const isMigrated = (await appliedMigrations(db)).length > 0;
  if (!isMigrated || !(await storedFingerprint(db))) throw nothing;
  const secret = withSecret ? await readSecret(settings) : undefined;
  if (secret) await checkSecret(db, createSecrets(secret), settings);

  await writeBackup(connection, path, secret);
  console.log(`Backed up to ${path} (${((await stat(path)).size / 1024 / 1024).toFixed(1)} MB).`);
  console.log(
    secret
      ? "It includes the secret, so whoever has the file can read every stored key."
      : `The secret is not in it, and a restore without that brings back everything but the stored keys. Keep a copy of ${settings.secret ? "STAGECRAFT_SECRET" : secretPath(settings)}, or use --with-secret.`,
  );
}

export async function restore(settings: Settings, defer: Defer, path: string, isFinal: boolean): Promise<void> {
  const header = await inspectBackup(path);
  const connection = await openDatabase(settings, defer);
  const secrets = createSecrets(await readSecret(settings));
  await restoreBackup(connection, { path, header, secrets, isFinal, features: FEATURES });
  console.log(`Restored the workspace as it was at ${header.made_at}.`);
  await reportUnfinished(connection.db);
  if (!header.secret && header.secret_fingerprint !== fingerprintOf(secrets)) {
    await reportLostKeys(connection.db, settings);
  }
}

async function reportLostKeys(db: Db, settings: Settings): Promise<void> {
  const keys = await listLostKeys({ db, features: FEATURES });
  const users = await db.selectFrom(usersView).select(["id", "email", "is_service"]).execute();
  const lines = [
    `${secretSource(settings)} is not the secret of the workspace that was backed up, so its stored keys were left out.`,
    keys.length > 0
      ? "These must be entered again, and nothing that needs one is sent until then:"
      : "None has to be entered again.",
    ...keys.map(({ name, path, user_id }) => {
      const user = users.find(({ id }) => id === user_id);
      const who = user?.is_service ? "one of the App's editors" : (user?.email ?? "an admin");
      return `  ${printable(name)}: ${who}, at ${path}`;
    }),
    "Everyone signs in again, here and at MCP servers. Passwords, API tokens, public links and incoming webhooks still work.",
  ];
  if (keys.some(({ kind }) => kind === "sign_in")) {
    lines.push("An admin who has no password gets one with “stagecraft users reset EMAIL”.");
  }
  lines.push(
    'The backup is unchanged. To get the keys back, restore it again into an empty workspace with the old secret, as STAGECRAFT_SECRET or as the file "secret" in the data folder.',
  );
  console.log(`\n${lines.join("\n")}`);
}

async function reportUnfinished(db: Db): Promise<void> {
  const { count } = await db
    .selectFrom(runsView)
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where((eb) => eb.and({ is_restored: true, ended_at: null, parent_run_id: null }))
    .executeTakeFirstOrThrow();
  if (count === 0) return;
  console.log(
    `Unfinished runs: ${count}. They go on when Stagecraft starts, and ask before each write, since the original may have made it after the backup.`,
  );
}

/** The new secret is on disk before the database takes it, so running this again finishes one that was cut off. */
export async function rotate(settings: Settings, defer: Defer): Promise<void> {
  const { secret, newSecret } = settings;
  if (secret && (!newSecret || newSecret === secret)) {
    throw new StartupError("Set STAGECRAFT_NEW_SECRET to a new secret, such as what “openssl rand -base64 32” prints.");
  }
  const connection = await openDatabase(settings, defer);
  await migrate(connection);
  const nextPath = `${secretPath(settings)}.next`;
  if (!secret && newSecret) await writeFile(nextPath, newSecret, { mode: 0o600, flush: true });
  const from = createSecrets(await readSecret(settings));
  const to = createSecrets(secret && newSecret ? newSecret : await readSecretFile(nextPath));

  await connection.db.transaction().execute(async (trx) => {
    await requireAlone(trx);
    if ((await storedFingerprint(trx)) === fingerprintOf(to)) return;
    await checkSecret(trx, from, settings);
    await reseal(trx, from, to);
    await recordAudit(trx, { actor: null, action: "settings.secret_rotated" });
  });
  if (!secret) await rename(nextPath, secretPath(settings));

  console.log(
    secret
      ? "Rotated. Now set STAGECRAFT_SECRET to the new secret, for every process."
      : `Rotated. The new secret is in ${secretPath(settings)}.`,
  );
  console.log("Everyone has to sign in again. The keys in earlier backups need the old secret, so make a new one.");
}
