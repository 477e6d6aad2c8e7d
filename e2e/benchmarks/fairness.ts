import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { agent, script } from "../../server/kernel/testing/stages.ts";
import { hasEnded } from "../../shared/run/run.ts";
import { inParallel, until } from "./measure.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

const SLOW_RUNS = 200;
/** How long the slow runs go on once the other member has asked. A figure above this means that it waited for one. */
const SLOW_MS = 10_000;
/** The worker has taken all that it will when no slow run has begun for this long. */
const FULL_MS = 3000;

type Arrive = (who: "slow" | "quick") => Promise<void>;

/** Gives the one stage of each member's App, which calls `arrive` as it begins and ends when that does. */
type Kind = (workspace: Workspace, arrive: Arrive) => (who: "slow" | "quick") => Record<string, unknown>;

const agents: Kind = ({ model }, arrive) => {
  model.script(({ prompt }) => arrive(prompt.includes("Be slow") ? "slow" : "quick").then(() => "Done."));
  return (who) => agent("work", { goal: `Be ${who}.` });
};

const scripts: Kind =
  ({ service }, arrive) =>
  (who) => {
    const { url } = service.route(() => arrive(who).then(() => undefined));
    return script("work", `ctx.call("http_request", { url: "${url}" })`, { skills: ["http"] });
  };

/** One member's slow runs fill the worker, with a backlog. How long until another member's run of one stage begins? */
export async function measureFairness() {
  return { agents: await measureWait(agents), scripts: await measureWait(scripts) };
}

function measureWait(kind: Kind): Promise<{ slow_runs_under_way: number; start_ms: number }> {
  return inWorkspace({}, async (workspace) => {
    const { runner: busy, server } = workspace;
    const arrivals = { slow: [] as number[], quick: [] as number[] };
    const ended = new AbortController();
    const slowEnd = new Promise((resolve) => ended.signal.addEventListener("abort", resolve));
    const stageOf = kind(workspace, async (who) => {
      arrivals[who].push(performance.now());
      if (who === "slow") await slowEnd;
    });
    const other = new Runner(await server.addUser("Other"));
    const keys = { timeout_ms: 600_000 };
    const [slow, quick] = [await busy.save([{ ...stageOf("slow"), ...keys }]), await other.save([stageOf("quick")])];

    let started = 0;
    await inParallel(
      () => started++ < SLOW_RUNS,
      () => busy.start(slow),
    );
    await until(() => performance.now() - (arrivals.slow.at(-1) ?? Infinity) > FULL_MS);
    const slow_runs_under_way = arrivals.slow.length;

    const asked = performance.now();
    void sleep(SLOW_MS, undefined, { ref: false }).then(() => ended.abort());
    const begun = await other.start(quick);
    await until(async () => hasEnded((await other.wait(begun)).status));
    const run = await other.read(begun);
    assert.equal(run.status, "completed", run.error?.message);
    return { slow_runs_under_way, start_ms: Math.round((arrivals.quick[0] ?? assert.fail()) - asked) };
  });
}
