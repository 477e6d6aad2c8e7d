import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.js";

/** Installs and builds a commit of this repository with its own scripts, or finds that done already. */
export function buildCommit(commit: string): { name: string; folder: string } {
  const git = (...args: string[]): Buffer => execFileSync("git", args, { cwd: ROOT, maxBuffer: 2 ** 30 });
  const hash = git("rev-parse", "--verify", "--end-of-options", `${commit}^{commit}`).toString().trim();
  const folder = join(cacheFolder(), hash);
  if (!existsSync(folder)) {
    const draft = `${folder}.${process.pid}`;
    mkdirSync(draft);
    execFileSync("tar", ["-x", "-C", draft], { input: git("archive", hash) });
    renameSync(draft, folder);
  }
  execFileSync(process.execPath, ["scripts/prepare.js"], { cwd: folder, stdio: "inherit" });
  return { name: hash.slice(0, 7), folder };
}

/** Not under the home folder, which the account that runs a jail for root cannot enter. */
function cacheFolder(): string {
  const { uid } = userInfo();
  const folder = join(tmpdir(), `stagecraft-commits-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o755 });
  if (lstatSync(folder).uid !== uid) throw new Error(`${folder} belongs to another account. Remove it, or set TMPDIR.`);
  return folder;
}
