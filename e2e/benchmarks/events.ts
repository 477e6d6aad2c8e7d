import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { SECRET, SIGNED_BY } from "../../server/features/triggers/testing/senders.ts";
import { script } from "../../server/kernel/testing/stages.ts";
import { percentile, timed, until } from "./measure.ts";
import { cpuMsOf } from "./server-usage.ts";
import { inWorkspace } from "./workspace.ts";

const A_SECOND = 300;
const SECONDS = { warmUp: 5, measured: 30 };
/** Every so many deliveries are sent a second time, at the same moment. */
const RESENT = 20;

/** GitHub's signed `issues` events arrive at a steady rate, however slow the answers are, and each starts a script. */
export function measureEvents() {
  const events: { name: string; examples: { action: string; issue: object }[] }[] = createRequire(import.meta.url)(
    "@octokit/webhooks-examples",
  );
  const opened = events.find(({ name }) => name === "issues")?.examples.find(({ action }) => action === "opened");
  const body = Buffer.from(JSON.stringify(opened));
  const signed = { ...SIGNED_BY.github(body), "content-type": "application/json", "x-github-event": "issues" };

  return inWorkspace({ STAGECRAFT_RATE_LIMIT: undefined }, async ({ runner, server }) => {
    const app_id = await runner.save([script("count", "ctx.input.title.length")], {
      input_schema: ["title", "delivery"].map((id) => ({ id, type: "text", required: true })),
    });
    const { url } = await runner.call("POST", "/api/triggers", {
      app_id,
      kind: "webhook",
      config: { verify: { scheme: "github", secret: SECRET } },
      when: 'event.body.action == "opened"',
      input: { title: "{{event.body.issue.title}}", delivery: "{{event.headers.[x-github-delivery]}}" },
    });
    const agent = new Agent({ keepAlive: true });
    const deliver = (id: number): Promise<number | undefined> =>
      new Promise((resolve, reject) => {
        const options = { method: "POST", agent, headers: { ...signed, "x-github-delivery": String(id) } };
        request(url, options, (reply) => reply.resume().on("end", () => resolve(reply.statusCode)))
          .on("error", reject)
          .end(body);
      });

    let sent = 0;
    /** Each is timed from when it was due. */
    async function sendFor(seconds: number): Promise<number[]> {
      const began = performance.now();
      const times: Promise<number>[] = [];
      for (let index = 0; index < seconds * A_SECOND; index++) {
        const due = began + (index * 1000) / A_SECOND;
        if (due > performance.now()) await sleep(due - performance.now());
        const id = sent++;
        for (let copy = 0; copy < (id % RESENT ? 1 : 2); copy++) {
          times.push(
            deliver(id).then((status) => (status === 200 ? performance.now() - due : assert.fail(`${status}`))),
          );
        }
      }
      return Promise.all(times);
    }
    const count = async () =>
      (
        await sql<{ runs: number; events: number; completed: number }>`
          select count(*) as runs, count(distinct input ->> 'delivery') as events,
            count(*) filter (where status = 'completed') as completed
          from runs`.execute(server.db)
      ).rows[0] ?? assert.fail();

    await sendFor(SECONDS.warmUp);
    let times: number[] = [];
    const cpu = await cpuMsOf(server, SECONDS.measured * A_SECOND, async () => {
      times = await sendFor(SECONDS.measured);
    });
    const { runs, events: distinct, completed } = await count();
    const [, drain_ms] = await timed(() => until(async () => (await count()).completed === runs, 1000));
    agent.destroy();
    assert.deepEqual({ runs, distinct }, { runs: sent, distinct: sent });
    return {
      body_bytes: body.length,
      events: sent,
      median_ms: percentile(times, 0.5),
      p95_ms: percentile(times, 0.95),
      p99_ms: percentile(times, 0.99),
      cpu_ms_each: cpu,
      completed_meanwhile: completed,
      rest_completed_after_ms: drain_ms,
    };
  });
}
