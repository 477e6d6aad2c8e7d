import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { numbers, review, takes } from "../../server/kernel/testing/stages.ts";
import type { Run } from "../../shared/run/run.ts";
import { type DatabaseWork, databaseWork } from "./database-work.ts";
import { percentile, timed, until } from "./measure.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

/** This many to warm up, then as many timed, then as many counted. */
const ANSWERS = 6;

interface Answer {
  run: Run;
  gateId: string;
  /** How many of its run's items are done once it has been taken in. */
  completed: number;
}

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
  const answers: Answer[] = [];
  while (answers.length < 3 * ANSWERS) {
    const run = await runner.start(app);
    await until(async () => {
      const { gates, stage_logs } = await runner.read(run);
      return gates.length === reviews && stage_logs[1]?.status === "waiting";
    });
    // Never the last, which would end the run.
    const gates = (await runner.read(run)).gates.slice(0, -1);
    answers.push(...gates.map(({ id }, index) => ({ run, gateId: id, completed: index + 1 })));
  }

  const send = ({ run, gateId }: Answer) =>
    runner.call("POST", `/api/app-executions/${run.id}/gates/${gateId}`, { action: "approved" });

  // `?wait=` cannot tell, since it answers at once while another gate is pending.
  async function waitsAgain({ run, completed }: Answer): Promise<boolean> {
    const stage = (await runner.read(run)).stage_logs[1];
    return stage?.status === "waiting" && (stage.items?.completed ?? 0) >= completed;
  }

  const times: number[] = [];
  for (const answer of answers.splice(0, 2 * ANSWERS)) {
    const [, ms] = await timed(() => send(answer).then(() => until(() => waitsAgain(answer), 5)));
    times.push(ms);
  }
  const warm = times.slice(ANSWERS);

  // Asking would be counted too, so each answer gets twice the time that the slowest took.
  const counted = answers.slice(0, ANSWERS);
  const work = await databaseWork(server.db, ANSWERS, async () => {
    for (const answer of counted) await Promise.all([send(answer), sleep(2 * Math.max(...warm))]);
  });
  for (const answer of counted) assert(await waitsAgain(answer), "An answer was still at work when the count ended.");
  return { median_ms: percentile(warm, 0.5), ...work };
}
