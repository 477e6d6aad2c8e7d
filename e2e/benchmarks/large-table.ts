import assert from "node:assert/strict";
import { chromium } from "@playwright/test";
import config from "../../playwright.config.ts";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";
import type { Run } from "../../shared/run/run.ts";
import { greatest, slowestHealthMs, timed } from "./measure.ts";
import { serverMemoryMb } from "./server-usage.ts";
import { inWorkspace, type Member } from "./workspace.ts";

interface TableFigures {
  rows: number;
  file_mb: number;
  upload_ms: number;
  run_ms: number;
  download_ms: number;
  total_ms: number;
  /** The server and its sandboxes, without Postgres. */
  peak_memory_mb: number;
  slowest_health_ms: number;
  /** From asking for the run's address, with an empty cache, to the first row on screen. */
  open_ms: number;
}

const APP = {
  name: "Large orders",
  input_schema: [
    { id: "orders", label: "Orders", type: "file", format: "csv", columns: [{ name: "total", type: "number" }] },
  ],
  stages: [
    {
      id: "filter",
      stage_type: "script",
      script_lang: "node",
      script_code: "export default (ctx) => ({ large: ctx.artifacts.orders.filter((row) => row.total >= 500) });",
      artifact_defs: [{ id: "large", format: "csv" }],
    },
  ],
};

const CITIES = ["Lyon", "Zürich", "Osaka", '"Portland, OR"', "Nairobi"];

/** About 80 bytes a row. The odd rows pass the filter. */
function orderLine(n: number): string {
  const total = (n % 2) * 500 + (n % 499) + 0.25;
  const day = `2027-0${1 + (n % 9)}-1${n % 10}`;
  return `${String(n).padStart(7, "0")},Customer ${n},buyer${n}@example.com,${CITIES[n % 5]},${day},${total},paid\r\n`;
}

export function ordersCsv(numbers: number[]): Buffer<ArrayBuffer> {
  return Buffer.from(`id,customer,email,city,day,total,status\r\n${numbers.map(orderLine).join("")}`);
}

async function filterOverRest(user: TestUser, appId: string, file: Buffer<ArrayBuffer>) {
  const form = new FormData();
  form.set("file", new File([file], "orders.csv"));
  const [upload, upload_ms] = await timed(() => user.rest("POST", "/api/files", form));
  const input = { orders: upload.body.id };
  const [{ body }, run_ms] = await timed(() => user.rest("POST", `/api/apps/${appId}/run?wait=120`, { input }));
  assert.equal(body.status, "completed", JSON.stringify(body.error ?? body));
  const run: Run = body;
  const [result, download_ms] = await timed(async () =>
    (await user.fetch(`/api/artifacts/${run.artifacts[0]?.id}/download`)).arrayBuffer(),
  );
  return { run, result, times: { upload_ms, run_ms, download_ms, total_ms: upload_ms + run_ms + download_ms } };
}

async function timeOpening(url: string, user: Member, run: Run): Promise<number> {
  const browser = await chromium.launch(config.use?.launchOptions);
  try {
    const context = await browser.newContext();
    await user.signIn(context);
    const page = await context.newPage();
    const [, ms] = await timed(async () => {
      await page.goto(`${url}/apps/${run.app_id}/run?run=${run.id}`, { waitUntil: "commit" });
      await page.waitForFunction(() => document.body?.textContent?.includes("buyer1@example.com"), null, {
        timeout: 120_000,
      });
    });
    return ms;
  } finally {
    await browser.close();
  }
}

/**
 * Uploads a table, filters it with a script and downloads the result, on a new server that has done no other run.
 */
export async function measureLargeTable(rows: number): Promise<TableFigures> {
  const numbers = Array.from({ length: rows }, (_, n) => n);
  const [file, expected] = [ordersCsv(numbers), ordersCsv(numbers.filter((n) => n % 2 === 1))];
  return inWorkspace({}, async ({ server, user }) => {
    const app = await user.rest("POST", "/api/apps", APP);
    const done = new AbortController();
    const [{ run, result, times }, peak_memory_mb, slowest_health_ms] = await Promise.all([
      filterOverRest(user, app.body.id, file).finally(() => done.abort()),
      greatest(() => serverMemoryMb(server.pid()), 100, done.signal),
      slowestHealthMs(server.url, done.signal),
    ]);
    assert(expected.equals(Buffer.from(result)), "The download is not the rows that pass the filter.");
    const open_ms = await timeOpening(server.url, user, run);
    return { rows, file_mb: Math.round(file.length / 1e5) / 10, ...times, peak_memory_mb, slowest_health_ms, open_ms };
  });
}
