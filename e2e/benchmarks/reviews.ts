import assert from "node:assert/strict";
import { numbers, review, takes } from "../../server/kernel/testing/stages.ts";
import type { Run } from "../../shared/run/run.ts";
import { type DatabaseWork, databaseWork } from "./database-work.ts";
import { percentile, timed, until } from "./measure.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

/** This many to warm up, then as many timed, then as many counted. */
const ANSWERS = 6;

/** One answer among 3 and among 300 open reviews under `for_each`, until the run waits again. */
export function measureReviews(): Promise<Record<string, DatabaseWork & { median_ms: number }>> {
  return inWorkspace({}, async (workspace) => ({
    among_3: await measureAnswers(workspace, 3),
    among_300: await measureAnswers(workspace, 300),
  }));
}

async function measureAnswers({ runner, server }: Workspace, reviews: number) {
  const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows" } };
  const app = await runner.save([numbers("load", reviews), review("check", each)]);
  const answers: (() => Promise<void>)[] = [];
  while (answers.length < 3 * ANSWERS) {
    const run = await runner.start(app);
    await until(async () => (await runner.wait(run)).gates.length === reviews);
    // Never the last, which would end the run.
    const gates = (await runner.wait(run)).gates.slice(0, -1);
    answers.push(
      ...gates.map(
        ({ id }, index) =>
          () =>
            answer(run, id, index + 1),
      ),
    );
  }

  async function answer(run: Run, gateId: string, answered: number): Promise<void> {
    const path = `/api/app-executions/${run.id}/gates/${gateId}?wait=50`;
    const after: Run = await runner.call("POST", path, { action: "approved" });
    const stage = after.stage_logs[1];
    assert.deepEqual([stage?.status, stage?.items?.completed], ["waiting", answered]);
  }

  async function answerNext(): Promise<number[]> {
    const times: number[] = [];
    for (const next of answers.splice(0, ANSWERS)) times.push((await timed(next))[1]);
    return times;
  }

  await answerNext();
  const median_ms = percentile(await answerNext(), 0.5);
  return { median_ms, ...(await databaseWork(server.db, ANSWERS, answerNext)) };
}
