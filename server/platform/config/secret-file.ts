import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Settings } from "./settings.ts";

export function secretPath({ dataDir }: Settings): string {
  return join(dataDir, "secret");
}

/** This installation's secret: the setting, or else the generated one. */
export async function readSecret(settings: Settings): Promise<string> {
  return settings.secret ?? readSecretFile(secretPath(settings));
}

/** Where that secret is, to begin a sentence with. */
export function secretSource(settings: Settings): string {
  return settings.secret ? "STAGECRAFT_SECRET" : `The secret in ${secretPath(settings)}`;
}

/** Reads a generated secret, making it on first use. Processes that start together all get the same one. */
export async function readSecretFile(path: string): Promise<string> {
  if (!existsSync(path)) await generate(path);
  return (await readFile(path, "utf8")).trim();
}

async function generate(path: string): Promise<void> {
  const draft = `${path}.${randomBytes(6).toString("hex")}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(draft, randomBytes(32).toString("base64url"), { mode: 0o600, flush: true });
  try {
    // Unlike a rename, a link never replaces the winner's file.
    await link(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    await rm(draft);
  }
}
