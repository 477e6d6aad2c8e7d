import { type ChildProcess, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { readSecretFile, type Settings, StartupError } from "../../config/index.ts";
import { connectDedicated } from "../connect.ts";
import {
  type Cluster,
  clusterFailure,
  findBinaries,
  handOver,
  initCluster,
  launchCluster,
  postgresAccount,
  ROLE,
} from "./cluster.ts";

export interface EmbeddedPostgres {
  url: string;
  /** Postgres stops once every process that uses it has let go, or has died. */
  release(): Promise<void>;
}

const POLL_MS = 50;
const RELAUNCH_MS = 500;
const MAX_FAILURES = 20;
const BUSY_LIMIT_MS = 120_000;
const REVIVE_MS = 2000;

/** Joins the private Postgres in the data folder, creating and starting it as needed. */
export async function useEmbeddedPostgres(settings: Pick<Settings, "dataDir" | "postgres">): Promise<EmbeddedPostgres> {
  const folder = join(settings.dataDir, "postgres");
  const password = await readSecretFile(join(folder, "password"));
  const cluster = await prepareCluster(folder, settings.postgres);
  const lease = await open(join(folder, "lease"), "r+");
  const urlOn = (port: number): string => `postgres://${ROLE}:${password}@127.0.0.1:${port}/postgres`;
  const port = await ensureRunning(cluster, urlOn).catch(async (error: unknown) => {
    await lease.close();
    throw error;
  });
  const reviver = setInterval(async () => {
    if (!(await runningPostmaster(folder))) launchCluster(cluster, port);
  }, REVIVE_MS).unref();

  return {
    url: urlOn(port),
    async release(): Promise<void> {
      clearInterval(reviver);
      await lease.close();
      do await sleep(POLL_MS);
      while ((await runningPostmaster(folder))?.status === "stopping");
    },
  };
}

async function prepareCluster(folder: string, source: Settings["postgres"]): Promise<Cluster> {
  const account = postgresAccount(folder);
  const cluster = { folder, account, binaries: await findBinaries(source, account, folder) };
  handOver(folder, account);
  const { stderr, error } = spawnSync("mkfifo", ["-m", "600", join(folder, "lease")]);
  if (!existsSync(join(folder, "lease"))) {
    throw new StartupError(
      error ? "The embedded database needs mkfifo on the PATH." : `The data folder cannot hold a database: ${stderr}`,
    );
  }
  await initCluster(cluster);
  return cluster;
}

/**
 * Postgres's own lock file settles a race between two launches: the loser exits, and its process finds the winner.
 * Only Postgres can tell a stale lock file from a live one, so we launch even while the file says that it is busy.
 */
async function ensureRunning(cluster: Cluster, urlOn: (port: number) => string): Promise<number> {
  const deadline = Date.now() + BUSY_LIMIT_MS;
  let watchdog: ChildProcess | undefined;
  for (let failures = 0; ; await sleep(POLL_MS)) {
    const postmaster = await runningPostmaster(cluster.folder);
    if (postmaster?.status === "ready" && (await answers(urlOn(postmaster.port)))) return postmaster.port;
    if (watchdog?.exitCode === null && !watchdog.signalCode) continue;
    if (watchdog) {
      if (!postmaster || postmaster.status === "ready") failures++;
      if (failures === MAX_FAILURES || Date.now() > deadline) throw clusterFailure(cluster, "did not start");
      await sleep(RELAUNCH_MS);
    }
    watchdog = launchCluster(cluster, await freePort());
  }
}

async function runningPostmaster(folder: string): Promise<{ port: number; status?: string } | undefined> {
  try {
    const [pid, , , port, , , , status] = (await readFile(join(folder, "cluster", "postmaster.pid"), "utf8")).split(
      "\n",
    );
    process.kill(z.coerce.number().positive().parse(pid), 0);
    return { port: Number(port), status: status?.trim() };
  } catch {
    return undefined;
  }
}

async function answers(url: string): Promise<boolean> {
  try {
    const client = await connectDedicated(url, { name: "stagecraft", timeoutMs: 10_000 });
    await client.end();
    return true;
  } catch {
    return false;
  }
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = z.object({ port: z.number() }).parse(probe.address());
  await once(probe.close(), "close");
  return port;
}
