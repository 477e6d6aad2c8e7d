import { readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { build } from "rolldown";
import { ROOT } from "./run.js";

/** Needed at every start, and made of many files each. None reads a file of its own package. */
const INLINED =
  /^(@fastify|@trpc|ajv|better-auth|diff|fastify|graphile-worker|jschardet|kysely|openai|prom-client|undici|zod)(\/|$)/;

/** Their objects pass between Stagecraft and the packages above, so there must be one copy of each. */
const SHARED = ["pg", "pino"];

/**
 * @param {string} id
 * @param {string | undefined} importer
 * @returns {boolean}
 */
function isExternal(id, importer) {
  if (importer === undefined || !/^[@a-z]/.test(id)) return false;
  return relative(ROOT, importer).includes("node_modules") ? SHARED.includes(id) : !INLINED.test(id);
}

const RUNNERS = "server/platform/sandbox/runners";

// Every realm and QuickJS runtime evaluates this as one plain script.
await build({
  cwd: ROOT,
  input: `${RUNNERS}/guest.ts`,
  output: { file: `dist/${RUNNERS}/guest.bundle.js`, format: "iife", name: "guest", comments: false },
});

// Unbundled, Node spends most of a start finding and linking some 2,000 modules.
await build({
  cwd: ROOT,
  input: "server/entry/cli/main.ts",
  platform: "node",
  external: isExternal,
  output: { dir: "dist/server/cli", chunkFileNames: "parts/[name]-[hash].js", comments: { jsdoc: false } },
});

// A thread starts for one job. It loads only what that job uses, although modules are imported through their index.ts.
const tasks = readdirSync(join(ROOT, "server"), { recursive: true, encoding: "utf8" }).filter((path) =>
  path.endsWith(".thread.ts"),
);
await build({
  cwd: ROOT,
  input: Object.fromEntries(tasks.map((path) => [basename(path, ".ts"), join("server", path)])),
  platform: "node",
  external: isExternal,
  treeshake: {
    moduleSideEffects: (id, isExternal) =>
      !isExternal && relative(ROOT, id).includes("node_modules") ? undefined : false,
  },
  output: { dir: "dist/server/threads", chunkFileNames: "parts/[name]-[hash].js", comments: { jsdoc: false } },
});
