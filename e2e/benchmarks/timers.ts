import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { post, review, wait } from "../../server/kernel/testing/stages.ts";
import { copyRun } from "./copy-run.ts";
import { medianMs, percentile, until } from "./measure.ts";
import { cpuMsOf } from "./server-usage.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

const WAITING = 100_000;
/** Long enough for every sweep that comes each minute. */
const IDLE_SECONDS = 60;
/** Each run has begun to wait long before its time. */
const LEAD_MS = 10_000;
const FIRED = 200;
const FIRED_PER_SECOND = 20;

/** Idle time, pages and the lateness of timers, with one timer waiting and with 100,000. */
export function measureTimers() {
  return inWorkspace({}, async (workspace) => {
    const { runner, server } = workspace;
    const admin = await server.addUser("Admin", "admin");
    const app = await runner.save([wait("hold", { wait_ms: 24 * 60 * 60 * 1000 })]);
    const run = await runner.start(app);
    await until(async () => (await runner.read(run)).stage_logs[0]?.status === "waiting");
    await runner.saveAndRun([review("check")]);

    async function measure() {
      await sql`vacuum analyze`.execute(server.db);
      await sql`checkpoint`.execute(server.db);
      const page = (path: string) => medianMs(() => runner.call("GET", path), 20);
      const ofAdmin = (path: string) => medianMs(async () => (await admin.fetch(path)).text(), 20);
      return {
        idle_cpu_ms_per_second: await cpuMsOf(server, IDLE_SECONDS, () => sleep(IDLE_SECONDS * 1000)),
        all_runs_ms: await page("/api/app-executions?limit=50"),
        running_ms: await page("/api/app-executions?limit=50&status=running&waiting=false"),
        at_a_gate_ms: await page("/api/app-executions?limit=50&status=waiting"),
        app_stats_ms: await page(`/api/apps/${app}/stats`),
        apps_ms: await page("/api/apps"),
        status_ms: await ofAdmin("/api/operations"),
        late_ms: await lateness(workspace),
      };
    }
    const few = await measure();
    await copyRun(server.db, run, 2, WAITING, ["runs", "leases", "run_stages", "waits", "steps"]);
    const many = await measure();
    // Last, since the first scrape makes the server watch its event loop.
    return { few, many, metrics_ms: await medianMs(async () => (await admin.fetch("/api/metrics")).text(), 20) };
  });
}

/** From the time that a real run waits until, to when the call of its next stage arrives. */
async function lateness({ runner, service }: Workspace) {
  const late: number[] = [];
  const route = service.route(({ path }) => {
    late.push(Date.now() - Date.parse(new URL(path, service.url).searchParams.get("due") ?? ""));
    return undefined;
  });
  const app = await runner.save([wait("hold", { until: "{{due}}" }), post("tell", `${route.url}?due={{due}}`)], {
    input_schema: [{ id: "due", type: "text" }],
  });
  for (let index = 0, due = 0; index < FIRED; index++) {
    due = Math.max(due + 1000 / FIRED_PER_SECOND, Date.now() + LEAD_MS);
    await runner.start(app, { input: { due: new Date(due).toISOString() } });
  }
  await until(() => late.length === FIRED);
  return { least: percentile(late, 0), median: percentile(late, 0.5), most: percentile(late, 1) };
}
