import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { z } from "zod";
import { ROOT } from "../../scripts/run.js";
import { startTestPostgres } from "../../server/platform/db/testing/test-postgres.ts";
import { isRecord } from "../../shared/json.ts";
import { buildCommit } from "../support/build-commit.ts";
import { measureEvents } from "./events.ts";
import { measureFairness } from "./fairness.ts";
import { measureFloor } from "./floor.ts";
import { measureGroups } from "./groups.ts";
import { measureHistory } from "./history.ts";
import { measureLargeTable } from "./large-table.ts";
import { measureLimits } from "./limits.ts";
import { percentile } from "./measure.ts";
import { measureRestart } from "./restart.ts";
import { measureReviews } from "./reviews.ts";
import { measureRounds } from "./rounds.ts";
import { measureScriptMemory } from "./script-memory.ts";
import { measureSearch } from "./search.ts";
import { measureAgent, measureScripts } from "./short-runs.ts";
import { measureSlowModel } from "./slow-model.ts";
import { measureStoredTables } from "./stored-tables.ts";
import { measureStreaming } from "./streaming.ts";
import { measureTableMemory } from "./table-memory.ts";
import { measureTimers } from "./timers.ts";

type Workload = (postgresUrl: string) => Promise<unknown>;

const WORKLOADS: Record<string, Workload> = {
  floor: measureFloor,
  scripts: measureScripts,
  agent: measureAgent,
  streaming: measureStreaming,
  "slow-model": measureSlowModel,
  reviews: measureReviews,
  rounds: measureRounds,
  groups: measureGroups,
  fairness: measureFairness,
  events: measureEvents,
  restart: measureRestart,
  table: () => measureLargeTable(100_000),
  "long-table": () => measureLargeTable(1_000_000),
  limits: measureLimits,
  "script-memory": measureScriptMemory,
  "table-memory": measureTableMemory,
  async canvas() {
    const args = ["playwright", "test", "--config", "e2e/benchmarks/canvas.config.ts"];
    return spawnSync("npx", args, { stdio: "inherit" }).status === 0 ? "met its targets" : "missed a target";
  },
  search: measureSearch,
  timers: measureTimers,
  "stored-tables": measureStoredTables,
  // Last, since Postgres is busy with its rows for a while afterwards.
  history: measureHistory,
};

/**
 * What another commit is measured on. The rest start no server, fill this tree's tables directly, or would have a
 * server with no memory budget exhaust the machine.
 */
const COMPARED = [
  "scripts",
  "agent",
  "streaming",
  "slow-model",
  "reviews",
  "fairness",
  "restart",
  "table",
  "long-table",
  "limits",
];

const { values, positionals: asked } = parseArgs({
  allowPositionals: true,
  options: { against: { type: "string" }, rounds: { type: "string" } },
});
const unknown = asked.find((name) => !Object.hasOwn(WORKLOADS, name));
if (unknown) throw new Error(`There is no workload ${unknown}. Choose from: ${Object.keys(WORKLOADS).join(", ")}.`);
const rounds = z.coerce
  .number()
  .int()
  .positive()
  .safeParse(values.rounds ?? (values.against ? 3 : 1)).data;
if (!rounds) throw new Error("--rounds takes a whole number, 1 or more.");

const here = { name: "this tree", folder: ROOT };
const other = values.against === undefined ? undefined : buildCommit(values.against);

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}`);
const postgres = await startTestPostgres("on");
process.env.TEST_POSTGRES_URL = postgres.url;
process.env.TEST_POSTGRES_LOG = postgres.log;
try {
  for (const [name, workload] of Object.entries(WORKLOADS)) {
    if (asked.length > 0 && !asked.includes(name)) continue;
    console.log(`\n${name}${rounds > 1 ? `, the median of ${rounds} rounds` : ""}`);
    print(await inTurns(workload, other && COMPARED.includes(name) ? [other, here] : [here], rounds));
  }
} finally {
  await postgres.stop();
}

/** What one build gave for each figure, in each round. */
interface Column {
  name: string;
  folder: string;
  figures: Map<string, unknown[]>;
}

/** One server at a time, and each round in the other order, so that a machine which drifts favours neither. */
async function inTurns(workload: Workload, builds: (typeof here)[], count: number): Promise<Column[]> {
  const columns = builds.map((build): Column => ({ ...build, figures: new Map() }));
  for (let round = 0; round < count; round++) {
    for (const { name, folder, figures } of round % 2 ? columns.toReversed() : columns) {
      process.env.TEST_BUILD = folder;
      const result = await workload(postgres.url).catch((error: unknown) => {
        // That an older commit cannot do the work is a result.
        if (folder === ROOT) process.exitCode = 1;
        console.error(`It failed on ${name}:`, error);
        return { failed: `in round ${round + 1}` };
      });
      for (const [figure, value] of flatten(result)) figures.set(figure, [...(figures.get(figure) ?? []), value]);
    }
  }
  return columns;
}

function flatten(value: unknown, path: string[] = []): [string, unknown][] {
  if (!isRecord(value)) return [[path.join(".") || "result", value]];
  return Object.entries(value).flatMap(([key, member]) => flatten(member, [...path, key]));
}

function print(columns: Column[]): void {
  const names = new Set(columns.toReversed().flatMap(({ figures }) => [...figures.keys()]));
  const rows = [...names].map((name) => {
    const cells = columns.map(({ figures }) => summarize(figures.get(name) ?? []));
    const [before, now] = cells;
    const hasRatio = typeof before === "number" && typeof now === "number" && before > 0;
    return [name, ...cells.map(String), hasRatio ? `${(now / before).toFixed(2)} ×` : ""];
  });
  const table = [["", ...columns.map(({ name }) => name), columns.length > 1 ? "ratio" : ""], ...rows];
  const width = (index: number): number => Math.max(...table.map((row) => row[index]?.length ?? 0));
  for (const row of table) {
    const cells = row.map((cell, index) => (index === 0 ? cell.padEnd(width(0)) : cell.padStart(width(index))));
    console.log(`  ${cells.join("  ").trimEnd()}`);
  }
}

function summarize(readings: unknown[]): number | string {
  const numbers = readings.filter((reading) => typeof reading === "number");
  if (numbers.length === 0 || numbers.length < readings.length) return [...new Set(readings)].join(", ");
  return percentile(numbers, 0.5);
}
