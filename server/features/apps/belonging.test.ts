import { once } from "node:events";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { pendingGatePath, Runner } from "../../kernel/testing/runner.ts";
import { agent, failing, review, script } from "../../kernel/testing/stages.ts";
import { toolStage } from "../connects/testing/connect-rig.ts";
import { startMailbox } from "../mail/testing/mailbox.ts";
import { tickSchedules } from "../schedules/tick-schedules.ts";
import { send } from "../triggers/testing/senders.ts";

let aheadMs = 0;
const mailbox = await startMailbox();
const rig = await startRig({ STAGECRAFT_SMTP_URL: mailbox.url }, { now: () => new Date(Date.now() + aheadMs) });
afterAll(mailbox.close);
const { server, service, model, user: admin } = rig;

const SCHEDULES = "/api/scheduled-tasks";
const RUNS = "/api/app-executions";
const NOTE = { id: "note", type: "text", required: true };
const ECHO = [script("echo", "ctx.input")];
const YEARLY = { every_minutes: 525_600 };

/** An App of Ann's that Bob edits and the team can run. */
async function team(stages = ECHO as Record<string, unknown>[], input_schema: object[] = [NOTE]) {
  const [ann, bob, mate] = [await server.addUser("Ann"), await server.addUser("Bob"), await server.addUser("Mate")];
  const [asAnn, asBob] = [new Runner(ann), new Runner(bob)];
  const app_id = await asAnn.save(stages, { input_schema });
  const share = (keys: object) => asAnn.call("PUT", `/api/apps/${app_id}/access`, keys);
  await share({ visibility: "team", editors: [bob.actor.email] });
  const schedule = (keys: object = {}) =>
    asAnn.call("POST", SCHEDULES, { app_id, ...YEARLY, belongs_to: "app", input: { note: "walrus" }, ...keys });
  const runNow = ({ id }: { id: string }, as = asAnn) => as.call("POST", `${SCHEDULES}/${id}/run?wait=50`);
  return { ann, bob, mate, asAnn, asBob, app_id, share, schedule, runNow };
}

test("an App's schedule and its runs are open to its editors, and to nobody else", async () => {
  const { bob, mate, asBob, app_id, share, schedule, runNow } = await team();
  const made = await schedule();
  const run = await runNow(made);
  expect(run).toMatchObject({ runner: { id: app_id }, belongs_to_app: true, started_by: { name: "Ann" } });
  expect(await asBob.read(run)).toMatchObject({ can_open: true, input: { note: "walrus" }, automation_id: made.id });
  const paths = [
    ...["", "/history"].map((end) => `${SCHEDULES}/${made.id}${end}`),
    ...["artifacts", "definition", "effects", "rerun", "stream"].map((end) => `${RUNS}/${run.id}/${end}`),
    `/api/artifacts/${run.artifacts[0].id}/download`,
  ];
  const statuses = (client: typeof server.anonymous) =>
    Promise.all(paths.map(async (path) => (await client.fetch(path)).status));
  const found = async (client: typeof server.anonymous, query: string) =>
    (await client.rest("GET", `${RUNS}?${query}`)).body.map(({ id }) => id);
  expect(new Set(await statuses(bob))).toEqual(new Set([200]));
  await expect.poll(() => found(bob, "q=walrus")).toEqual([run.id]);
  const own = await asBob.run(app_id, { input: { note: "mine" } });
  expect([await found(bob, "belongs_to=app"), await found(bob, "belongs_to=me")]).toEqual([[run.id], [own.id]]);
  await asBob.call("POST", "/api/shares", { execution_id: run.id });
  await asBob.call("POST", "/api/chats", { execution_id: run.id });

  const { token } = await asBob.call("POST", "/api/tokens", { name: "Job", scope: "run" });
  const narrow = createApiClient(server.url, { authorization: `Bearer ${token}` });
  expect((await narrow.rest("GET", `${RUNS}/${run.id}`)).body).toMatchObject({ can_open: false, title: null });
  for (const client of [narrow, mate, admin, bob]) {
    if (client === bob) await share({ editors: [] });
    expect((await statuses(client)).filter((status) => status < 400)).toEqual([]);
    expect(await found(client, "q=walrus")).toEqual([]);
  }
  expect((await mate.rest("POST", SCHEDULES, { app_id, ...YEARLY, belongs_to: "app" })).status).toBe(403);
});

