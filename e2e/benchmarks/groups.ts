import assert from "node:assert/strict";
import { sql } from "kysely";
import { numbers, review, script, takes, wait } from "../../server/kernel/testing/stages.ts";
import type { Run } from "../../shared/run/run.ts";
import { databaseWork } from "./database-work.ts";
import { greatest, timed, until } from "./measure.ts";
import { cpuMsOf, serverMemoryMb } from "./server-usage.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

const ANSWERS = 5;

/** Several stages for each of 500 and of 5,000 items, as they are, failing, and with a review. Each has a new server. */
export async function measureGroups() {
  const figures: Record<string, unknown> = {};
  for (const items of [500, 5000]) {
    figures[`plain_${items}`] = await inWorkspace({}, (workspace) => plainGroup(workspace, items));
    figures[`failing_${items}`] = await inWorkspace({}, (workspace) => failingGroup(workspace, items));
    figures[`reviewed_${items}`] = await inWorkspace({}, (workspace) => reviewedGroup(workspace, items));
  }
  return figures;
}

function stages(items: number, between: Record<string, unknown>[]) {
  const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows", through: "last", on_error: "skip" } };
  return [numbers("load", items), script("first", "ctx.item.n", each), ...between, script("last", "ctx.item.n")];
}

async function costOf({ server }: Workspace, items: number, work: () => Promise<unknown>) {
  const done = new AbortController();
  const peak = greatest(() => serverMemoryMb(server.pid()), 250, done.signal);
  const [cpu_ms_per_item, ms] = await timed(() => cpuMsOf(server, items, work).finally(() => done.abort()));
  return { seconds: Number((ms / 1000).toFixed(1)), cpu_ms_per_item, peak_mb: await peak };
}

/** Asked of the database, since reading a run with thousands of gates would be counted as its work. */
async function hasReached({ server }: Workspace, run: Run, status: string, completed: number): Promise<boolean> {
  const { rows } = await sql`
    select from run_stages where (run_id, stage_id, status) = (${run.id}, 'first', ${status})
      and (items ->> 'completed')::integer = ${completed}`.execute(server.db);
  return rows.length > 0;
}

async function plainGroup(workspace: Workspace, items: number) {
  const { runner } = workspace;
  const app = await runner.save(stages(items, []));
  return costOf(workspace, items, async () => {
    const run = await runner.start(app);
    await until(() => hasReached(workspace, run, "completed", items));
  });
}

async function failingGroup(workspace: Workspace, items: number) {
  const { runner } = workspace;
  // Not a script, whose failure would mostly measure the start of a new sandbox.
  const picky = wait("picky", { until: "day {{item.n}}", run_if: "item.n % 2 == 0" });
  const app = await runner.save(stages(items, [picky]));
  return costOf(workspace, items, async () => {
    const run = await runner.start(app);
    await until(() => hasReached(workspace, run, "completed", items / 2));
  });
}

async function reviewedGroup(workspace: Workspace, items: number) {
  const { runner, server } = workspace;
  const run = await runner.start(await runner.save(stages(items, [review("check")])));
  const opening = await costOf(workspace, items, () => until(() => hasReached(workspace, run, "waiting", 0)));
  const gates = (await runner.read(run)).gates.map(({ id }) => id);
  assert.equal(gates.length, items);
  const gatePath = (id: string | undefined) => `/api/app-executions/${run.id}/gates/${id}`;
  async function answerSome(): Promise<void> {
    for (const id of gates.splice(0, ANSWERS)) await answer(id);
  }
  let answered = 0;
  async function answer(id: string): Promise<void> {
    await runner.call("POST", gatePath(id), { action: "approved" });
    answered++;
    await until(() => hasReached(workspace, run, "waiting", answered));
  }
  const one_answer = {
    ...(await databaseWork(server.db, ANSWERS, answerSome)),
    cpu_ms: await cpuMsOf(server, ANSWERS, answerSome),
  };
  const the_rest = await costOf(workspace, gates.length, async () => {
    while (gates.length > 0) {
      const batch = gates.splice(0, 500);
      await runner.call("POST", `${gatePath(batch[0])}/similar`, { action: "approved", gates: batch });
    }
    await until(() => hasReached(workspace, run, "completed", items));
  });
  return { opening, one_answer, the_rest };
}
