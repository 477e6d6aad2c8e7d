import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { buildServer } from "./build.js";
import { install } from "./install.js";
import { ROOT } from "./run.js";

install();
buildServer();
if (existsSync(".env")) process.loadEnvFile();

const port = Number(process.env.PORT || 4400);
const api = `http://127.0.0.1:${port + 1}`;

const { createServer } = await import("vite");
const vite = await createServer({
  configFile: `${ROOT}vite.config.ts`,
  server: {
    host: "127.0.0.1",
    port,
    strictPort: true,
    // The Host header passes through unchanged, so that it still matches the page's Origin.
    proxy: { "^/(trpc|socket\\.io)/|^/api/(?!.*\\.tsx?($|\\?))": { target: api, ws: true } },
  },
});
await vite.listen();
console.log(`Open http://127.0.0.1:${port}, which reloads on change. It forwards the API to ${api}.`);

const server = spawn("node_modules/.bin/tsx", ["watch", "--clear-screen=false", "server/entry/cli/main.ts", "start"], {
  cwd: ROOT,
  stdio: "inherit",
  env: { ...process.env, PORT: String(port + 1) },
});
server.on("exit", (code) => process.exit(code));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill());