test("an editor who may not run the App sees what is the App's, and can neither change nor start it", async () => {
  const { bob, asAnn, asBob, app_id, share, schedule, runNow } = await team();
  const made = await schedule();
  const run = await runNow(made);
  const hook = await asAnn.call("POST", "/api/triggers", { app_id, kind: "webhook", belongs_to: "app" });
  await share({ run_role: "admins" });
  expect((await asBob.call("GET", `/api/triggers/${hook.id}`)).url).toBeNull();
  const refused = [
    await bob.rest("PUT", `${SCHEDULES}/${made.id}`, { belongs_to: "me" }),
    await bob.rest("POST", `${SCHEDULES}/${made.id}/run`),
    await bob.rest("POST", `/api/apps/${app_id}/run`, { prior_execution_id: run.id }),
    await bob.rest("PUT", `/api/triggers/${hook.id}`, { enabled: false }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
  expect((await runNow(made)).status).toBe("completed");
});

test("a re-run stays the App's and says who started it, a test is one's own, and child runs open too", async () => {
  const childId = await rig.runner.save([script("one", "1")]);
  await rig.runner.call("PUT", `/api/apps/${childId}/access`, { visibility: "team" });
  const { asAnn, asBob, bob, app_id, schedule, runNow } = await team([
    { id: "child", stage_type: "app", app_id: childId },
  ]);
  const run = await runNow(await schedule());
  const again = await asBob.rerun(run, { idempotency_key: "k" });
  expect(again).toMatchObject({ status: "completed", runner: { id: app_id }, started_by: { id: bob.actor.id } });
  expect((await asBob.rerun(run, { idempotency_key: "k" })).id).toBe(again.id);
  expect((await asAnn.rerun(run, { idempotency_key: "k" })).id).not.toBe(again.id);
  expect((await asBob.rerun(run, { is_test: true })).runner.id).toBe(bob.actor.id);

  const [child] = await asBob.call("GET", `${RUNS}?app_id=${childId}&belongs_to=app`);
  expect(await asBob.read(child)).toMatchObject({ can_open: true, artifacts: [{ stage_id: "one" }] });
  expect(await rig.runner.read(child)).toMatchObject({ can_open: false, artifacts: [], started_by: null });
});

test("a review that names nobody waits for whoever edits the App, and a socket closes when they stop", async () => {
  const { ann, bob, mate, asBob, share, schedule, runNow } = await team([review("check")]);
  const run = await runNow(await schedule());
  const inbox = async (client: typeof bob) => (await client.trpc.gates.pending.query({})).items.length;
  expect([await inbox(ann), await inbox(bob), await inbox(mate)]).toEqual([1, 1, 0]);
  await expect.poll(() => [ann, bob].map(({ actor }) => mailbox.to(actor.email).length)).toEqual([1, 1]);
  expect(mailbox.to(bob.actor.email)[0]?.text).toContain("walrus");

  const socket = await bob.socket("/runs");
  onTestFinished(() => void socket.close());
  expect(await socket.emitWithAck("watch", { run_id: run.id, after: 0 })).toEqual({ ok: true });
  const stream = asBob.client.fetch(`${RUNS}/${run.id}/stream`);
  const ended = (await stream).text().catch(() => "");
  const closed = once(socket as never, "disconnect");
  await share({ editors: [mate.actor.email] });
  await Promise.all([closed, ended]);
  expect((await bob.rest("POST", pendingGatePath(run), { action: "approved" })).status).toBe(404);
  expect([await inbox(bob), await inbox(mate)]).toEqual([0, 1]);
  expect((await new Runner(mate).answer(run, "approved")).status).toBe("completed");
});

test("a schedule that is handed over keeps its time, its file and its webhook, and hides its past", async () => {
  const form = [NOTE, { id: "sheet", type: "file", format: "csv" }];
  const { ann, bob, asAnn, asBob, app_id, schedule, runNow } = await team([review("check")], form);
  const input = { note: "private", sheet: await uploadFile(ann, "a.csv", "n\n1\n") };
  const made = await schedule({ belongs_to: undefined, every_minutes: 60, input, webhook_url: service.route().url });
  const path = `${SCHEDULES}/${made.id}`;
  const earlier = await runNow(made);
  expect([made.belongs_to, (await bob.rest("GET", path)).status]).toEqual(["me", 404]);

  await asAnn.call("PUT", path, { belongs_to: "app" });
  const seen = await asBob.call("GET", path);
  expect(seen).toMatchObject({ belongs_to: "app", last_tick: null, next_runs: made.next_runs });
  expect(await asBob.call("GET", `/api/apps/${app_id}/webhooks`)).toMatchObject([{ belongs_to: "app" }]);
  expect((await asBob.read(earlier)).can_open).toBe(false);
  aheadMs = 61 * 60_000;
  await tickSchedules(server.services).finally(() => (aheadMs = 0));
  await expect.poll(() => asBob.call("GET", `${path}/history`)).toMatchObject([{ outcome: "skipped" }]);
  expect(await asAnn.call("GET", `${path}/history`)).toHaveLength(2);
  expect((await runNow(made, asBob)).files).toMatchObject([{ name: "a.csv" }]);

  const sheet = await uploadFile(bob, "b.csv", "n\n2\n");
  await asBob.call("PUT", path, { input: { note: "ours", sheet }, expected_revision: seen.revision });
  expect((await ann.rest("PUT", path, { name: "Late", expected_revision: seen.revision })).status).toBe(409);
  await server.db.deleteFrom("uploads").where("owner_id", "in", [ann.actor.id, bob.actor.id]).execute();
  await asAnn.call("PUT", path, { ...(await asAnn.call("GET", path)), email_to: ["boss@example.com"] });
  expect((await runNow(made)).files).toMatchObject([{ name: "b.csv" }]);

  await asBob.call("PUT", path, { belongs_to: "me" });
  expect((await ann.rest("GET", path)).status).toBe(404);
  await asBob.call("PUT", path, { enabled: false });
  await asBob.call("DELETE", path);
  const log = await server.db.selectFrom("audit_log").selectAll().where("app_id", "=", app_id).orderBy("id").execute();
  expect(log.filter(({ action }) => action.includes("schedule"))).toMatchObject([
    { action: "sharing.schedule_made" },
    { action: "sharing.schedule_handed_over", changes: { belongs_to: { from: ann.actor.email, to: "The App" } } },
    { action: "sharing.schedule_changed", detail: { answers: "changed" } },
    { action: "sharing.schedule_changed", changes: { recipients: { from: null, to: ["boss@example.com"] } } },
    { action: "sharing.schedule_handed_over", actor_id: bob.actor.id },
    { action: "sharing.schedule_paused" },
    { action: "sharing.schedule_removed" },
  ]);
  expect(JSON.stringify(log)).not.toMatch(/private|ours/);
});

test("a trigger that is handed over keeps its address, its keys and its kept events, and hides its log", async () => {
  const { ann, bob, asAnn, asBob, app_id } = await team();
  const config = { key: "body.id", reply: { from: "echo.out" } };
  const input = { note: "{{event.body.note}}" };
  const { id, url } = await asAnn.call("POST", "/api/triggers", { app_id, kind: "webhook", config, input });
  const path = `/api/triggers/${id}`;
  const post = (body: object) => send(url, JSON.stringify(body));
  const first = await post({ id: 1, note: "private" });
  expect(first.body).toEqual({ note: "private" });
  await post({ id: 2, text: "waits" });
  const [, personal] = await asAnn.call("GET", `${path}/events`);

  await asAnn.call("PUT", path, { belongs_to: "app" });
  expect(await asBob.call("GET", path)).toMatchObject({ belongs_to: "app", url, kept: 1 });
  expect(await asBob.call("GET", `${path}/events`)).toMatchObject([{ outcome: "kept" }]);
  const event = `${path}/events/${personal.id}`;
  const refused = [
    await bob.rest("GET", event),
    await bob.rest("POST", `${event}/preview`, {}),
    await bob.rest("POST", `${event}/replay`, { again: true }),
    await fetch(`${url}/runs/${personal.execution_id}`),
  ];
  expect(refused.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
  expect((await post({ id: 1 })).body).toMatchObject({ outcome: "repeated" });
  expect((await ann.rest("GET", event)).status).toBe(200);
  expect(await bob.trpc.notices.list.query()).toMatchObject([{ path: `/apps/${app_id}/triggers/${id}` }]);

  await asBob.call("PUT", path, { input: { note: "{{event.body.text}}" } });
  await expect.poll(() => asBob.call("GET", `${RUNS}?belongs_to=app`)).toMatchObject([{ title: "waits" }]);
  expect((await ann.rest("PUT", path, { name: "Late", expected_revision: 0 })).status).toBe(409);
});

test("a sender that repeats its Idempotency-Key across a handover gets its first run", async () => {
  const { asAnn, asBob, app_id } = await team();
  const plain = `/api/apps/${app_id}/incoming-webhook`;
  const { url } = await asAnn.call("PUT", plain, {});
  const post = () => send(`${url}?wait=50`, '{"note":"once"}', { "idempotency-key": "k" });
  const first = await post();
  const [{ id }] = await asAnn.call("GET", `/api/triggers?app_id=${app_id}`);
  await asAnn.call("PUT", `/api/triggers/${id}`, { belongs_to: "app" });
  expect(await asBob.call("GET", `${plain}?belongs_to=app`)).toMatchObject({ url, last_called_at: null });
  expect((await post()).body).toMatchObject({ id: first.body.id, input: { note: "once" } });
});

test("a reply's address that was given out before a handover still gives the reply", async () => {
  const { asAnn, app_id } = await team([review("check"), script("answer", "'done'", { after: ["check"] })]);
  const config = { reply: { from: "answer.out" } };
  const { id, url } = await asAnn.call("POST", "/api/triggers", { app_id, kind: "webhook", config });
  const { reply_url, execution_id } = (await send(url, '{"note":"mine"}')).body;
  await asAnn.call("PUT", `/api/triggers/${id}`, { belongs_to: "app" });
  await asAnn.answer(await asAnn.wait({ id: execution_id }), "approved");
  expect(await send(reply_url, undefined, {}, "GET")).toMatchObject({ status: 200, body: "done" });
  expect((await fetch(`${url}/runs/${execution_id}.${"a".repeat(43)}`)).status).toBe(404);
});

test("the other editors are told when one of them takes what was the App's", async () => {
  const { ann, bob, asAnn, asBob, app_id } = await team();
  for (const [path, at, keys] of [
    [SCHEDULES, SCHEDULES, { ...YEARLY, input: { note: "walrus" } }],
    ["/api/triggers", "/api/triggers", { kind: "webhook" }],
    [`/api/apps/${app_id}/webhooks`, "/api/webhooks", { url: service.route().url }],
  ] as const) {
    const { id } = await asAnn.call("POST", path, { app_id, ...keys });
    await asAnn.call("PUT", `${at}/${id}`, { belongs_to: "app" });
    await asBob.call("PUT", `${at}/${id}`, { belongs_to: "me" });
  }
  expect(await ann.trpc.notices.list.query()).toMatchObject(
    ["webhook", "trigger", "schedule"].map((kind) => ({ title: expect.stringContaining(`Bob made the ${kind}`) })),
  );
  expect(await bob.trpc.notices.list.query()).toEqual([]);
});

test("the App's own runs lend a child App no table that the child's editors may not use", async () => {
  const { ann, bob, mate, asAnn, app_id, schedule, runNow } = await team();
  const { id } = await ann.trpc.storedTables.create.mutate({ name: "Pay", columns: [{ name: "id" }], key: ["id"] });
  const shareTable = (...people: (typeof bob)[]) =>
    ann.trpc.storedTables.setAccess.mutate({ id, editors: people.map(({ actor }) => actor.email) });
  await shareTable(bob);
  const child = await asAnn.save([toolStage("find", "store_find", { table: id })]);
  await ann.trpc.apps.setAccess.mutate({ id: child, shared_with_team: true, editors: [mate.actor.email] });
  await asAnn.update(app_id, [{ id: "child", stage_type: "app", app_id: child }], { input_schema: [NOTE] });
  const own = await schedule();
  expect((await runNow(own)).error.message).toContain("the stored table Pay, which not all of its editors may use");
  await shareTable(bob, mate);
  expect((await runNow(own)).status).toBe("completed");
});

test("a feed that is handed over goes on from where it was", async () => {
  const { asAnn, asBob, app_id } = await team(ECHO, [{ id: "id", type: "text" }]);
  const ids = ["old"];
  const version = "https://jsonfeed.org/version/1.1";
  const { url } = service.route(() => ({ body: { version, title: "News", items: ids.map((id) => ({ id })) } }));
  const { id } = await asAnn.call("POST", "/api/triggers", { app_id, kind: "feed", config: { url } });
  await asAnn.call("POST", `/api/triggers/${id}/poll`);
  ids.unshift("before");
  await asAnn.call("POST", `/api/triggers/${id}/poll`);
  await asAnn.call("PUT", `/api/triggers/${id}`, { belongs_to: "app" });
  ids.unshift("after");
  await asBob.call("POST", `/api/triggers/${id}/poll`);
  expect(await asAnn.call("GET", `${RUNS}?app_id=${app_id}`)).toMatchObject([
    { title: "after", belongs_to_app: true },
    { title: "before", belongs_to_app: false },
  ]);
});

test("an App's webhook sends the App's own runs, and a former owner's run never goes to a new address", async () => {
  const { asAnn, asBob, app_id, schedule, runNow } = await team([failing("fail")]);
  const [down, up] = [service.route(() => ({ status: 503 })), service.route()];
  const { id } = await asAnn.call("POST", `/api/apps/${app_id}/webhooks`, { url: down.url });
  const log = `/api/webhooks/${id}/deliveries`;
  await asAnn.run(app_id, { input: { note: "private" } });
  await expect.poll(async () => (await asAnn.call("GET", log))[0]?.attempts.length).toBe(1);
  await asAnn.call("PUT", `/api/webhooks/${id}`, { belongs_to: "app" });
  expect(await asBob.call("PUT", `/api/webhooks/${id}`, { url: up.url })).toMatchObject({ last_delivery: null });
  expect(await asAnn.call("GET", log)).toMatchObject([{ status: "failed" }]);

  await asAnn.run(app_id, { input: { note: "private" } });
  const run = await runNow(await schedule());
  await expect.poll(() => asBob.call("GET", log)).toMatchObject([{ status: "delivered", execution_id: run.id }]);
  expect(up.received).toHaveLength(1);
});

test("no person's budget holds an App's own runs, and its account is not listed as a person", async () => {
  const { asAnn, app_id, schedule, runNow } = await team([agent("write")]);
  await rig.runner.call("PUT", "/api/budgets", { scope: "person", subject_id: null, limit_usd: 0 });
  onTestFinished(() => rig.runner.call("PUT", "/api/budgets", { scope: "person", subject_id: null, limit_usd: null }));
  model.script([{ text: "Sunny." }]);
  expect((await asAnn.run(app_id, { input: { note: "x" } })).error?.code).toBe("budget_exceeded");
  expect((await runNow(await schedule())).status).toBe("completed");
  expect((await admin.rest("PUT", "/api/budgets", { scope: "person", subject_id: app_id, limit_usd: 1 })).status).toBe(
    404,
  );
});

test("a run that is going at a handover is sent where its owner had said, and to nobody who was added since", async () => {
  const { bob, asAnn, asBob, schedule, runNow } = await team([review("check")]);
  const receiver = service.route();
  const made = await schedule({ belongs_to: "me", email_to: ["first@example.com"], webhook_url: receiver.url });
  const path = `${SCHEDULES}/${made.id}`;
  const run = await runNow(made);
  await asAnn.call("PUT", path, { belongs_to: "app" });
  await asBob.call("PUT", path, { email_to: [bob.actor.email, "first@example.com"], webhook_url: receiver.url });
  await asAnn.answer(run, "approved");
  await expect
    .poll(async () => (await asAnn.call("GET", path)).last_tick.emails)
    .toMatchObject([{ recipient: "first@example.com", status: "sent" }]);
  await expect.poll(() => receiver.received.length).toBe(1);
  expect(mailbox.to(bob.actor.email)).toEqual([]);
});

test("an editor learns beforehand who would see it and what the App would lack, with no name that they may not see", async () => {
  const { asAnn, asBob, app_id, share } = await team();
  const child = await asAnn.save([script("one", "1")], { name: "Secret child" });
  await asAnn.update(app_id, [{ id: "child", stage_type: "app", app_id: child }]);
  const path = `/api/apps/${app_id}/as-app`;
  expect(await asAnn.call("POST", path, {})).toMatchObject({
    editors: ["Bob"],
    lacks: [expect.stringContaining("“Secret child”, which not all of this App's editors may use")],
  });
  expect((await asBob.call("POST", path, {})).lacks).toEqual([expect.stringContaining("runs an App that not all")]);
  await share({ editors: [] });
  expect(await asAnn.call("POST", path, {})).toMatchObject({ editors: [], lacks: [] });
});
