import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner, statuses } from "../../kernel/testing/runner.ts";
import { numbers, post, review, script, takes, wait } from "../../kernel/testing/stages.ts";

const { runner, server, service, user } = await startRig();

const JSON_TYPE = "application/json";
const FORM = "application/x-www-form-urlencoded";
const BROWSER = { accept: "text/html,application/xhtml+xml,*/*;q=0.8" };
const DAY_MS = 24 * 60 * 60 * 1000;

/** A stage that hands out the address of `hold`, and the addresses as they arrive. */
function asking(keys = {}) {
  const route = service.route();
  async function address(index = 0): Promise<string> {
    await expect.poll(() => route.received.length).toBeGreaterThan(index);
    return new URL(route.received[index]?.path ?? "", service.url).searchParams.get("to") ?? "";
  }
  return { ask: post("ask", `${route.url}?to={{callbacks.hold}}`, keys), address };
}

async function untilWaiting(run: Run, id = "hold"): Promise<Run> {
  await expect.poll(async () => statuses(await runner.read(run))[id]).toBe("waiting");
  return runner.read(run);
}

async function startWaiting(keys = {}) {
  const { ask, address } = asking();
  const run = await runner.start(await runner.save([ask, wait("hold", { callback: true, ...keys })]));
  return { run: await untilWaiting(run), url: await address() };
}

function call(url: string, body?: RequestInit["body"], type: string | null = JSON_TYPE, method = "POST") {
  return fetch(url, { method, body, headers: type ? { "content-type": type } : {} });
}

