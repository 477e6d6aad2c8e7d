import assert from "node:assert/strict";
import { sql } from "kysely";
import { agent, script } from "../../server/kernel/testing/stages.ts";
import { type CpuSplit, cpuSplit, parentOf } from "./cpu-split.ts";
import { type Speed, speedOf } from "./measure.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

interface RunFigures extends Speed {
  /** Transactions that wrote, the queue's included. */
  commits_per_run: number;
  wal_kb_per_run: number;
  cpu_ms_per_run: CpuSplit;
}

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
    model.script(({ turn }) => (turn === 0 ? { calls: [call] } : `Answer ${model.requests.length}.`));
    const stage = agent("look_up", { goal: "Look up order {{n}} and report on it.", skills: ["http"] });
    return measureRuns(workspace, await runner.save([stage], { input_schema }));
  });
}

/** Each run has its own input, so that no artifact is one that is already stored. */
async function measureRuns({ runner, server }: Workspace, appId: string): Promise<RunFigures> {
  const written = async () => {
    const { rows } = await sql<{ commits: number; bytes: number; pid: number }>`
      select txid_current() as commits, (pg_current_wal_lsn() - '0/0')::bigint as bytes, pg_backend_pid() as pid
    `.execute(server.db);
    const { pid, ...counts } = rows[0] ?? assert.fail();
    return { ...counts, cpu: cpuSplit(server.pid(), parentOf(pid)) };
  };
  let runs = 0;
  const before = await written();
  const speed = await speedOf(async () => {
    const run = await runner.run(appId, { input: { n: ++runs } });
    assert.equal(run.status, "completed", run.error?.message);
  });
  const after = await written();
  const cpu = (part: keyof CpuSplit) => Math.round((after.cpu[part] - before.cpu[part]) / runs);
  return {
    ...speed,
    commits_per_run: Math.round((after.commits - before.commits) / runs),
    wal_kb_per_run: Math.round((after.bytes - before.bytes) / runs / 1000),
    cpu_ms_per_run: {
      server: cpu("server"),
      postgres: cpu("postgres"),
      benchmark: cpu("benchmark"),
      other: cpu("other"),
    },
  };
}
