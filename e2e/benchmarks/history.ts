import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { review, script } from "../../server/kernel/testing/stages.ts";
import { copyRun } from "./copy-run.ts";
import { medianMs } from "./measure.ts";
import { serverCpuSeconds } from "./server-usage.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

const SMALL = 100;
const IDLE_SECONDS = 10;

/** The same pages and the same idle time, before and after 1,000,000 past runs and 10,000 waiting reviews. */
export function measureHistory() {
  return inWorkspace({}, async (workspace) => {
    const { runner, server } = workspace;
    const past = await runner.saveAndRun([script("only", "1")]);
    const waiting = await runner.saveAndRun([review("check")]);
    await copyRun(server.db, past, 1, SMALL, ["runs", "leases", "run_stages"]);
    await copyRun(server.db, waiting, 1, SMALL, ["runs", "leases", "run_stages", "waits", "gates"]);
    const small = await measurePages(workspace, past.app_id);
    await copyRun(server.db, past, SMALL + 1, 1_000_000, ["runs", "leases", "run_stages"]);
    await copyRun(server.db, waiting, SMALL + 1, 10_000, ["runs", "leases", "run_stages", "waits", "gates"]);
    return { small, large: await measurePages(workspace, past.app_id) };
  });
}

async function measurePages({ runner, server }: Workspace, appId: string) {
  await sql`vacuum analyze`.execute(server.db);
  await sql`checkpoint`.execute(server.db);
  const page = (path: string) => medianMs(async () => assert.notEqual((await runner.call("GET", path)).length, 0), 40);
  const pages = {
    all_runs_ms: await page("/api/app-executions?limit=50"),
    app_runs_ms: await page(`/api/app-executions?limit=50&app_id=${appId}`),
    running_ms: await page("/api/app-executions?limit=50&status=running"),
    inbox_ms: await page("/api/app-executions/pending-gates?limit=50"),
    apps_ms: await page("/api/apps"),
  };
  const rowsRead = async () => {
    const { rows } = await sql<{ read: number }>`
      select tup_returned as read from pg_stat_database where datname = current_database()`.execute(server.db);
    return rows[0]?.read ?? 0;
  };
  // A connection reports its counts up to 10 s late.
  await sleep(11_000);
  const before = { cpu: await serverCpuSeconds(server.pid()), read: await rowsRead() };
  await sleep(IDLE_SECONDS * 1000);
  return {
    ...pages,
    idle_cpu_percent: Number((((await serverCpuSeconds(server.pid())) - before.cpu) * (100 / IDLE_SECONDS)).toFixed(1)),
    idle_rows_read_per_second: Math.round(((await rowsRead()) - before.read) / IDLE_SECONDS),
  };
}