async function eventText(run: Run): Promise<string> {
  const event = (await runner.wait(run)).artifacts.find(({ def_id }) => def_id === "event");
  return (await (await user.fetch(`/api/artifacts/${event?.id}/download`)).text()).replace(/\n\s*|(?<=":) /g, "");
}

test("a wait for a length of time holds the stages after it until then", async () => {
  const run = await runner.saveAndRun([wait("hold", { wait_ms: 300 }), script("after", "1")]);
  const [began, ended] = await runner.trace(run);
  expect([run.status, ended]).toMatchObject(["completed", { kind: "wait_ended", cause: "time" }]);
  expect(began?.kind === "wait" && began.until && began.until <= (run.stage_logs[1]?.started_at ?? "")).toBe(true);
});

test("a wait until a time reads it in its zone, passes one that is over, and fails on one that it cannot read", async () => {
  const stages = [wait("hold", { until: "{{when}}", time_zone: "Europe/Paris" })];
  const app = await runner.save(stages, { input_schema: [{ id: "when", type: "text" }] });
  const year = new Date().getUTCFullYear() + 1;
  for (const [when, moment] of [
    ["01-15 09:00", "01-15T08:00"],
    ["07-15 09:00", "07-15T07:00"],
    ["07-15", "07-14T22:00"],
    ["07-15T09:00:00-04:00", "07-15T13:00"],
  ]) {
    const run = await untilWaiting(await runner.start(app, { input: { when: `${year}-${when}` } }));
    expect(run.stage_logs[0]?.waits_until).toBe(`${year}-${moment}:00.000Z`);
  }
  expect((await runner.run(app, { input: { when: "2020-01-01" } })).status).toBe("completed");
  for (const when of ["", "next week", `${year}-02-30`, `${year + 5}-01-01`])
    expect((await runner.run(app, { input: { when } })).error?.code, when).toBe("bad_time");
});

test.each([
  ["JSON", "", '{"id":8412630095517730451}', JSON_TYPE, '{"id":8412630095517730451}'],
  ["JSON's null", "", "null", JSON_TYPE, "null"],
  ["JSON from curl -d", "", '{"a":1}', FORM, '{"a":1}'],
  ["a form", "?x=1", "a=K%C3%B6ln+1&b=1&b=2&__proto__=x", FORM, '{"a":"Köln 1","b":["1","2"],"__proto__":"x"}'],
  ["text", "", "12", "text/plain", '"12"'],
  ["a query", "?answer=yes", undefined, null, '{"answer":"yes"}'],
  ["nothing", "", "", JSON_TYPE, "{}"],
])("a call with %s becomes the event", async (_name, query, body, type, event) => {
  const { run, url } = await startWaiting();
  const reply = await call(url + query, body, type);
  expect([reply.status, await reply.json(), await eventText(run)]).toEqual([200, { received: true }, event]);
});

test("a call that is refused, a GET and a HEAD leave the address open", async () => {
  const schema = { type: "object", required: ["paid"] };
  const { run, url } = await startWaiting({ artifact_defs: [{ id: "event", format: "json", schema }] });
  const form = new FormData();
  form.set("paid", new File(["x"], "receipt.txt"));
  const large = await call(url, JSON.stringify({ paid: "x".repeat(LIMITS.callbackBytes) }));
  expect([large.status, await large.text()]).toEqual([413, expect.stringContaining("limit of 1 MB")]);
  const replies = [
    await call(url, "{paid"),
    await call(url, `${"[".repeat(5000)}${"]".repeat(5000)}`),
    await call(url, '{"other":1}'),
    await call(url, form, null),
    await call(url.replace(/.$/, (last) => (last === "A" ? "B" : "A"))),
    await call(url.replace(".1.", ".0.")),
    await fetch(`${url}?paid=yes`, { method: "HEAD" }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([400, 400, 422, 422, 404, 404, 200]);
  expect(await (await fetch(`${url}?paid=yes`)).json()).toEqual({ open: true });
  form.set("paid", "yes");
  expect([(await call(url, form, null, "PUT")).status, await eventText(run)]).toEqual([200, '{"paid":"yes"}']);
  expect([(await call(url, "{}")).status, await (await fetch(url)).json()]).toEqual([409, { open: false }]);
  expect(await (await user.fetch("/api/metrics")).text()).not.toContain(run.id);
});

test("a browser is shown the link's answer as text, sends it with a button, and is told when it is used", async () => {
  const { run, url } = await startWaiting();
  const link = `${url}?answer=${encodeURIComponent("<b>yes")}`;
  const page = async (method: string) =>
    (await fetch(link, { method, headers: { ...BROWSER, "content-type": FORM } })).text();
  expect(await page("GET")).toMatch(/<dd>&#60;b&#62;yes<\/dd>.*<form method="post">/);
  expect([await page("POST"), await eventText(run)]).toEqual([expect.stringMatching("Thank"), '{"answer":"<b>yes"}']);
  for (const method of ["GET", "POST"]) expect(await page(method)).toContain("no longer open");
});

test("of calls that race, one is taken, and its body is the event", async () => {
  const { run, url } = await startWaiting();
  const replies = await Promise.all([0, 1, 2, 3, 4].map((index) => call(url, String(index))));
  const codes = replies.map(({ status }) => status);
  expect([codes.toSorted(), await eventText(run)]).toEqual([[200, 409, 409, 409, 409], String(codes.indexOf(200))]);
});

test("a call that comes before the wait begins is kept", async () => {
  const { ask, address } = asking();
  const run = await runner.saveAndRun([ask, review("check"), wait("hold", { callback: true })]);
  expect([(await call(await address(), "1")).status, (await call(await address(), "2")).status]).toEqual([200, 409]);
  expect(await eventText(await runner.answer(run, "approved"))).toBe("1");
});

test("a time-out is no failure, later stages can tell, and a late call gets 409", async () => {
  const { ask, address } = asking();
  const run = await runner.saveAndRun([
    ask,
    wait("hold", { callback: true, wait_ms: 50 }),
    script("thank", "1", takes({ event: "hold.event" })),
    review("chase", { ...takes(), after: ["hold"], run_if: "stages.hold.timed_out" }),
  ]);
  expect(statuses(run)).toEqual({ ask: "completed", hold: "completed", thank: "skipped", chase: "waiting" });
  expect((await call(await address())).status).toBe(409);
});

test("a cancel ends the wait and closes its address", async () => {
  const { run, url } = await startWaiting({ wait_ms: DAY_MS });
  expect([statuses(await runner.cancel(run)).hold, (await call(url)).status]).toEqual(["cancelled", 409]);
  expect(await server.db.selectFrom("waits").select("path").where("run_id", "=", run.id).execute()).toEqual([]);
});

test("each round has its own address", async () => {
  const { ask, address } = asking();
  const hold = wait("hold", { callback: true, repeat: { from: "ask", until: "event.done" } });
  const run = await runner.start(await runner.save([ask, hold]));
  await call(await address(0), '{"done":false}');
  const second = await address(1);
  expect([(await call(await address(0))).status, (await call(second, '{"done":true}')).status]).toEqual([409, 200]);
  expect(await eventText(run)).toBe('{"done":true}');
});

test("each item has its own address, which closes if the item fails before its wait", async () => {
  const each = { over: "rows", through: "hold", concurrency: 1, on_error: "skip" };
  const { ask, address } = asking({ ...takes({ rows: "load.out" }), for_each: each });
  const picky = script("picky", "ctx.item.n === 2 ? ctx.nothing.here : 1");
  const run = await runner.start(await runner.save([numbers("load", 3), ask, picky, wait("hold", { callback: true })]));
  const codes = [];
  for (const item of [2, 1, 0]) codes.push((await call(await address(item), String(item))).status);
  expect([codes, await eventText(run)]).toEqual([[200, 409, 200], "[0,2]"]);
});

test("an address works in the deepest nesting", async () => {
  const { ask, address } = asking();
  const depths = Array.from({ length: LIMITS.nesting - 1 }, (_, depth) => depth);
  const once = (from: string) => ({ repeat: { from, until: "round == 1" } });
  const outer = depths.map((depth) => wait(`${"long_".repeat(10)}${depth}`, { wait_ms: 0, ...once("ask") }));
  const run = await runner.start(await runner.save([ask, wait("hold", { callback: true, ...once("ask") }), ...outer]));
  expect(await address()).toContain(".1-1-1-1-1-1.");
  expect([(await call(await address(), "7")).status, await eventText(run)]).toEqual([200, "7"]);
});

test("a wait in a child run holds its parent until it is called", async () => {
  const { ask, address } = asking();
  const app_id = await runner.save([ask, wait("hold", { callback: true })]);
  const run = await runner.start(await runner.save([{ id: "child", stage_type: "app", app_id }, script("after", "1")]));
  await untilWaiting(run, "child");
  await call(await address());
  expect(statuses(await runner.wait(run))).toEqual({ child: "completed", after: "completed" });
});

test("tests, dry runs and checks do not wait, nor do their child runs", async () => {
  const waits = [wait("day", { wait_ms: DAY_MS }), wait("hold", { callback: true })];
  const app = await runner.save([...waits, { id: "child", stage_type: "app", app_id: await runner.save(waits) }], {
    examples: [{ id: "plain", input: {} }],
  });
  for (const request of [{ is_test: true }, { dry_run: true }])
    expect((await runner.run(app, request)).status).toBe("completed");
  const { results } = await runner.call("POST", `/api/apps/${app}/checks/run?wait=50`, {});
  expect(results).toMatchObject([{ status: "passed" }]);
});

const PYTHON = `def main(ctx):
    before = ctx.previous and ctx.previous["tell"]["out"][2]
    return {"out": [ctx.run["url"], ctx.callbacks["hold"], ctx.round, before]}`;

test.each([
  ["Node", undefined, {}],
  ["Python", undefined, { script_lang: "python", script_code: PYTHON }],
  ["QuickJS", "quickjs", {}],
])("a script in %s sees its run, the addresses, the round and the one before", async (_name, sandbox, keys) => {
  const own = sandbox && (await startTestServer({ STAGECRAFT_SANDBOX: sandbox }));
  if (own) onTestFinished(own.close);
  const by = own ? new Runner(await own.addUser()) : runner;
  const tell = script("tell", "[ctx.run.url, ctx.callbacks.hold, ctx.round, ctx.previous?.tell.out[2] ?? null]", {
    repeat: { from: "tell", until: "round == 2" },
    ...keys,
  });
  const run = await by.saveAndRun([tell, review("check"), wait("hold", { callback: true })]);
  const [url, address, ...rounds] = await by.output(run, "tell");
  expect([new URL(url).pathname, rounds, (await call(address)).status]).toEqual([`/runs/${run.id}`, [2, 1], 200]);
});

test("the page names the App and the wait as text, and only at an address that is open", async () => {
  const { ask, address } = asking();
  const hold = wait("hold", { callback: true, name: "Sign <i>off" });
  await untilWaiting(await runner.start(await runner.save([ask, hold], { name: "Offers" })));
  const url = await address();
  const page = async (at: string) => (await fetch(at, { headers: BROWSER })).text();
  expect(await page(url)).toContain("<b>Offers</b> is waiting at the step <b>Sign &#60;i&#62;off</b>");
  expect(await page(`${url.slice(0, -24)}${"a".repeat(24)}`)).not.toContain("Offers");
  await call(url, "{}");
  expect(await page(url)).not.toContain("Offers");
});
