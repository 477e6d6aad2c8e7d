import { sql } from "kysely";
import { Webhook } from "standardwebhooks";
import { afterEach, expect, test, vi } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, numbers, script, takes } from "../../kernel/testing/stages.ts";
import { tickSchedules } from "../schedules/tick-schedules.ts";
import { deliverWebhook } from "./deliver-webhook.ts";

let aheadMs = 0;
const { server, service, user, runner, model } = await startRig({}, { now: () => new Date(Date.now() + aheadMs) });
const { webhooks, incoming } = user.trpc;

const IDLE = [script("idle", "1", { run_if: "false" })];
const NOTE = { input_schema: [{ id: "note", type: "text" }] };
const PATIENT = { timeout: 30_000, interval: 20 };

afterEach(() => {
  aheadMs = 0;
});

async function incomingUrl(app_id: string) {
  return String((await incoming.save.mutate({ app_id })).url);
}

function deliveryAfter(id: string, attempts: number) {
  return vi.waitFor(async () => {
    const [delivery] = (await webhooks.deliveries.query({ id })).items;
    if (delivery?.attempts.length !== attempts) throw new Error(JSON.stringify(delivery));
    return delivery;
  }, PATIENT);
}

test("a run's end is sent signed, again after a failure, with a link that expires", async () => {
  const receiver = service.route((_request, count) => (count === 1 ? { status: 503, body: "busy" } : undefined));
  const app_id = await runner.save([numbers("load", 2)]);
  const { id, secret = "" } = await webhooks.create.mutate({ app_id, url: receiver.url });
  await runner.run(app_id, { is_test: true });
  const run = await runner.run(app_id);
  const pending = await deliveryAfter(id, 1);
  expect(pending).toMatchObject({ status: "pending", attempts: [{ status: 503, detail: '"busy"' }] });
  await sql`select graphile_worker.reschedule_jobs(array(select id from graphile_worker.jobs), run_at => now())`.execute(
    server.db,
  );
  expect(await deliveryAfter(id, 2)).toMatchObject({ status: "delivered", execution_id: run.id });

  expect(receiver.received.map(({ key }) => key)).toEqual([pending.id, pending.id]);
  for (const request of receiver.received) {
    expect(new Webhook(secret).verify(request.body, Object(service.headersOf(request)))).toMatchObject({
      type: "run.completed",
      data: { id: run.id },
    });
  }
  const { url } = JSON.parse(String(receiver.received[0]?.body)).data.results[0];
  expect(await (await fetch(url)).text()).toBe("n\r\n1\r\n2\r\n");
  expect((await fetch(url.replace(/\.(\d{10})\./, ".9$1."))).status).toBe(404);
  aheadMs = 8 * 86_400_000;
  expect(await (await fetch(url)).json()).toMatchObject({ message: "This link has expired." });
  expect(JSON.stringify(await webhooks.list.query({ app_id }))).not.toContain(secret);
});

test("it gives up after eight attempts, and tells its owner", async () => {
  const receiver = service.route(() => ({ status: 500 }));
  const app_id = await runner.save(IDLE);
  const { id } = await webhooks.create.mutate({ app_id, url: receiver.url });
  await runner.run(app_id);
  const delivery = await deliveryAfter(id, 1);
  for (const attempt of [0, 1, 2, 3, 4, 5, 6, 7, 8]) {
    await deliverWebhook(
      { ...server.services, origin: server.url },
      { id: delivery.id, attempt },
      new AbortController().signal,
    );
  }
  expect(await deliveryAfter(id, 8)).toMatchObject({ status: "failed", next_attempt_at: null });
  expect(await user.trpc.notices.list.query()).toMatchObject([
    { title: `A webhook to ${service.host} was not delivered` },
  ]);
});

test.each([
  [410, false, "now paused"],
  [308, true, `${service.url}/moved`],
])("a receiver that answers %i is not tried again", async (status, enabled, words) => {
  const receiver = service.route(() => ({ status, headers: { location: "/moved" } }));
  const app_id = await runner.save(IDLE);
  const { id } = await webhooks.create.mutate({ app_id, url: receiver.url });
  await runner.run(app_id);
  const attempts = [{ status, detail: expect.stringContaining(words) }];
  expect(await deliveryAfter(id, 1)).toMatchObject({ status: "failed", next_attempt_at: null, attempts });
  expect(await webhooks.list.query({ app_id })).toMatchObject([{ enabled }]);
  const notices = JSON.stringify(await user.trpc.notices.list.query());
  expect(notices).toContain(`It answered ${status}.`);
  expect(notices).not.toContain("/moved");
  await webhooks.update.mutate({ id, url: service.route().url });
  expect(await webhooks.list.query({ app_id })).toMatchObject([{ enabled: true }]);
});

