import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { review, script } from "../../server/kernel/testing/stages.ts";
import { databaseWork } from "./database-work.ts";
import { percentile, timed } from "./measure.ts";
import { cpuMsOf } from "./server-usage.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

/** Round 1 also starts the sandboxes, and has no round before it to load, so it would flatter the ratio. */
const FIRST = 2;
const LAST = 100;
/** Runs that go through each round one after another. */
const RUNS = 20;

/** Takes a run from where it stands in one round to the same place in the next. */
type Turn = () => Promise<void>;

/** What round 2 and round 100 cost, in a loop that stays in its worker and in one that is loaded for each round. */
export function measureRounds() {
  return inWorkspace({}, async (workspace) => ({
    script: await compareRounds(workspace, scriptLoop),
    review: await compareRounds(workspace, reviewLoop),
  }));
}

async function compareRounds(workspace: Workspace, begin: (workspace: Workspace) => Promise<Turn>) {
  const { server } = workspace;
  async function runsAt(round: number): Promise<Turn[]> {
    const turns = await Promise.all(Array.from({ length: RUNS }, () => begin(workspace)));
    for (let at = 1; at < round; at++) await Promise.all(turns.map((turn) => turn()));
    return turns;
  }
  async function counted(turns: Turn[]) {
    return databaseWork(server.db, RUNS, async () => {
      for (const turn of turns) await turn();
    });
  }
  // The old runs come first, so that the young have a server as warm, and tables as full.
  const old = await runsAt(LAST - 1);
  const lastWork = await counted(old);
  const young = await runsAt(FIRST);
  const [firsts, lasts]: [Cost[], Cost[]] = [[], []];
  // In turns, so that a machine which drifts favours neither.
  for (const [index, turn] of old.entries()) {
    lasts.push(await costOf(server, turn));
    firsts.push(await costOf(server, young[index] ?? assert.fail()));
  }
  const [first, last] = [summed(firsts), summed(lasts)];
  return {
    round_2: { ...first, ...(await counted(await runsAt(FIRST))) },
    round_100: { ...last, ...lastWork },
    time_ratio: Number((last.median_ms / first.median_ms).toFixed(2)),
    cpu_ratio: Number((last.cpu_ms / first.cpu_ms).toFixed(2)),
  };
}

interface Cost {
  ms: number;
  cpuMs: number;
}

async function costOf(server: Workspace["server"], turn: Turn): Promise<Cost> {
  let ms = 0;
  const cpu = await cpuMsOf(server, 1, async () => {
    [, ms] = await timed(turn);
  });
  return { ms, cpuMs: cpu.server + cpu.postgres };
}

function summed(costs: Cost[]): { median_ms: number; cpu_ms: number } {
  return {
    median_ms: percentile(
      costs.map(({ ms }) => ms),
      0.5,
    ),
    cpu_ms: costs.reduce((sum, { cpuMs }) => sum + cpuMs, 0) / costs.length,
  };
}

/** Its first script calls the service, which holds each call until the next turn. */
async function scriptLoop({ runner, service }: Workspace): Promise<Turn> {
  const calls = new EventEmitter();
  const route = service.route(async (_request, round) => {
    calls.emit("arrived");
    if (round <= LAST) await once(calls, "answer");
    return undefined;
  });
  const count = `(await ctx.call("http_request", { url: "${route.url}" }), (ctx.previous?.count.out ?? 0) + 1)`;
  const app = await runner.save([
    script("count", count, { skills: ["http"] }),
    script("judge", "ctx.artifacts.out", { repeat: { from: "count", until: `out > ${LAST}`, max_rounds: LAST + 1 } }),
  ]);
  await Promise.all([once(calls, "arrived"), runner.start(app)]);
  return async () => {
    calls.emit("answer");
    await once(calls, "arrived", { signal: AbortSignal.timeout(60_000) });
  };
}

/** A turn asks for changes, and is answered with the run once its next review is open. */
async function reviewLoop({ runner }: Workspace): Promise<Turn> {
  let run = await runner.saveAndRun([
    script("draft", "[ctx.round, ctx.previous?.check.response ?? null]"),
    review("check", { repeat: { from: "draft", max_rounds: LAST + 1 } }),
  ]);
  return async () => {
    const round = run.gates.length;
    run = await runner.answer(run, "changes_requested", { response: "Once more, please." });
    assert.equal(run.gates.at(-1)?.round, round + 1);
  };
}
