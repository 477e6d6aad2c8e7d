import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { runStagecraft, spawnStagecraft } from "../../../../e2e/support/stagecraft-process.ts";
import { createApiClient } from "../../../entry/http/testing/api-client.ts";
import { useEmbeddedPostgres } from "./embedded-postgres.ts";

/** Inside a folder that only its owner may enter, as root's home is. */
async function privateDataDir(): Promise<string> {
  const home = await mkdtemp(join(tmpdir(), "stagecraft home "));
  onTestFinished(() => rm(home, { recursive: true, force: true, maxRetries: 5 }));
  return join(home, "data");
}

function pidFile(dataDir: string): string {
  return join(dataDir, "postgres", "cluster", "postmaster.pid");
}

async function postmasterPid(dataDir: string): Promise<number> {
  return Number.parseInt(await readFile(pidFile(dataDir), "utf8"), 10);
}

async function show(url: string, setting: string): Promise<string> {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client.query(`show ${setting}`).finally(() => client.end());
  return rows[0][setting];
}

test("users that start together share one cluster, which lasts until the last lets go", async () => {
  const settings = { dataDir: await privateDataDir(), postgres: "npm" } as const;
  const [first, second] = await Promise.all([useEmbeddedPostgres(settings), useEmbeddedPostgres(settings)]);
  expect(second.url).toBe(first.url);
  expect(await show(first.url, "server_version")).toMatch(/^18\./);
  expect(await show(first.url, "server_encoding")).toBe("UTF8");
  expect(await show(first.url, "listen_addresses")).toBe("127.0.0.1");
  await expect(show(first.url.replace(/:[^:]+@/, ":wrong@"), "port")).rejects.toThrow("password authentication failed");

  await first.release();
  await show(second.url, "port");
  await second.release();
  await expect.poll(() => existsSync(pidFile(settings.dataDir))).toBe(false);

  const later = await useEmbeddedPostgres({ ...settings, postgres: "auto" });
  expect(await show(later.url, "server_version")).toMatch(/^18\./);
  await later.release();

  await writeFile(join(settings.dataDir, "postgres", "cluster", "PG_VERSION"), "99\n");
  await expect(useEmbeddedPostgres(settings)).rejects.toThrow("made by PostgreSQL 99");
}, 180_000);

test("the workspace outlives kill -9 of the server and of Postgres, and neither leaves an orphan", async () => {
  const dataDir = await privateDataDir();
  const env = { STAGECRAFT_DATA_DIR: dataDir };
  const first = await spawnStagecraft(["start"], env);
  onTestFinished(() => first.signal("SIGKILL"));
  await runStagecraft(["users", "add", "kept@example.com"], env);

  await first.stop("SIGKILL");
  await expect.poll(() => existsSync(pidFile(dataDir))).toBe(false);

  const token = (await runStagecraft(["tokens", "create", "kept@example.com"], env)).stdout.trim();
  const second = await spawnStagecraft(["start"], env);
  onTestFinished(() => second.signal("SIGKILL"));
  const { trpc } = createApiClient(second.url, { authorization: `Bearer ${token}` });
  const killed = await postmasterPid(dataDir);
  process.kill(killed, "SIGKILL");
  await expect.poll(() => postmasterPid(dataDir)).not.toBe(killed);
  await expect.poll(() => trpc.accounts.members.query()).toMatchObject([{ email: "kept@example.com" }]);

  expect((await second.stop()).code).toBe(0);
  await expect.poll(() => existsSync(pidFile(dataDir))).toBe(false);
}, 180_000);
