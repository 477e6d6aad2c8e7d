import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import type { Run } from "../../shared/run/run.ts";
import { ordersCsv } from "./large-table.ts";
import { greatest, slowestHealthMs, timed } from "./measure.ts";
import { serverMemoryMb } from "./server-usage.ts";
import { inWorkspace, type Member } from "./workspace.ts";

const CAP_MB = 2048;
const HEALTH_MS = 250;
/** 81 MB. */
const ROWS = 1_000_000;

interface LoadFigures {
  total_ms: number;
  /** The server and all that it started but Postgres. */
  peak_memory_mb: number;
  slowest_health_ms: number;
  health_target_met: boolean;
}

function filters(count: number): object {
  return {
    name: "Filters",
    input_schema: [
      {
        id: "orders",
        label: "Orders",
        type: "file",
        format: "csv",
        columns: ["customer", { name: "total", type: "number" }],
      },
    ],
    stages: Array.from({ length: count }, (_, n) => ({
      id: `filter_${n}`,
      stage_type: "tool",
      tool: "table_filter",
      // Each keeps the odd rows but for one of its own, so that no two results are one blob.
      arguments: { condition: `item.total >= 500 && item.customer != "Customer ${2 * n + 1}"` },
      artifact_inputs: [{ id: "orders", from: "input.orders" }],
      artifact_defs: [{ id: `large_${n}`, format: "csv" }],
    })),
  };
}

function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

async function runOn(user: Member, appId: string, file: Buffer<ArrayBuffer>): Promise<Run> {
  const input = { orders: await uploadFile(user, "orders.csv", file) };
  let { body } = await user.rest("POST", `/api/apps/${appId}/run?wait=120`, { input });
  while (["pending", "running"].includes(body.status))
    ({ body } = await user.rest("GET", `/api/app-executions/${body.id}?wait=120`));
  assert.equal(body.status, "completed", JSON.stringify(body.error ?? body));
  return body;
}

/** The kernel's own record of the peak, which no sampling can miss. Linux only. */
async function highWaterMb(pid: number | undefined): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, "utf8").catch(() => "");
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024);
}

/** Uploads so many different tables at once, and runs so many filters at once on each. */
function measureLoad(uploads: number, filtersOfEach: number): Promise<LoadFigures> {
  const numbersOf = (upload: number): number[] => Array.from({ length: ROWS - upload }, (_, n) => n);
  const files = Array.from({ length: uploads }, (_, upload) => ordersCsv(numbersOf(upload)));
  // The budget that a machine of that size gets by default.
  return inWorkspace({ STAGECRAFT_MEMORY_MB: String(CAP_MB / 2) }, async ({ server, user }) => {
    const app = await user.rest("POST", "/api/apps", filters(filtersOfEach));
    assert.equal(app.status, 201, JSON.stringify(app.body));
    const done = new AbortController();
    const [[runs, total_ms], sampledMb, slowest_health_ms] = await Promise.all([
      timed(() => Promise.all(files.map((file) => runOn(user, app.body.id, file)))).finally(() => done.abort()),
      greatest(() => serverMemoryMb(server.pid()), 250, done.signal),
      slowestHealthMs(server.url, done.signal),
    ]);
    const peak_memory_mb = Math.max(sampledMb, await highWaterMb(server.pid()));
    assert(peak_memory_mb <= CAP_MB, `The server took ${peak_memory_mb} MB, and its cap is ${CAP_MB} MB.`);
    // All are fetched first: making the expected rows blocks for long enough that an idle connection is closed.
    const results: { upload: number; stage_id: string; hash: string }[] = [];
    for (const [upload, run] of runs.entries()) {
      for (const { id, stage_id } of run.artifacts) {
        const bytes = await (await user.fetch(`/api/artifacts/${id}/download`)).arrayBuffer();
        results.push({ upload, stage_id, hash: hashOf(new Uint8Array(bytes)) });
      }
    }
    assert.equal(results.length, uploads * filtersOfEach);
    for (const { upload, stage_id, hash } of results) {
      const leftOut = 2 * Number(stage_id.replace("filter_", "")) + 1;
      const expected = ordersCsv(numbersOf(upload).filter((n) => n % 2 === 1 && n !== leftOut));
      assert.equal(hash, hashOf(expected), `${stage_id} kept the wrong rows.`);
    }
    return { total_ms, peak_memory_mb, slowest_health_ms, health_target_met: slowest_health_ms <= HEALTH_MS };
  });
}

export async function measureTableMemory(): Promise<Record<string, LoadFigures>> {
  return { twelve_filters: await measureLoad(1, 12), five_uploads: await measureLoad(5, 1) };
}
