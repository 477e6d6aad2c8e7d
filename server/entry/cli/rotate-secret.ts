import { rename, writeFile } from "node:fs/promises";
import { recordAudit } from "../../features/audit/index.ts";
import { checkSecret, requireAlone, reseal, storedFingerprint } from "../../features/operations/index.ts";
import {
  createSecrets,
  fingerprintOf,
  readSecret,
  readSecretFile,
  type Settings,
  StartupError,
  secretPath,
} from "../../platform/config/index.ts";
import { migrate } from "../../platform/db/index.ts";
import type { Defer } from "./assemble.ts";
import { openDatabase } from "./open-workspace.ts";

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
