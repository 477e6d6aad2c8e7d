import { SCRIPT_LIMITS } from "../limits.ts";
import type { JailPlan } from "./jail.ts";
import type { Command } from "./launch.ts";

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
