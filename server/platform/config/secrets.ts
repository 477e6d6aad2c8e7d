import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Settings } from "./settings.ts";

export interface Secrets {
  /** Store the result in a column named `sealed` or `sealed_…`, which is how rotating the secret finds it. */
  encrypt(text: string): string;
  /** Throws if `sealed` was altered, or was encrypted under another secret. `LOST` stays `LOST`. */
  decrypt(sealed: string): string;
  /** A key for one purpose, which reveals nothing about the secret or about any other purpose's key. */
  derive(purpose: string): string;
}

/**
 * What a restore without the secret leaves of a key. Unlike null, it says that one is needed, so nothing may be sent
 * until it has been entered again.
 */
export const LOST = "";

/** In the order that they are listed. */
export const LOST_KEY_KINDS = [
  "model",
  "search",
  "mail",
  "sign_in",
  "provider",
  "connect",
  "skill",
  "webhook",
] as const;

/** A key that is `LOST`, as people are told of it. */
export interface LostKey {
  kind: (typeof LOST_KEY_KINDS)[number];
  name: string;
  /** The page of the web app where it is entered. */
  path: string;
  /** The person who can enter it. Without one, any admin can. */
  user_id?: string;
}

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function createSecrets(secret: string): Secrets {
  const keyFor = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", secret, "stagecraft", purpose, 32));
  const key = keyFor("encryption");
  return {
    encrypt(text: string): string {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv("aes-256-gcm", key, nonce);
      return Buffer.concat([nonce, cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()]).toString(
        "base64",
      );
    },
    decrypt(sealed: string): string {
      if (sealed === LOST) return LOST;
      const bytes = Buffer.from(sealed, "base64");
      const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    },
    derive: (purpose: string): string => keyFor(`derived ${purpose}`).toString("base64url"),
  };
}

/** What a database keeps, to tell its secret from any other. */
export function fingerprintOf(secrets: Secrets): string {
  return secrets.derive("fingerprint");
}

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
