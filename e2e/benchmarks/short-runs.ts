import assert from "node:assert/strict";
import { sql } from "kysely";
import { Pool } from "undici";
import { agent, script } from "../../server/kernel/testing/stages.ts";
import { type DatabaseWork, databaseWork } from "./database-work.ts";
import { inParallel, type Speed, speedOf } from "./measure.ts";
import { type CpuSplit, cpuSplit, parentOf } from "./server-usage.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

interface RunFigures extends Speed {
  per_run: DatabaseWork;
  /** Runs may then share a commit. */
  per_run_at_16: DatabaseWork;
  cpu_ms_per_run: CpuSplit;
}

const COUNTED_ALONE = 40;
const COUNTED_TOGETHER = 96;

const input_schema = [{ id: "n", type: "number", required: true }];

export function measureScripts(): Promise<RunFigures> {
  const stages = Array.from({ length: 10 }, (_, index) =>
    script(`step_${index}`, index === 0 ? "ctx.input.n * 100" : "ctx.artifacts.out + 1"),
  );
  return inWorkspace({}, async (workspace) =>
    measureRuns(workspace, await workspace.runner.save(stages, { input_schema })),
  );
}

export function measureAgent(): Promise<RunFigures> {
  return inWorkspace({}, async (workspace) => {
    const { model, service, runner } = workspace;
    const call = { name: "http_request", arguments: { url: service.route().url } };
    let answers = 0;
    model.script(({ turn }) => {
      // Keeping every request would cost the harness time in garbage collection.
      model.requests.length = 0;
      return turn === 0 ? { calls: [call] } : `Answer ${++answers}.`;
    });
    const stage = agent("look_up", { goal: "Look up order {{n}} and report on it.", skills: ["http"] });
    return measureRuns(workspace, await runner.save([stage], { input_schema }));
  });
}

async function measureRuns({ server: { db, pid, url }, user }: Workspace, appId: string): Promise<RunFigures> {
  const client = new Pool(url);
  const path = `/api/apps/${appId}/run?wait=50`;
  const headers = { authorization: `Bearer ${user.token}`, "content-type": "application/json" };
  let runs = 0;
  // Each run has its own input, so that no artifact is one that is already stored.
  async function run(): Promise<void> {
    const reply = await post(client, { path, headers, body: `{"input":{"n":${++runs}}}` });
    assert(JSON.parse(reply).status === "completed", reply);
  }

  try {
    const { rows } = await sql<{ pid: number }>`select pg_backend_pid() as pid`.execute(db);
    const postmaster = parentOf(rows[0]?.pid ?? assert.fail());
    const before = cpuSplit(pid(), postmaster);
    const speed = await speedOf(run);
    const after = cpuSplit(pid(), postmaster);
    const cpu = (part: keyof CpuSplit) => Number(((after[part] - before[part]) / runs).toFixed(1));
    const split = {
      server: cpu("server"),
      postgres: cpu("postgres"),
      benchmark: cpu("benchmark"),
      other: cpu("other"),
    };

    const per_run = await databaseWork(db, COUNTED_ALONE, async () => {
      for (let count = 0; count < COUNTED_ALONE; count++) await run();
    });
    const last = runs + COUNTED_TOGETHER;
    const per_run_at_16 = await databaseWork(db, COUNTED_TOGETHER, () => inParallel(() => runs < last, run));
    return { ...speed, per_run, per_run_at_16, cpu_ms_per_run: split };
  } finally {
    await client.destroy();
  }
}

/** Without `fetch` and its streams, whose processor time would be taken from the server's. */
function post(client: Pool, request: { path: string; headers: Record<string, string>; body: string }): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    client.dispatch(
      { method: "POST", ...request },
      {
        onRequestStart() {},
        onResponseData: (_controller, chunk) => void chunks.push(chunk),
        onResponseEnd: () => resolve(Buffer.concat(chunks).toString()),
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}
