import { dirname } from "node:path";
import { MB, SCRIPT_LIMITS } from "../limits.ts";
import { findOnPath } from "./find-on-path.ts";
import type { JailPlan } from "./jail.ts";
import type { Command } from "./launch.ts";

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