test("App A's schedule feeds App B a table and a value, even after A's names have changed", async () => {
  const input_schema = [
    ...NOTE.input_schema,
    { id: "rows", type: "file", format: "csv", required: true },
    { id: "first", type: "number" },
  ];
  const sum = script(
    "sum",
    "ctx.artifacts.rows.map((row) => Number(row.n)).reduce((a, b) => a + b)",
    takes({ rows: "input.rows" }),
  );
  const b = await runner.save([sum], { input_schema });
  const a = await runner.save([numbers("load", 4)], NOTE);
  const webhook_url = await incomingUrl(b);
  const schedule = await user.trpc.schedules.create.mutate({
    app_id: a,
    every_minutes: 60,
    input: { note: 'a "note"' },
    webhook_url,
  });
  const [{ id } = { id: "" }] = await webhooks.list.query({ app_id: a });
  const body = { rows: "{{links.load.out}}", first: "{{stages.load.out.[0].n}}", note: "From {{input.note}}" };
  await webhooks.update.mutate({ id, body });
  const app = await runner.call("GET", `/api/apps/${a}`);
  app.stages[0].id = "fetch";
  await runner.call("PUT", `/api/apps/${a}`, app);
  expect((await webhooks.list.query({ app_id: a }))[0]?.body?.rows).toBe("{{links.fetch.out}}");

  await runner.run(a);
  aheadMs = 3_600_000;
  await tickSchedules(server.services);
  expect(await deliveryAfter(id, 1)).toMatchObject({ status: "delivered" });
  const fed = await runner.call("GET", `/api/app-executions?app_id=${b}`);
  expect(fed).toHaveLength(1);
  const run = await runner.wait(fed[0]);
  expect(run).toMatchObject({ trigger: "webhook", input: { first: 1, note: 'From a "note"' } });
  expect(await runner.output(run, "sum")).toBe(10);
  expect(schedule.webhook_secret).toMatch(/^whsec_/);
});

test("Apps that feed each other stop when the circle closes", async () => {
  const [a, b] = [await runner.save(IDLE), await runner.save(IDLE)];
  await webhooks.create.mutate({ app_id: a, url: await incomingUrl(b), body: {} });
  const back = await webhooks.create.mutate({ app_id: b, url: await incomingUrl(a), body: {} });
  await runner.run(a);
  const { status, attempts } = await deliveryAfter(back.id, 1);
  expect([status, attempts[0]?.detail]).toEqual(["failed", expect.stringContaining("in a circle")]);
});

test("an incoming webhook fills the form, waits, and starts one run for one key", async () => {
  const app_id = await runner.save([script("echo", "ctx.input.note")], NOTE);
  const url = await incomingUrl(app_id);
  const call = (body: unknown) =>
    server.anonymous.rest("POST", `${url}?wait=50`, body, { "Idempotency-Key": "order 7" });
  const [first, second] = await Promise.all([call({ note: "hello" }), call({ note: "hello" })]);
  expect(first).toMatchObject({ status: 201, body: { id: second.body.id, status: "completed" } });
  const link = first.body.results[0].url;
  expect(await (await fetch(link)).json()).toBe("hello");
  expect((await call({ note: "other" })).status).toBe(409);

  await incoming.save.mutate({ app_id, replace: true });
  expect([(await call({ note: "hello" })).status, (await fetch(link)).status]).toEqual([404, 404]);
});

test("a call that waits while its address is replaced tells nothing of the run", async () => {
  const hold = new Hold();
  model.script([{ text: ["For the ", hold, "owner only."] }]);
  const app_id = await runner.save([agent("work")]);
  const reply = server.anonymous.rest("POST", `${await incomingUrl(app_id)}?wait=50`);
  await hold.reached;
  await incoming.save.mutate({ app_id, replace: true });
  hold.release();
  expect(await reply).toMatchObject({ status: 404, body: { code: "not_found" } });
});

