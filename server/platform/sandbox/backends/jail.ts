import { existsSync } from "node:fs";
import { MB, SCRIPT_LIMITS } from "../limits.ts";
import type { Command, Launch, Program } from "./launch.ts";

/** Owns no files, and is neither `nobody` nor `postgres`, which a root server runs Postgres as. */
const SCRIPT_UID = 65_533;

/** Not all of /usr: applications and their data are often kept in /usr/src and /usr/local. */
const SYSTEM_PATHS = [
  ...["bin", "sbin", "lib", "lib64"].flatMap((folder) => [`/${folder}`, `/usr/${folder}`]),
  "/usr/share/nodejs",
  "/usr/share/zoneinfo",
  "/etc/ld.so.cache",
];

/** How a jail gets the right to build itself, and whom the script then runs as. */
export interface Identity {
  userNamespace: boolean;
  /** The launcher's uid, when it is not the server's. */
  uid?: number;
}

export interface JailPlan {
  userNamespace: boolean;
  /** Shown read-only, each at its own path. Nothing else of the host is there. */
  paths: string[];
  command: Command;
}

export type Jail = (plan: JailPlan) => Command;

/** Best first. Root in a container may lack the right to mount, and another uid may not reach root's home. */
export function identities(): Identity[] {
  if (process.getuid?.() !== 0) return [{ userNamespace: true }];
  return [{ userNamespace: false }, { userNamespace: true, uid: SCRIPT_UID }, { userNamespace: true }];
}

export function jailedLaunch(jail: Jail, identity: Identity, program: Program, memoryMb: number): Launch {
  const { userNamespace, uid } = identity;
  const wanted = [...new Set([...SYSTEM_PATHS, ...program.reads])].filter((path) => existsSync(path));
  const paths = wanted.filter((path) => !wanted.some((folder) => path.startsWith(`${folder}/`)));
  const becomeUser = userNamespace ? [] : [`--reuid=${SCRIPT_UID}`, `--regid=${SCRIPT_UID}`, "--clear-groups"];
  const command: Command = [
    "setpriv",
    ...becomeUser,
    ...["--no-new-privs", "--inh-caps=-all", "--bounding-set=-all"],
    ...[
      "prlimit",
      `--data=${memoryMb * MB + (program.reservedBytes ?? 0)}`,
      `--nproc=${SCRIPT_LIMITS.processes}`,
      "--core=0",
    ],
    ...["env", "-i", ...program.command],
  ];
  return { command: jail({ userNamespace, paths, command }), uid, memoryMb };
}
