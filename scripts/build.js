import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { fail, ROOT, run } from "./run.js";

const SERVER_FOLDERS = ["server", "shared", "migrations"];
const BUNDLER = "scripts/bundle-command.js";
const NOT_SHIPPED = /\.test\.tsx?$|\/(testing|__pycache__)\//;

/** @returns {void} */
export function buildServer() {
  const inputs = [...SERVER_FOLDERS, "tsconfig.json", "tsconfig.build.json", BUNDLER];
  buildIfChanged("server", "the server", inputs, () => {
    for (const folder of SERVER_FOLDERS) rmSync(join(ROOT, "dist", folder), { recursive: true, force: true });
    // Sandbox runners load their own files, and the command is then replaced by its bundle.
    if (!run("tsc", ["-p", "tsconfig.build.json"]) || !run(process.execPath, [BUNDLER])) return false;
    const assets = SERVER_FOLDERS.flatMap(filesIn).filter((file) => !file.endsWith(".ts"));
    for (const file of assets) cpSync(join(ROOT, file), join(ROOT, "dist", file));
    chmodSync(join(ROOT, "dist/server/cli/main.js"), 0o755);
    return writeSchema();
  });
}

/** @returns {boolean} */
function writeSchema() {
  const code = `import { definitionJsonSchema } from "./dist/shared/app/definition-json-schema.js";
    console.log(JSON.stringify(definitionJsonSchema(), null, 2));`;
  const { status, stdout } = spawnSync(process.execPath, ["--input-type=module", "--eval", code], {
    cwd: ROOT,
    stdio: ["ignore", "pipe", "inherit"],
  });
  if (status === 0) writeFileSync(join(ROOT, "dist/app.schema.json"), stdout);
  return status === 0;
}

/** @returns {void} */
export function buildWeb() {
  buildIfChanged("web", "the web app", ["web", "shared", "vite.config.ts"], () => {
    if (!run("vite", ["build", "--logLevel", "warn"], { NODE_ENV: "production" })) return false;
    for (const file of filesIn("dist/web/assets").filter((name) => /\.(js|css)$/.test(name))) {
      writeFileSync(join(ROOT, `${file}.gz`), gzipSync(readFileSync(join(ROOT, file))));
    }
    return true;
  });
}

/**
 * @param {string} output the folder under dist/, which keeps the fingerprint of what it was built from
 * @param {string} label
 * @param {string[]} inputs
 * @param {() => boolean} build
 * @returns {void}
 */
function buildIfChanged(output, label, inputs, build) {
  const stamp = join(ROOT, "dist", output, ".built-from");
  const hash = createHash("sha256");
  for (const file of [...inputs, "package-lock.json"].flatMap(filesIn))
    hash.update(file).update(readFileSync(join(ROOT, file)));
  const fingerprint = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === fingerprint) return;
  console.log(`Building ${label}…`);
  if (!build()) fail(`Building ${label} failed. The cause is above.`);
  writeFileSync(stamp, fingerprint);
}

/**
 * @param {string} path a file or folder of the project
 * @returns {string[]}
 */
function filesIn(path) {
  if (NOT_SHIPPED.test(path)) return [];
  if (!statSync(join(ROOT, path)).isDirectory()) return [path];
  return readdirSync(join(ROOT, path))
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}