test("an incoming webhook names what is wrong with a body, and ends with its App", async () => {
  const app_id = await runner.save(IDLE, { input_schema: [...NOTE.input_schema, { id: "doc", type: "file" }] });
  const url = await incomingUrl(app_id);
  const call = (body: unknown) => server.anonymous.rest("POST", url, body);
  const file = service.route();
  for (const [body, words] of [
    [[1], "must be a JSON object"],
    [{ doc: "file_123" }, "takes a link to a file"],
    [{ doc: file.url }, "private or local address"],
    [{ nte: "x" }, "no field `nte`"],
  ] as const) {
    expect((await call(body)).body.message).toContain(words);
  }
  expect(file.received).toEqual([]);
  expect((await incoming.get.query({ app_id })).last_refusal).toContain("`nte`");
  await incoming.save.mutate({ app_id, ignore_unknown_keys: true });
  expect(await call({ nte: "x", note: "y" })).toMatchObject({ status: 201, body: { input: { note: "y" } } });
  await runner.call("DELETE", `/api/apps/${app_id}`);
  expect((await call({})).status).toBe(404);
});

test.each([
  [{ url: `${server.url}/api/health` }, "STAGECRAFT_ALLOW_HOSTS"],
  [{ url: service.url, body: { text: "{{input.nte}}" } }, "input.note"],
  [{ url: service.url, events: [] }, "at least one"],
])("a bad webhook is refused when it is saved: %#", async (keys, words) => {
  const { status, body } = await user.rest("POST", `/api/apps/${await runner.save(IDLE, NOTE)}/webhooks`, keys);
  expect([status, body.message]).toEqual([422, expect.stringContaining(words)]);
});

test("a failing delivery is tried at once under its own id, without using up its attempts", async () => {
  let status = 503;
  const receiver = service.route(() => ({ status }));
  const app_id = await runner.save(IDLE, NOTE);
  const { id } = await webhooks.create.mutate({ app_id, url: receiver.url });
  const run = await runner.run(app_id, { input: { note: "Acme Freight" } });
  const { id: key } = await deliveryAfter(id, 1);
  const byHand = async () =>
    (await webhooks.deliveries.query({ id })).items.flatMap(({ attempts }) => attempts.filter((each) => each.by_hand));
  for (let tries = 1; tries <= 8; tries++) {
    expect(await webhooks.send.mutate({ id, execution_id: run.id })).toEqual({ id: key });
    await vi.waitFor(async () => expect(await byHand()).toHaveLength(tries), PATIENT);
  }
  expect(await webhooks.list.query({ app_id })).toMatchObject([
    { undelivered: 1, last_delivery: { status: "pending", run_title: "Acme Freight" } },
  ]);
  status = 200;
  await webhooks.send.mutate({ id, execution_id: run.id });
  await vi.waitFor(async () => {
    expect((await webhooks.deliveries.query({ id })).items).toMatchObject([
      { status: "delivered", next_attempt_at: null },
    ]);
  }, PATIENT);
  expect(new Set(receiver.received.map((request) => request.key))).toEqual(new Set([key]));
});

test("all that was given up is sent again once, and the notice then goes", async () => {
  let status = 308;
  const receiver = service.route(() => ({ status }));
  const app_id = await runner.save(IDLE);
  const { id } = await webhooks.create.mutate({ app_id, url: receiver.url });
  await Promise.all([runner.run(app_id), runner.run(app_id)]);
  const notices = async () => (await user.trpc.notices.list.query()).filter((notice) => notice.app_id === app_id);
  await vi.waitFor(
    async () => expect(await webhooks.list.query({ app_id })).toMatchObject([{ undelivered: 2 }]),
    PATIENT,
  );
  expect(await notices()).toHaveLength(1);
  status = 200;
  expect(await webhooks.sendUndelivered.mutate({ id })).toEqual({ sent: 2 });
  expect(await webhooks.sendUndelivered.mutate({ id })).toEqual({ sent: 0 });
  await vi.waitFor(async () => {
    const [fresh, old] = [
      { status: "delivered", is_latest: true },
      { status: "failed", is_latest: false },
    ];
    expect((await webhooks.deliveries.query({ id })).items).toMatchObject([fresh, fresh, old, old]);
  }, PATIENT);
  expect(await notices()).toEqual([]);
});
