import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { distPath } from "../config/index.ts";
import { MB, SCRIPT_LIMITS } from "./limits.ts";

type Command = [program: string, ...args: string[]];

/** How to start one interpreter. */
export interface Launch {
  command: Command;
  uid?: number;
  memoryMb: number;
  /** It has processes and a /tmp of its own. */
  isJailed?: boolean;
}

/** An interpreter with its runner, before anything confines it. */
export interface Program {
  command: Command;
  /** The files and folders that it must be able to read. */
  reads: string[];
  /** Memory that it maps before any script runs, which should not come out of the script's allowance. */
  reservedBytes?: number;
}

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
interface Identity {
  userNamespace: boolean;
  /** The launcher's uid, when it is not the server's. */
  uid?: number;
}

interface JailPlan {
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
    ...["env", "-i", ...program.command, "jailed"],
  ];
  return { command: jail({ userNamespace, paths, command }), uid, memoryMb, isJailed: true };
}

/** `setpriv` uses these to give up everything, these included. */
const CAPABILITIES = ["CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"];

export function bubblewrap({ userNamespace, paths, command }: JailPlan): Command {
  return [
    findOnPath("bwrap")[0] ?? "bwrap",
    "--die-with-parent",
    ...(userNamespace ? ["--unshare-user"] : []),
    ...["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--hostname", "sandbox"],
    ...["--cap-drop", "ALL", ...CAPABILITIES.flatMap((capability) => ["--cap-add", capability])],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...["--perms", "1777", "--size", String(SCRIPT_LIMITS.tmpMb * MB), "--tmpfs", "/tmp"],
    // The folders that a bind makes by itself are closed to the script's uid.
    ...paths.flatMap((path) => ["--dir", dirname(path), "--ro-bind", path, path]),
    // Otherwise / and /dev would be writable memory of no fixed size.
    ...["/proc", "/dev", "/"].flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", "/tmp", "--", ...command],
  ];
}

/**
 * Takes the paths, `--`, and the command. The new root is built over /sys, which no path comes from. The shell stays
 * as process 1 (hence the last line): a script could otherwise clear the signal that ends it with its parent.
 */
const BUILD_JAIL = `set -eu
PATH=/usr/sbin:/usr/bin:/sbin:/bin
umask 022
mount -n -t tmpfs -o mode=755,nosuid tmpfs /sys
cd /sys
mkdir tmp proc dev old
mount -n -t tmpfs -o mode=1777,nosuid,nodev,size=${SCRIPT_LIMITS.tmpMb}m tmpfs tmp
mount -n -t proc -o ro,nosuid,nodev,noexec proc proc
for device in null zero random urandom; do
  : > "dev/$device"
  mount -n --bind "/dev/$device" "dev/$device"
done
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir -p ".$1"; else mkdir -p ".\${1%/*}"; : > ".$1"; fi
  mount -n --bind "$1" "/sys$1"
  mount -n -o remount,bind,ro "/sys$1"
  shift
done
shift
pivot_root . old
cd /tmp
umount -n -l /old
mount -n -o remount,bind,ro /
"$@"
exit $?`;

export function unshare({ userNamespace, paths, command }: JailPlan): Command {
  return [
    "setpriv",
    "--pdeathsig=KILL",
    "unshare",
    ...(userNamespace ? ["--user", "--map-root-user"] : []),
    ...["--mount", "--pid", "--net", "--ipc", "--uts", "--fork", "--kill-child"],
    ...["sh", "-c", BUILD_JAIL, "sh", ...paths, "--", ...command],
  ];
}

/** An interpreter has no TypeScript loader, so the runners always come from the build. */
const RUNNERS = distPath("server/platform/sandbox/runners");
const PYTHON_RUNNER = join(RUNNERS, "python_main.py");

/** The rest is for Buffers, stacks and compiled code. */
const HEAP_SHARE = 0.75;
/** Many jails share the cores and the memory, so each collects on one thread and keeps a small young generation. */
const FRUGAL = ["--single-threaded-gc", "--max-semi-space-size=4"];

const execute = promisify(execFile);

/** Node 24 maps half a gigabyte for compiled code, and `prlimit --data` counts it although it is never touched. */
async function reservedByNode(): Promise<number> {
  if (process.platform !== "linux") return 0;
  const readStatus = 'fs.readFileSync("/proc/self/status", "utf8")';
  const { stdout } = await execute(process.execPath, ["-p", readStatus], { env: {} });
  return Number(/^VmData:\s+(\d+) kB/m.exec(stdout)?.[1] ?? 0) * 1024;
}

export async function nodeProgram(memoryMb: number): Promise<Program> {
  const node = realpathSync(process.execPath);
  const heap = `--max-old-space-size=${Math.floor(memoryMb * HEAP_SHARE)}`;
  return {
    command: [node, heap, ...FRUGAL, "--no-warnings", join(RUNNERS, "node-main.js")],
    // package.json is what tells Node that the runner is a module.
    reads: [node, join(node, "../../lib"), RUNNERS, distPath("../package.json")],
    reservedBytes: await reservedByNode(),
  };
}

export function quickJsProgram(memoryMb: number): Program {
  // QuickJS must reach its own stack limit, which a script's author is told about, before V8 reaches this one.
  const stack = "--stack-size=6000";
  return { command: [process.execPath, stack, join(RUNNERS, "quickjs-main.js"), String(memoryMb)], reads: [] };
}

const WHERE_IS_PYTHON = `import os, sys
assert sys.version_info >= (3, 9)
print(os.path.realpath(sys.executable)); print(os.path.realpath(sys.base_prefix))`;

/** Each Python on the PATH is asked where it really lives, because a pyenv shim cannot run inside a jail. */
export async function* pythonPrograms(): AsyncGenerator<Program> {
  for (const candidate of findOnPath("python3")) {
    const answer = await execute(candidate, ["-I", "-S", "-c", WHERE_IS_PYTHON], { timeout: 20_000 }).catch(
      () => undefined,
    );
    const [python, prefix] = answer?.stdout.split("\n") ?? [];
    if (!python || !prefix) continue;
    yield {
      // With one hash seed, a script that starts again goes through its sets in the same order.
      command: ["env", "PYTHONHASHSEED=0", python, "-s", "-S", "-B", "-X", "utf8", PYTHON_RUNNER],
      reads: [python, join(prefix, "lib"), join(prefix, "lib64"), PYTHON_RUNNER, join(RUNNERS, "python_runner")],
    };
  }
}

/** Every program of this name, in the order of the server's PATH. */
function findOnPath(name: string): string[] {
  const folders = new Set([...(process.env.PATH ?? "").split(delimiter), "/usr/bin", "/bin"]);
  return [...folders]
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .filter((path) => existsSync(path));
}
