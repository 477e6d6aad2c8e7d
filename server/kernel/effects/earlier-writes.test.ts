import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { up } from "../../../migrations/019-writes.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../testing/rig.ts";
import { agent, post, script, takes } from "../testing/stages.ts";

const { runner, service, model, server } = await startRig();

const HTTP = { skills: ["http"] };
const send = (url: string, body: string) =>
  `ctx.call("http_request", { method: "POST", url: "${url}", body: ${body} })`;
const read = (url: string) => `ctx.call("http_request", { url: "${url}" })`;
const failsFirst = (times = 1) => service.route((_request, count) => ({ status: count <= times ? 500 : 200 }));
const bodies = (route: { received: { body: string }[] }) => route.received.map(({ body }) => body);
const program = (code: string, keys: object = {}) =>
  script("work", `(async () => { ${code} })()`, { ...HTTP, ...keys });
const STAMP = "[Date.now(), new Date().toISOString(), Math.random()].join()";
/** No recording covers it. */
const LIVE = "String(performance.timeOrigin + performance.now())";

/** Takes the database back to before the migration, and through it. */
function upgrade() {
  return server.db.transaction().execute(async (db) => {
    await sql`
      alter table run_effects drop column attempt, drop column inputs, drop column item_fingerprint;
      drop table run_write_memos;
      create temporary table run_steps on commit drop as
      select lease_id as run_id, path as stage_id, -1 as item, name, value from steps`.execute(db);
    await up(db);
    // Later columns go back to the end, since prepared statements rely on their order.
    await sql`
      alter table run_effects drop column child_app_id, drop column child_run_id, drop column in_child,
        add column child_app_id text, add column child_run_id text, add column in_child boolean not null default false
    `.execute(db);
  });
}

async function answerAll(run: Run, action: string): Promise<Run> {
  for (let answers = 0; run.waiting && answers < 10; answers++) run = await runner.answer(run, action);
  return run;
}

describe("a script whose write holds the time and a random value", () => {
  test("sends it once through a retry and a re-run, and keeps the value that it sent", async () => {
    const [route, flaky] = [service.route(), failsFirst(2)];
    const code = `const stamp = ${STAMP}; await ${send(route.url, "stamp")}; await ${read(flaky.url)}; return stamp;`;
    const failed = await runner.saveAndRun([program(code, { retries: 1 })]);
    const rerun = await runner.rerun(failed, { start_from_stage: "work" });
    expect([failed.status, rerun.gates, bodies(route)]).toEqual(["failed", [], [await runner.output(rerun, "work")]]);
  });

  test("goes on after “It happened”", async () => {
    const route = service.route((_request, count) => (count === 1 ? "drop" : undefined));
    const run = await runner.answer(await runner.saveAndRun([program(`return ${send(route.url, STAMP)};`)]), "done");
    expect([run.status, route.received.length]).toEqual(["completed", 1]);
  });

  test("is approved once for each write, and sends what was approved", async () => {
    const route = service.route();
    const code = `await ${send(route.url, STAMP)}; return ${send(route.url, STAMP)};`;
    const run = await answerAll(await runner.saveAndRun([program(code, { approve_writes: true })]), "approved");
    expect(run.status).toBe("completed");
    expect(run.gates).toMatchObject(bodies(route).map((body) => ({ call: { arguments: { body } } })));
    expect(new Set(bodies(route)).size).toBe(2);
  });

  test("gets new values for a write that was refused", async () => {
    const [first, second] = [
      service.route(),
      service.route((_request, count) => ({ status: count === 1 ? 401 : 200 })),
    ];
    const code = `await ${send(first.url, STAMP)}; return ${send(second.url, STAMP)};`;
    const run = await runner.saveAndRun([program(code, { retries: 1 })]);
    expect([run.status, first.received.length, new Set(bodies(second)).size]).toEqual(["completed", 1, 2]);
  });

  test("gives each of its parallel branches the same values when their reads end in another order", async () => {
    const route = service.route();
    let round = resolvers();
    // The first time, the branch that starts last is answered first. The second time, it is answered last.
    const slow = service.route((_request, count) => (count === 1 ? round.promise : void round.resolve()));
    const quick = service.route((_request, count) => (count === 1 ? undefined : round.promise));
    const flaky = service.route((_request, count) => {
      round = resolvers();
      return { status: count === 1 ? 500 : 200 };
    });
    const written = service.route(() => void round.resolve());
    const code = `await Promise.all([
      ${read(slow.url)}.then(() => ${send(route.url, STAMP)}),
      ${read(quick.url)}.then(() => ${send(written.url, STAMP)}),
    ]); return ${read(flaky.url)};`;
    const run = await runner.saveAndRun([program(code, { retries: 1 })]);
    expect([run.status, route.received.length, written.received.length]).toEqual(["completed", 1, 1]);
  });
});

