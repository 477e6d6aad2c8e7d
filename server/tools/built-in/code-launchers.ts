// Scripts that run an agent's program. Each takes `input.code`, `input.most_bytes`, `input.most_chars` and the files in
// `artifacts` by name, and returns `{ output, exit, files: [{ name, bytes }] }` with the files that are new or changed.
// The program is a process of its own, so that it ends, exits and fails just as it would in a terminal.

export const NODE_LAUNCHER = `
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
export default function ({ input, artifacts }) {
  const home = fs.mkdtempSync("/tmp/run-");
  const [cwd, main, log] = ["work", "main.js", "log"].map((name) => path.join(home, name));
  fs.mkdirSync(cwd);
  for (const [name, bytes] of Object.entries(artifacts)) fs.writeFileSync(path.join(cwd, name), bytes);
  fs.writeFileSync(main, input.code);
  const out = fs.openSync(log, "a+");
  const { status, signal } = spawnSync(process.execPath, [main], { cwd, stdio: ["ignore", out, out] });
  const start = Buffer.alloc(input.most_chars * 4);
  const output = start.toString("utf8", 0, fs.readSync(out, start, 0, start.length, 0));
  const files = [];
  let size = 0;
  for (const name of fs.readdirSync(cwd, { recursive: true }).sort()) {
    if (!fs.lstatSync(path.join(cwd, name)).isFile()) continue;
    const bytes = fs.readFileSync(path.join(cwd, name));
    if (Object.hasOwn(artifacts, name) && bytes.equals(artifacts[name])) continue;
    size += bytes.length;
    files.push({ name, bytes: size > input.most_bytes ? null : bytes });
  }
  return { output: output.replaceAll(main, "main.js"), exit: status ?? signal, files };
}`;

export const PYTHON_LAUNCHER = `
import pathlib, subprocess, sys, tempfile
def main(ctx):
    home = pathlib.Path(tempfile.mkdtemp(dir="/tmp"))
    cwd, program, log = home / "work", home / "main.py", home / "log"
    cwd.mkdir()
    for name, data in ctx.artifacts.items():
        (cwd / name).write_bytes(data)
    program.write_text(ctx.input["code"], "utf-8", "replace")
    with log.open("wb") as out:
        command = [sys.executable, "-u", "-B", "-X", "utf8", str(program)]
        status = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=out, stderr=out).returncode
    with log.open("rb") as out:
        output = out.read(ctx.input["most_chars"] * 4).decode("utf-8", "replace")
    files, size = [], 0
    for path in sorted(cwd.rglob("*")):
        if path.is_symlink() or not path.is_file():
            continue
        name, data = str(path.relative_to(cwd)), path.read_bytes()
        if ctx.artifacts.get(name) != data:
            size += len(data)
            files.append({"name": name, "bytes": None if size > ctx.input["most_bytes"] else data})
    return {"output": output.replace(str(program), "main.py"), "exit": status, "files": files}
`;

/** QuickJS has no files and no processes. What the program prints arrives as the script's own prints. */
export const QUICKJS_LAUNCHER = `
export default async function ({ input, artifacts }) {
  const written = new Map();
  function readFile(name) {
    const bytes = written.get(name) ?? (Object.hasOwn(artifacts, name) && artifacts[name]);
    if (!bytes) throw new Error("There is no file " + name + ". There are: " + Object.keys(artifacts).join(", "));
    return new TextDecoder().decode(bytes);
  }
  const writeFile = (name, text) => void written.set(String(name), new TextEncoder().encode(String(text)));
  let exit = 0;
  try {
    await (async () => {}).constructor("readFile", "writeFile", input.code)(readFile, writeFile);
  } catch (error) {
    console.log(String(error));
    exit = 1;
  }
  let size = 0;
  const files = [...written].map(([name, bytes]) => ({ name, bytes: (size += bytes.length) > input.most_bytes ? null : bytes }));
  return { output: "", exit, files };
}`;
