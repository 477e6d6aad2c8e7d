import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { StartupError } from "../../config/startup-error.ts";

/** The options that make `spawn` run Postgres's programs as the right account. Empty for our own. */
export interface Account {
  uid?: number;
  gid?: number;
}

// initdb needs an account that the system knows by name. `nobody` is left to the sandbox.
const UNPRIVILEGED = ["postgres", "daemon"];

/** Postgres refuses to run as root. A folder that already has another owner keeps them, as under `sudo`. */
export function postgresAccount(folder: string): Account {
  if (process.getuid?.() !== 0) return {};
  const owner = statSync(folder);
  if (owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };
  for (const name of UNPRIVILEGED) {
    const [uid, gid] = ["-u", "-g"].map((flag) => Number(spawnSync("id", [flag, name], { encoding: "utf8" }).stdout));
    if (uid) return { uid, gid };
  }
  throw new StartupError(
    "Postgres cannot run as root, and this machine has no postgres or daemon account. Start Stagecraft as another user, or set DATABASE_URL.",
  );
}

/** Gives the account a folder that root has just made, or has restored from a copy. */
export function handOver(folder: string, { uid, gid }: Account): void {
  if (uid !== undefined && statSync(folder).uid !== uid) spawnSync("chown", ["-R", `${uid}:${gid}`, folder]);
}

export function canReach(account: Account, path: string): boolean {
  return spawnSync("/bin/sh", ["-c", 'test -x "$0"', path], { ...account, cwd: "/" }).status === 0;
}
