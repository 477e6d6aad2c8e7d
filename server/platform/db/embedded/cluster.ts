import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, statSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { StartupError } from "../../config/index.ts";

/** `folder` holds `cluster/`, and beside it the files `password`, `lease` and `log`. */
export interface Cluster {
  folder: string;
  binaries: string;
  account: Account;
}

/** The options that make `spawn` run Postgres's programs as the right account. Empty for our own. */
export interface Account {
  uid?: number;
  gid?: number;
}

export const ROLE = "stagecraft";

const SETTINGS = [
  "listen_addresses=127.0.0.1",
  "unix_socket_directories=",
  "max_connections=300",
  // Nothing rotates the log, so it keeps to starts, stops and crashes.
  "log_min_messages=log",
  "log_checkpoints=off",
];

// Standard input is the lease, a FIFO that each user of the cluster holds open for writing. It reaches its end when
// the last of them is gone, even by kill -9. SIGINT asks Postgres for a fast, clean shutdown.
const WATCHDOG = `
exec 4<&0
"$@" 4<&- & postgres=$!
{ read -r _ <&4; kill -INT $postgres; } & watcher=$!
wait $postgres
kill $watcher 2>/dev/null
`;

export function clusterMajorVersion(folder: string): number | undefined {
  const file = join(folder, "cluster", "PG_VERSION");
  return existsSync(file) ? Number(readFileSync(file, "utf8")) : undefined;
}

export async function initCluster(cluster: Cluster): Promise<void> {
  await createFolderOnce(join(cluster.folder, "cluster"), async (draft) => {
    const home = pathForAccount(cluster);
    // Without an encoding and a locale, an unset LANG silently gives SQL_ASCII.
    const options = ["-E", "UTF8", "--locale=C", "-U", ROLE, "-A", "scram-sha-256", `--pwfile=${home}/password`];
    const initdb = run(cluster, "ignore", join(cluster.binaries, "initdb"), [
      "-D",
      join(home, basename(draft)),
      ...options,
    ]);
    const [code] = await once(initdb, "exit");
    if (code !== 0) throw clusterFailure(cluster, "could not be created");
  });
}

/** The caller holds the lease. The returned process ends when Postgres does. */
export function launchCluster(cluster: Cluster, port: number): ChildProcess {
  const settings = [...SETTINGS, `port=${port}`];
  const postgres = [join(cluster.binaries, "postgres"), "-D", join(pathForAccount(cluster), "cluster")];
  const args = ["-c", WATCHDOG, "stagecraft-watchdog", ...postgres, ...settings.flatMap((setting) => ["-c", setting])];
  const lease = openSync(join(cluster.folder, "lease"), "r");
  const watchdog = run(cluster, lease, "/bin/sh", args);
  closeSync(lease);
  watchdog.unref();
  return watchdog;
}

export function clusterFailure({ folder }: Cluster, what: string): StartupError {
  const log = join(folder, "log");
  const lastLines = readFileSync(log, "utf8").trimEnd().split("\n").slice(-6).join("\n");
  return new StartupError(`The embedded database ${what}. Its log, ${log}, ends:\n${lastLines}`);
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

/** Builds the folder under another name and moves it into place, so neither a crash nor a race leaves half of one. */
export async function createFolderOnce(path: string, build: (draft: string) => Promise<unknown>): Promise<void> {
  if (existsSync(path)) return;
  const draft = `${path}.${randomUUID()}`;
  try {
    await build(draft);
    await rename(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Detached, so that Ctrl+C reaches only Stagecraft, which still needs the database while it stops. */
function run({ folder, account }: Cluster, stdin: number | "ignore", command: string, args: string[]): ChildProcess {
  const log = openSync(join(folder, "log"), "a", 0o600);
  const home = openSync(folder, "r");
  const env = { PATH: "/usr/bin:/bin", LC_ALL: "C", TZ: "UTC" };
  const child = spawn(command, args, { ...account, cwd: "/", env, detached: true, stdio: [stdin, log, log, home] });
  closeSync(log);
  closeSync(home);
  return child;
}

/**
 * The account cannot walk to a folder under root's home. Linux lets it in through the descriptor that `run` passes,
 * so nobody's permissions have to be loosened.
 */
function pathForAccount({ folder, account }: Cluster): string {
  return canReach(account, folder) ? folder : "/proc/self/fd/3";
}