test("parallel chains of writes keep their random ids, whatever order their answers came in", async () => {
  const answers: (() => void)[] = [];
  const first = service.route(
    () => new Promise((answer) => answers.push(() => answer(undefined)) === 4 && answers.pop()?.()),
  );
  const [second, flaky] = [service.route(() => void answers.pop()?.()), failsFirst()];
  const chain = `async (n) => { await ${send(first.url, "String(n)")}; await ${send(second.url, "[n, Math.random()]")}; }`;
  const run = await runner.saveAndRun([
    program(`await Promise.all([1, 2, 3, 4].map(${chain})); return ${read(flaky.url)};`, { retries: 1 }),
  ]);
  expect([run.status, first.received.length, second.received.length]).toEqual(["completed", 4, 4]);
});

test("a write that was stored as failed after a 500 is asked about after the upgrade", async () => {
  const route = service.route(() => ({ status: 400 }));
  const failed = await runner.saveAndRun([post("send", route.url)]);
  await sql`update run_effects set result = '{"status":500,"body":"\\u0000"}' where run_id = ${failed.id}`.execute(
    server.db,
  );
  await upgrade();
  expect([(await runner.rerun(failed)).gates[0]?.kind, route.received.length]).toEqual(["unknown_outcome", 1]);
});

describe.each(["script", "agent"])("a re-run of the %s that failed after its write", (kind) => {
  /** It orders for `who`, and then fails for Bob until it is mended. */
  function ordering(who: string, keys: object = {}) {
    const state = { isMended: false };
    const route = service.route();
    const fails = (name: string) => name === "Bob" && !state.isMended;
    const check = service.route(({ path }) => ({ status: fails(path.split("?")[1] ?? "") ? 404 : 200 }));
    model.script(({ prompt, toolResults }) => {
      const name = /for (\w+)/.exec(prompt)?.[1] ?? "";
      const order = { method: "POST", url: route.url, body: `${name} ${model.requests.length}` };
      if (toolResults.length === 0) return { calls: [{ name: "http_request", arguments: order }] };
      return fails(name) ? { calls: [{ name: "give_up", arguments: { reason: "No." } }] } : "Ordered.";
    });
    const code = `await ${send(route.url, `ctx.${who} + " " + Math.random()`)}; return ctx.call("http_request", { url: "${check.url}?" + ctx.${who} });`;
    const stage =
      kind === "script"
        ? program(code, keys)
        : agent("work", { ...HTTP, goal: `Place an order for {{${who}}}.`, ...keys });
    return { state, stage, sent: () => bodies(route).map((body) => body.split(" ")) };
  }

  test("asks, and sends its own values, when it is for other answers", async () => {
    const { stage, sent } = ordering("input.who");
    const app = await runner.save([stage], { input_schema: [{ id: "who", type: "text" }] });
    const rerun = await runner.rerun(await runner.run(app, { input: { who: "Bob" } }), { input: { who: "Cy" } });
    expect(rerun.gates).toMatchObject([{ message: expect.stringMatching(/was "Bob.*now "Cy/) }]);
    expect((await runner.answer(rerun, "retry")).status).toBe("completed");
    expect(sent().map(([name]) => name)).toEqual(["Bob", "Cy"]);
    expect(sent()[0]?.[1]).not.toBe(sent()[1]?.[1]);
  });

  test("finds that write again when its row has moved", async () => {
    const { state, stage, sent } = ordering("item.name", {
      ...takes({ rows: "load.out" }),
      for_each: { over: "rows", concurrency: 1 },
    });
    const list = service.route(() => ({
      body: (state.isMended ? ["Bob", "Cy"] : ["Al", "Bob", "Cy"]).map((name) => ({ name })),
    }));
    const failed = await runner.saveAndRun([script("load", `(await ${read(list.url)}).body`, HTTP), stage]);
    state.isMended = true;
    const rerun = await runner.rerun(failed, { start_from_stage: "load" });
    expect([rerun.status, sent().map(([name]) => name)]).toEqual(["completed", ["Al", "Bob", "Cy"]]);
  });
});

