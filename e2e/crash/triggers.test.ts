import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { SECRET, SIGNED_BY, send } from "../../server/features/triggers/testing/senders.ts";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { script } from "../../server/kernel/testing/stages.ts";
import { spawnStagecraft } from "../support/stagecraft-process.ts";

const { server, service, user, runner } = await startRig({}, { worker: false });
const { db } = server;

const PATIENT = { timeout: 60_000, interval: 20 };
const AUTHORIZED = { authorization: `Bearer ${user.token}` };

async function startServer() {
  const running = await spawnStagecraft(["start"], server.env);
  onTestFinished(async () => void (await running.stop("SIGKILL")));
  return running;
}

/** A feed that lists its items in another order each time, and a signed webhook, both of one App. */
async function addTriggers() {
  const input_schema = [{ id: "id", type: "text", required: true }];
  const app_id = await runner.save([script("idle", "1", { run_if: "false" })], { input_schema });
  const listed: string[] = [];
  const { url } = service.route((_request, seed) => {
    const [ids = []] = fc.sample(fc.shuffledSubarray(listed, { minLength: listed.length }), { seed, numRuns: 1 });
    const items = ids.map((id) => ({ id, content_text: id }));
    return { body: { version: "https://jsonfeed.org/version/1.1", title: "News", items } };
  });
  const feed = await runner.call("POST", "/api/triggers", { app_id, kind: "feed", config: { url } });
  await runner.call("POST", `/api/triggers/${feed.id}/poll`);
  const config = { verify: { scheme: "github", secret: SECRET } };
  const hook = await runner.call("POST", "/api/triggers", { app_id, kind: "webhook", config });
  return {
    listed,
    poll: (origin: string) => send(`${origin}/api/triggers/${feed.id}/poll`, "{}", AUTHORIZED),
    deliver(origin: string, id: string) {
      const body = JSON.stringify({ id });
      return send(hook.url.replace(server.url, origin), body, SIGNED_BY.github(body, { id }));
    },
    async started() {
      const runs = await db.selectFrom("runs").select("input").where("app_id", "=", app_id).execute();
      return runs.map(({ input }) => input.id).sort();
    },
  };
}

test("a kill between storing a run and its commit leaves the event unseen, so it starts once afterwards", async () => {
  const [doomed, triggers] = await Promise.all([startServer(), addTriggers()]);
  triggers.listed.push("item");
  await db.transaction().execute(async (trx) => {
    // The log is written last, after the key and the run.
    await sql`lock table trigger_events in share mode`.execute(trx);
    const cut = Promise.allSettled([triggers.poll(doomed.url), triggers.deliver(doomed.url, "call")]);
    const blocked = sql`select from pg_locks where relation = 'trigger_events'::regclass and not granted`;
    await expect.poll(async () => (await blocked.execute(db)).rows.length, PATIENT).toBe(2);
    await doomed.stop("SIGKILL");
    await cut;
  });
  expect(await triggers.started()).toEqual([]);
  for (const _ of [1, 2]) await Promise.all([triggers.poll(server.url), triggers.deliver(server.url, "call")]);
  expect(await triggers.started()).toEqual(["call", "item"]);
});

test("through kills of two servers that both poll, with senders that retry, each event starts one run", async () => {
  const [triggers, ...servers] = await Promise.all([addTriggers(), startServer(), startServer()]);
  const delivered: string[] = [];
  let isOver = false;
  async function keepSending(lane: number) {
    for (let n = 0; !isOver; n++) {
      const id = `call ${lane}.${n}`;
      for (
        let turn = lane;
        (await triggers.deliver(servers[turn % 2]?.url ?? "", id).catch(() => undefined))?.status !== 200;
        turn++
      )
        await sleep(20);
      delivered.push(id);
      await sleep(20);
    }
  }
  async function keepPolling(lane: number) {
    for (let n = 0; !isOver; n++) {
      triggers.listed.push(`item ${lane}.${n}a`, `item ${lane}.${n}b`);
      await triggers.poll(servers[lane % 2]?.url ?? "").catch(() => sleep(200));
    }
  }
  const lanes = [0, 1, 2, 3].flatMap((lane) => [keepSending(lane), keepPolling(lane)]);
  for (const victim of [0, 1, 0, 1]) {
    const before = delivered.length;
    await expect.poll(() => delivered.length, PATIENT).toBeGreaterThan(before + 20);
    await servers[victim]?.stop("SIGKILL");
    servers[victim] = await startServer();
  }
  isOver = true;
  await Promise.all(lanes);
  await triggers.poll(server.url);
  expect(await triggers.started()).toEqual([...delivered, ...triggers.listed].sort());
}, 240_000);
