import assert from "node:assert/strict";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import { pendingGatePath, type Runner } from "../../server/kernel/testing/runner.ts";
import { numbers, review, takes } from "../../server/kernel/testing/stages.ts";
import { greatest, timed } from "./measure.ts";
import { serverMemoryMb } from "./server-usage.ts";
import { inWorkspace } from "./workspace.ts";

/** Prepares its input, and gives the request whose answer is timed. That gives the start of the answer. */
type Case = (user: TestUser, runner: Runner) => Promise<() => Promise<string>>;

const tableField = (id: string) => ({ id, label: id, type: "file", format: "csv" });

function tableStage(tool: string, args: object) {
  return { id: "made", stage_type: "tool", tool, arguments: args, artifact_defs: [{ id: "rows", format: "csv" }] };
}

function runOn(tool: string, args: object, files: () => Record<string, string>): Case {
  return async (user, runner) => {
    const texts = Object.entries(files());
    const app = await runner.save([tableStage(tool, args)], { input_schema: texts.map(([id]) => tableField(id)) });
    const input: Record<string, string> = {};
    for (const [id, text] of texts) input[id] = await uploadFile(user, `${id}.csv`, text);
    return async () => {
      const { body } = await user.rest("POST", `/api/apps/${app}/run?wait=120`, { input });
      return body.status === "completed" ? "completed" : JSON.stringify(body.error ?? body);
    };
  };
}

/** A review's answer is the one JSON body that may have 100 MB. */
function answerReview(rows: () => string): Case {
  return async (user, runner) => {
    const run = await runner.saveAndRun([numbers("load", 1), review("check", takes({ rows: "load.out" }))]);
    const body = Buffer.from(`{"action":"approved","artifacts":{"rows":${rows()}}}`);
    return async () => {
      const headers = { "content-type": "application/json" };
      const reply = await user.fetch(pendingGatePath(run), { method: "POST", headers, body });
      return `${reply.status} ${(await reply.text()).slice(0, 300)}`;
    };
  };
}

const amountLine = (n: number): string => `${n},"$${((n * 7919) % 999) + 1},${String(n % 1000).padStart(3, "0")}.50"\n`;

const CASES: Record<string, [Case, expected: RegExp]> = {
  csv_of_24m_rows: [
    runOn("table_dedupe", {}, () => ({ rows: `a,b\n${"1,2\n".repeat(24_000_000)}` })),
    /more than 1,000,000 rows/,
  ],
  json_of_90mb_in_small_values: [answerReview(() => `[${"{},".repeat(30_000_000)}{}]`), /^413/],
  json_of_90mb_in_one_table: [answerReview(() => `"n,note\\n${`1,${"x".repeat(996)}\\n`.repeat(90_000)}"`), /^200/],
  join_of_2gb: [
    runOn("table_join", { on: [{ column: "key" }] }, () => ({
      left: `key,a\n${`k,${"x".repeat(1000)}\n`.repeat(1000)}`,
      right: `key,b\n${`k,${"y".repeat(1000)}\n`.repeat(1000)}`,
    })),
    /more than 200 MB/,
  ],
  sort_of_1m_amounts: [
    runOn("table_sort", { by: [{ column: "amount" }] }, () => ({
      rows: `id,amount\n${Array.from({ length: 1_000_000 }, (_, n) => amountLine(n)).join("")}`,
    })),
    /^completed$/,
  ],
};

/** Of the server's event loop, since the last time that this was asked. */
async function longestHoldMs(admin: TestUser): Promise<number> {
  const metrics = await (await admin.fetch("/api/metrics")).text();
  const [, seconds] = /^\w*eventloop_lag_max_seconds\S* (\S+)$/m.exec(metrics) ?? assert.fail(metrics);
  return Math.round(Number(seconds) * 1000);
}

/** How soon input at or past a limit is answered, and how long the server is held meanwhile. Each has a new server. */
export async function measureLimits(): Promise<Record<string, Record<string, number>>> {
  const figures: Record<string, Record<string, number>> = {};
  for (const [name, [prepare, expected]] of Object.entries(CASES)) {
    await inWorkspace({}, async ({ server, user, runner }) => {
      const ask = await prepare(user, runner);
      const admin = await server.addUser("Admin", "admin");
      await longestHoldMs(admin);
      const done = new AbortController();
      const [[answer, answer_ms], peak_memory_mb] = await Promise.all([
        timed(ask).finally(() => done.abort()),
        greatest(() => serverMemoryMb(server.pid()), 100, done.signal),
      ]);
      assert.match(answer, expected);
      figures[name] = { answer_ms, longest_hold_ms: await longestHoldMs(admin), peak_memory_mb };
    });
  }
  return figures;
}