function resolvers() {
  let resolve = () => {};
  const promise = new Promise<undefined>((done) => {
    resolve = () => done(undefined);
  });
  return { promise, resolve };
}

describe("a script that starts again and makes another write than before", () => {
  const start = async (keys: object = { retries: 1 }) => {
    const [route, flaky] = [service.route((_request, count) => ({ body: { id: count } })), failsFirst()];
    const code = `const { body } = await ${send(route.url, LIVE)}; await ${read(flaky.url)}; return body;`;
    return { route, run: await runner.saveAndRun([program(code, keys)]) };
  };

  test("asks, and gets the earlier answer when a person says that it happened", async () => {
    const { route, run } = await start();
    expect(run.gates).toMatchObject([
      { kind: "unknown_outcome", message: expect.stringMatching(/body was .* is now/) },
    ]);
    expect(await runner.output(await runner.answer(run, "done"), "work")).toEqual({ id: 1 });
    expect(route.received).toHaveLength(1);
  });

  test("sends it once when a person says that it is another call", async () => {
    const { route, run } = await start();
    expect(await runner.output(await runner.answer(run, "retry"), "work")).toEqual({ id: 2 });
    expect(route.received).toHaveLength(2);
  });

  test("fails, with nothing sent, rather than ask for approval without end", async () => {
    const { route, run } = await start({ approve_writes: true });
    const ended = await answerAll(run, "approved");
    expect([ended.error?.message, ended.gates.length, route.received]).toEqual([
      expect.stringContaining("no approval can cover it"),
      2,
      [],
    ]);
  });

  test("sends a further write without asking once it has come to all the earlier ones", async () => {
    const [route, list] = [
      service.route(),
      service.route((_request, count) => ({ body: count === 1 ? ["a"] : ["b", "a"] })),
    ];
    const code = `const { body } = await ${read(list.url)};
      await Promise.all(body.map((name) => ${send(route.url, "name")}));
      if (body.length < 2) throw new Error("too few"); return 1;`;
    const run = await runner.saveAndRun([program(code, { retries: 1 })]);
    expect([run.status, bodies(route)]).toEqual(["completed", ["a", "b"]]);
  });
});

