import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { startTestPostgres } from "../../server/platform/db/testing/test-postgres.ts";
import { measureFloor } from "./floor.ts";
import { measureHistory } from "./history.ts";
import { measureLargeTable } from "./large-table.ts";
import { measureLimits } from "./limits.ts";
import { measureRestart } from "./restart.ts";
import { measureSearch } from "./search.ts";
import { measureAgent, measureScripts } from "./short-runs.ts";
import { measureSlowModel } from "./slow-model.ts";
import { measureStreaming } from "./streaming.ts";

const WORKLOADS: Record<string, (postgresUrl: string) => Promise<unknown>> = {
  floor: measureFloor,
  scripts: measureScripts,
  agent: measureAgent,
  streaming: measureStreaming,
  "slow-model": measureSlowModel,
  restart: measureRestart,
  table: () => measureLargeTable(100_000),
  "long-table": () => measureLargeTable(1_000_000),
  limits: measureLimits,
  async canvas() {
    const args = ["playwright", "test", "--config", "e2e/benchmarks/canvas.config.ts"];
    return spawnSync("npx", args, { stdio: "inherit" }).status === 0 ? "met its targets" : "missed a target";
  },
  search: measureSearch,
  // Last, since Postgres is busy with its rows for a while afterwards.
  history: measureHistory,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(WORKLOADS, name));
if (unknown) throw new Error(`There is no workload ${unknown}. Choose from: ${Object.keys(WORKLOADS).join(", ")}.`);

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}`);
const postgres = await startTestPostgres("on");
process.env.TEST_POSTGRES_URL = postgres.url;
try {
  for (const [name, measure] of Object.entries(WORKLOADS)) {
    if (asked.length === 0 || asked.includes(name)) console.log(name, await measure(postgres.url));
  }
} finally {
  await postgres.stop();
}
