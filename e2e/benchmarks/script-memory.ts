import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { script } from "../../server/kernel/testing/stages.ts";
import { MemoryMeter } from "../../server/platform/sandbox/memory-meter.ts";
import { hasEnded } from "../../shared/run/run.ts";
import { greatest, slowestHealthMs, timed } from "./measure.ts";
import { inWorkspace } from "./workspace.ts";

const RUNS = 64;
const CAP_MB = 2048;
const HOARD = "Array.from({ length: 18 }, () => new Uint8Array(5e7).fill(1)).length";

/** The budget is what a server takes by itself under the cap. */
export async function measureScriptMemory(): Promise<Record<string, Record<string, number>>> {
  const env = { STAGECRAFT_MEMORY_MB: String(CAP_MB / 2), STAGECRAFT_CONCURRENCY: String(RUNS) };
  return inWorkspace(env, async ({ server, runner, service }) => {
    const callOf = (url: string): string => `await ctx.call("http_request", { url: "${url}" })`;
    const cases = {
      waiting_5s_on_a_call: script("wait", `(${callOf(service.route(() => sleep(5000, undefined)).url)}, 18)`, {
        skills: ["http"],
      }),
      taking_900mb: script("hoard", HOARD),
      taking_900mb_after_a_call: script("hoard", `(${callOf(service.route().url)}, ${HOARD})`, { skills: ["http"] }),
    };
    const meter = new MemoryMeter();
    const figures: Record<string, Record<string, number>> = {};
    for (const [name, stage] of Object.entries(cases)) {
      const app = await runner.save([stage]);
      const finish = async (): Promise<void> => {
        let run = await runner.run(app);
        while (!hasEnded(run.status)) run = await runner.wait(run);
        assert.equal(run.status, "completed", run.error?.message);
      };
      const done = new AbortController();
      const [[, total_ms], peak_memory_mb, slowest_health_ms] = await Promise.all([
        timed(() => Promise.all(Array.from({ length: RUNS }, finish))).finally(() => done.abort()),
        greatest(async () => meter.read()(server.pid()) / 2 ** 20, 50, done.signal),
        slowestHealthMs(server.url, done.signal),
      ]);
      assert(peak_memory_mb < CAP_MB, `${name} took ${peak_memory_mb} MB.`);
      figures[name] = { total_ms, peak_memory_mb, slowest_health_ms };
    }
    return figures;
  });
}