describe("an agent", () => {
  const write = (url: string, body: string) => ({ name: "http_request", arguments: { method: "POST", url, body } });
  const GIVE_UP = { calls: [{ name: "give_up", arguments: { reason: "Lost the thread." } }] };

  test("goes on from its write on a retry and a re-run, instead of wording it anew", async () => {
    const route = service.route(() => ({ body: { order: 41 } }));
    let wordings = 0;
    let mayFinish = false;
    model.script(({ toolResults }) => {
      if (toolResults.length === 0)
        return { text: "Ordering.", calls: [write(route.url, `Order, wording ${++wordings}`)] };
      return mayFinish ? "Ordered." : GIVE_UP;
    });
    const failed = await runner.saveAndRun([agent("order", { ...HTTP, retries: 2 })]);
    mayFinish = true;
    const rerun = await runner.rerun(failed, { start_from_stage: "order" });
    expect([failed.status, rerun.status, route.received.length]).toEqual(["failed", "completed", 1]);
    expect(model.requests.at(-1)?.body.messages).toMatchObject([
      { role: "system" },
      { role: "user" },
      { role: "assistant", content: "Ordering.", tool_calls: [{ function: { name: "http_request" } }] },
      { role: "tool", content: expect.stringMatching(/earlier attempt.*"order":41/s) },
    ]);
  });

  test.each([
    ["done", ["A", "B"]],
    ["retry", ["A", "B", "A", "B"]],
  ])("that starts over word for word is put to a person, who says %s", async (action, sent) => {
    const route = service.route();
    const both = ["A", "B"].map((body) => ({ calls: [write(route.url, body)] }));
    model.script([...both, GIVE_UP, ...both, "Done."]);
    const run = await runner.saveAndRun([agent("order", { ...HTTP, retries: 1 })]);
    expect([run.gates[0]?.message, bodies(route)]).toEqual([expect.stringContaining("just the same"), ["A", "B"]]);
    expect([(await runner.answer(run, action)).status, bodies(route)]).toEqual(["completed", sent]);
  });

  test("is shown an earlier write whose reply was not kept", async () => {
    const route = service.route();
    model.script([{ calls: [write(route.url, "Order")] }, GIVE_UP, "Ordered."]);
    const failed = await runner.saveAndRun([agent("order", HTTP)]);
    await server.db.deleteFrom("run_write_memos").where("run_id", "=", failed.id).execute();
    await runner.rerun(failed);
    expect(model.requests.at(-1)?.toolResults).toEqual([expect.stringContaining("earlier attempt")]);
  });

  test("that was in its second attempt before the upgrade does not take its own write for an earlier one", async () => {
    const route = service.route();
    const ask = { name: "ask_user", arguments: { question: "Enough?" } };
    model.script([GIVE_UP, { calls: [write(route.url, "Order")] }, { calls: [ask] }, "Ordered."]);
    const waiting = await runner.saveAndRun([agent("order", { ...HTTP, retries: 1 })]);
    await upgrade();
    await runner.answer(waiting, "approved", { response: "Yes" });
    expect([route.received.length, model.requests.at(-1)?.toolResults.length]).toEqual([1, 2]);
  });

  test("is not asked for a reply in a re-run until a person has settled its write of unknown outcome", async () => {
    const route = service.route(() => ({ status: 504 }));
    model.script([{ calls: [write(route.url, "Order")] }, "Ordered."]);
    const stopped = await runner.answer(await runner.saveAndRun([agent("order", HTTP)]), "rejected");
    const asked = model.requests.length;
    const rerun = await runner.rerun(stopped);
    expect([rerun.gates[0]?.kind, model.requests.length]).toEqual(["unknown_outcome", asked]);
    expect([(await runner.answer(rerun, "done")).status, route.received.length]).toEqual(["completed", 1]);
  });

  test.each([
    ["in three replies", (calls: object[]) => calls.map((call) => [call])],
    ["in one reply", (calls: object[]) => [calls]],
  ])("sets a switch on, off and on again %s", async (_how, group) => {
    const route = service.route();
    const calls = ["on", "off", "on"].map((state) => write(route.url, state));
    const ask = { calls: [{ name: "ask_user", arguments: { question: "Enough?" } }] };
    model.script([...group(calls).map((calls) => ({ calls })), ask, "Done."]);
    const run = await runner.answer(await runner.saveAndRun([agent("switch", HTTP)]), "approved", { response: "Yes" });
    expect([run.status, bodies(route)]).toEqual(["completed", ["on", "off", "on"]]);
    expect(new Set(route.received.map(({ key }) => key)).size).toBe(3);
  });

  test("is told that a write which it had just made was not sent again", async () => {
    const [route, refusing] = [service.route(), service.route(() => ({ status: 400 }))];
    const call = write(route.url, "on");
    const look = { name: "http_request", arguments: { url: refusing.url } };
    model.script([{ calls: [call, call] }, { calls: [look, write(refusing.url, "off")] }, { calls: [call] }, "Sent."]);
    const run = await runner.saveAndRun([agent("send", HTTP)]);
    expect([run.status, route.received.length]).toEqual(["completed", 1]);
    const told = model.requests.at(-1)?.toolResults.map((text) => text.includes("not sent again"));
    expect(told).toEqual([false, true, false, false, true]);
  });
});

test.each([
  ["approve_writes", { approve_writes: true }],
  ["idempotent", { idempotent: true }],
  ["tools", { skills: [] }],
])("scripts that differ in %s do not share an interpreter", async (_key, keys) => {
  const count = (id: string, more: object = {}) =>
    script(id, "globalThis.visits = (globalThis.visits ?? 0) + 1", { ...HTTP, ...more });
  const run = await runner.saveAndRun([count("first"), count("same"), count("other", keys)]);
  expect([await runner.output(run, "same"), await runner.output(run, "other")]).toEqual([2, 1]);
});
