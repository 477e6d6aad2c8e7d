import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { StartupError } from "../../config/startup-error.ts";
import type { Account } from "./account.ts";
import { clusterMajorVersion } from "./cluster.ts";
import { npmBinaries } from "./npm-binaries.ts";

const OLDEST_MAJOR = 15;

// Where Debian, Red Hat, Homebrew and Postgres.app keep one folder for each version, off the PATH.
const VERSIONED_HOMES = [
  "/usr/lib/postgresql",
  "/usr",
  "/opt/homebrew/opt",
  "/usr/local/opt",
  "/Applications/Postgres.app/Contents/Versions",
];

/** The folder that holds `postgres` and `initdb`. An existing cluster runs only on the major version that made it. */
export async function findBinaries(source: Settings["postgres"], account: Account, home: string): Promise<string> {
  const major = clusterMajorVersion(home);
  const fits = (folder: string): boolean => {
    const found = majorVersion(folder, account);
    return major ? found === major : found >= OLDEST_MAJOR;
  };
  const own = source === "auto" ? machineFolders().find(fits) : undefined;
  if (own) return own;
  const packaged = await npmBinaries(account, home);
  if (packaged && fits(packaged)) return packaged;
  throw new StartupError(
    major
      ? `The database in the data folder was made by PostgreSQL ${major}, which was not found. Install that version.`
      : `PostgreSQL ${OLDEST_MAJOR} or later was not found. Install it, or set DATABASE_URL.`,
  );
}

function machineFolders(): string[] {
  const versioned = VERSIONED_HOMES.filter(existsSync).flatMap((home) =>
    readdirSync(home)
      .filter((name) => /^(postgresql@|pgsql-)?\d+$/.test(name))
      .sort()
      .reverse()
      .map((name) => join(home, name, "bin")),
  );
  return [...versioned, ...(process.env.PATH ?? "").split(delimiter)]
    .map((folder) => join(folder, "initdb"))
    .filter(existsSync)
    .map((initdb) => dirname(realpathSync(initdb)));
}

/** NaN when the account cannot run what is in the folder. */
function majorVersion(folder: string, account: Account): number {
  const { stdout } = spawnSync(join(folder, "postgres"), ["--version"], { ...account, cwd: "/", encoding: "utf8" });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]);
}
