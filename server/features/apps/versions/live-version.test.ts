import { expect, test } from "vitest";
import { agent, review, script } from "../../../kernel/testing/stages.ts";
import { LIST_MAIL, SEND_MAIL, startConnectRig } from "../../connects/testing/connect-rig.ts";
import { send } from "../../triggers/testing/senders.ts";

const { server, admin, model, outside, person } = await startConnectRig();
const owner = await person(["mail_read"]);
const colleague = await person(["mail_read"]);
const { apps, live, schedules, triggers, versions, webhooks } = owner.user.trpc;

const TEAM = { id: "team", type: "text", required: true };
const saying = (word: string) => [script("say", JSON.stringify(word))];
const goLive = (id: string, version: number | null) => owner.call("PUT", `/api/apps/${id}/live`, { version });
const calling = (app_id: string) => [
  { id: "call", stage_type: "app", app_id, input: {}, artifact_defs: [{ id: "out", format: "json" }] },
];

/** v1 is live, and v2 asks for more. */
async function heldApp(): Promise<string> {
  const id = await owner.save(saying("one"));
  await apps.setAccess.mutate({ id, shared_with_team: true, public_link: true });
  await goLive(id, 1);
  await owner.update(id, saying("two"), { input_schema: [TEAM], description: "Second" });
  return id;
}

test("whatever names no version runs the live one, except an editor's test", async () => {
  const id = await heldApp();
  const run = await colleague.run(id);
  expect([run.app_version, await colleague.output(run, "say")]).toEqual([1, "one"]);
  const named = await owner.run(id, { version: 2, input: { team: "ops" } });
  expect([named.app_version, (await owner.rerun(named, { input: {} })).app_version]).toEqual([2, 1]);
  expect(await owner.output(await owner.run(id, { is_test: true, input: { team: "ops" } }), "say")).toBe("two");

  const { token } = await owner.call("GET", `/api/apps/${id}/public-link`);
  expect(await owner.call("GET", `/api/public/${token}`)).toMatchObject({ version: 1, input_schema: [] });
  expect(await schedules.create.mutate({ app_id: id, every_minutes: 60 })).toMatchObject({ version: 1, problem: null });
  expect(await triggers.create.mutate({ app_id: id, kind: "webhook", input: {} })).toMatchObject({ version: 1 });
  expect(await owner.output(await owner.saveAndRun(calling(id)), "call")).toBe("one");
});

test("the App's own schedule runs the live version, and is named when the next would break it", async () => {
  const id = await heldApp();
  const schedule = await schedules.create.mutate({ app_id: id, name: "Ours", every_minutes: 60, belongs_to: "app" });
  expect(await owner.call("POST", `/api/scheduled-tasks/${schedule.id}/run?wait=30`)).toMatchObject({
    app_version: 1,
    status: "completed",
  });
  expect((await live.preview.query({ id })).breaks).toEqual([
    { code: "breaks_schedule", message: expect.stringContaining("Ours") },
  ]);
});

test("a schedule answers a new field before its version is live, and keeps the answer through going back", async () => {
  const id = await heldApp();
  const schedule = await schedules.create.mutate({ app_id: id, every_minutes: 60, input: { team: "ops" } });
  const run = () => owner.call("POST", `/api/scheduled-tasks/${schedule.id}/run?wait=30`);
  expect(schedule).toMatchObject({ input: { team: "ops" }, version: 1, problem: null });
  expect((await run()).input).toEqual({});
  expect((await live.preview.query({ id })).breaks).toEqual([]);
  await goLive(id, 2);
  expect(await run()).toMatchObject({ app_version: 2, status: "completed", input: { team: "ops" } });

  await goLive(id, 1);
  await schedules.update.mutate({ id: schedule.id, enabled: false });
  expect((await schedules.update.mutate({ id: schedule.id, enabled: true })).input).toEqual({ team: "ops" });
});

test("an App says which version is live, and can still be read, edited and written", async () => {
  const id = await heldApp();
  const app = await owner.call("GET", `/api/apps/${id}`);
  expect(app).toMatchObject({ version: 2, live_version: 1 });
  expect(await owner.call("PUT", `/api/apps/${id}`, { ...app, name: "Renamed", live_version: 2 })).toMatchObject({
    version: 3,
    live_version: 1,
  });
  expect(await owner.call("GET", `/api/apps/${id}?version=live`)).toMatchObject({ version: 1, input_schema: [] });
  expect(await owner.call("GET", "/api/apps")).toContainEqual(expect.objectContaining({ id, live_version: 1 }));
});

test("going live, back and on to every save is kept with who did it, and audited", async () => {
  const id = await heldApp();
  expect(await live.get.query({ id })).toMatchObject({ live_version: 1, latest_version: 2, previous_version: null });
  await goLive(id, 2);
  await goLive(id, 2);
  expect(await live.get.query({ id })).toMatchObject({
    previous_version: 1,
    changed: { by: { id: owner.user.actor.id } },
  });
  await goLive(id, 1);
  expect(await owner.call("PUT", `/api/apps/${id}/live`, null)).toMatchObject({ live_version: null });
  await owner.update(id, saying("three"));
  expect([(await owner.run(id)).app_version, (await live.get.query({ id })).previous_version]).toEqual([3, null]);

  const entries = await server.db
    .selectFrom("audit_log")
    .select("changes")
    .where((eb) => eb.and({ app_id: id, action: "app.live_version_set" }))
    .orderBy("id")
    .execute();
  expect(entries.map(({ changes }) => changes.live_version)).toEqual([
    { from: null, to: 1 },
    { from: 1, to: 2 },
    { from: 2, to: 1 },
    { from: 1, to: null },
  ]);
});

test.each([[{ version: 3 }], [{ version: 0 }], [{ version: "2" }], [{}], [undefined], [{ version: 2, verison: 1 }]])(
  "the body %j is refused",
  async (body) => {
    const id = await heldApp();
    expect((await owner.user.rest("PUT", `/api/apps/${id}/live`, body)).status).toBe(422);
    expect((await apps.get.query({ id })).live_version).toBe(1);
  },
);

test("of two editors who go live from the same version, one is told", async () => {
  const id = await heldApp();
  await owner.update(id, saying("three"));
  const replies = await Promise.all(
    [2, 3].map((version) => owner.user.rest("PUT", `/api/apps/${id}/live`, { version, expected_version: 1 })),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test("a version that is no longer valid cannot go live", async () => {
  const child = await owner.save(saying("child"));
  const id = await owner.save(saying("one"));
  await goLive(id, 1);
  await owner.update(id, calling(child));
  await apps.archive.mutate({ id: child });
  expect((await live.preview.query({ id })).problems).toMatchObject([{ path: "stages[0].app_id" }]);
  for (const version of [2, null])
    expect((await owner.user.rest("PUT", `/api/apps/${id}/live`, { version })).status).toBe(422);
});

test("a variable that is gone keeps a version from going live, unless the running one lacks it too", async () => {
  await admin.rest("PUT", "/api/variables", { channel: "ops" });
  const asking = [review("ask", { human_message: "Post to {{vars.channel}}?" })];
  const id = await owner.save(saying("one"));
  await owner.update(id, asking);
  await owner.update(id, asking, { description: "Third" });
  await admin.rest("PUT", "/api/variables", {});
  expect(await live.preview.query({ id, version: 2 })).toMatchObject({
    problems: [],
    breaks: [{ code: "breaks_runs" }],
  });
  await goLive(id, 1);
  expect((await owner.user.rest("PUT", `/api/apps/${id}/live`, { version: 2 })).status).toBe(422);
});

test("what a version breaks is told when it goes live, and not when it is saved", async () => {
  const id = await owner.save(saying("one"));
  await apps.setAccess.mutate({ id, shared_with_team: true, public_link: true });
  await schedules.create.mutate({ app_id: id, every_minutes: 60 });
  await triggers.create.mutate({ app_id: id, kind: "webhook", input: {} });
  await webhooks.create.mutate({ app_id: id, url: outside.url, body: { text: "{{stages.say.out}}" } });
  await owner.save(calling(id), { name: "Mine" });
  await owner.save([{ ...calling(id)[0], app_version: 1 }], { name: "Pinned" });
  await colleague.save(calling(id), { name: "Secret" });
  await colleague.user.trpc.schedules.create.mutate({ app_id: id, every_minutes: 60 });
  await goLive(id, 1);

  const document = { name: "Test App", stages: [LIST_MAIL], input_schema: [TEAM] };
  const saved = await owner.call("PUT", `/api/apps/${id}`, document);
  expect(saved.warnings.filter(({ code }) => code.startsWith("breaks"))).toEqual([]);
  expect(await versions.breaks.query({ id, version: 2 })).toEqual([]);

  const { from, to, changes, breaks } = await live.preview.query({ id });
  expect([from, to, changes.length > 0]).toEqual([1, 2, true]);
  expect(breaks.map(({ code }) => code).sort()).toEqual([
    "breaks_link",
    "breaks_parent",
    "breaks_parent",
    "breaks_schedule",
    "breaks_schedule",
    "breaks_trigger",
    "breaks_webhook",
    "needs_consent",
  ]);
  expect(JSON.stringify(breaks)).toContain("Mine");
  expect(JSON.stringify(breaks)).not.toContain("Secret");
  expect((await goLive(id, 2)).warnings).toEqual(
    expect.arrayContaining(breaks.map((each) => expect.objectContaining(each))),
  );
});

test("events that the live version cannot take start once the App goes back", async () => {
  const id = await heldApp();
  const trigger = await triggers.create.mutate({ app_id: id, kind: "webhook", input: {} });
  await goLive(id, 2);
  expect((await send(trigger.url, "{}")).body.outcome).toBe("kept");
  await goLive(id, 1);
  await expect.poll(async () => (await triggers.get.query({ id: trigger.id })).kept, { timeout: 30_000 }).toBe(0);
});

test("a parent's re-run reuses its child's result until the child's live version changes", async () => {
  const id = await owner.save(saying("one"));
  await goLive(id, 1);
  const last = script("last", "1", { artifact_inputs: [{ id: "got", from: "call.out" }] });
  const run = await owner.saveAndRun([...calling(id), last]);
  const reused = async () =>
    (await owner.user.trpc.runs.previewRerun.query({ id: run.id, start_from_stage: "last" })).reused;
  await owner.update(id, saying("two"));
  expect(await reused()).toEqual(["call"]);
  await goLive(id, 2);
  expect(await reused()).toEqual([]);
});

test("a token that may only run cannot use a version that drops the live one's approval", async () => {
  const id = await owner.save([{ ...SEND_MAIL, approve_writes: true }]);
  await goLive(id, 1);
  await owner.update(id, [SEND_MAIL]);
  const { token } = await owner.call("POST", "/api/tokens", { name: "Runner", scope: "run" });
  const reply = await fetch(`${server.url}/api/apps/${id}/run`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ version: 2 }),
  });
  expect([reply.status, await reply.text()]).toEqual([403, expect.stringContaining("a person approves each write")]);
});

test("the gallery, a fork and its pulls have the live version, and a pull never goes backwards", async () => {
  const id = await heldApp();
  const { forks, templates } = colleague.user.trpc;
  await owner.user.trpc.templates.publish.mutate({ id });
  expect((await templates.list.query()).find((card) => card.id === id)?.description).toBe("");
  const fork = await templates.fork.mutate({ id });
  expect(fork).toMatchObject({ forked_from: { version: 1 }, input_schema: [], live_version: null });
  const updates = async () => (await forks.compare.query({ id: fork.id })).updates;
  expect(await updates()).toBe(0);
  await goLive(id, 2);
  expect(await updates()).toBe(1);
  await forks.pull.mutate({ id: fork.id });
  await goLive(id, 1);
  expect(await updates()).toBe(0);
  expect(await forks.pull.mutate({ id: fork.id })).toMatchObject({ version: 2, input_schema: [TEAM] });
});

test("a schedule that waits for consent stays on a version that was live and that its owner allowed", async () => {
  const searching = (query: string) => [{ ...LIST_MAIL, arguments: { query } }];
  const id = await owner.save(searching("never allowed"));
  await apps.setAccess.mutate({ id, shared_with_team: true });
  await owner.update(id, searching("allowed"));
  await goLive(id, 2);
  const { consents, schedules: theirs } = colleague.user.trpc;
  async function allow(): Promise<void> {
    const { consent } = await consents.readiness.query({ app_id: id });
    await consents.give.mutate({ app_id: id, fingerprint: consent?.fingerprint ?? "" });
  }
  await allow();
  const schedule = await theirs.create.mutate({ app_id: id, every_minutes: 60 });
  const runsAfter = async (version: number) => {
    await goLive(id, version);
    return (await theirs.get.query({ id: schedule.id })).version;
  };
  // v3 behaves as v2 does, and was never live.
  await owner.update(id, searching("allowed"), { description: "Unfinished" });
  await owner.update(id, searching("allowed later"));
  expect(await runsAfter(4)).toBe(2);
  await allow();
  expect([await runsAfter(4), await runsAfter(2), await runsAfter(1)]).toEqual([4, 2, 2]);
  await allow();
  expect(await runsAfter(1)).toBe(1);
});

test("going live names whoever has it run by another App's schedule, and would have to allow it", async () => {
  const id = await owner.save([LIST_MAIL]);
  await apps.setAccess.mutate({ id, shared_with_team: true });
  await goLive(id, 1);
  await owner.update(id, [{ ...LIST_MAIL, arguments: { query: "other" } }]);
  const { apps: theirApps, consents, schedules: theirs } = colleague.user.trpc;
  const middle = await colleague.save(calling(id));
  const app_id = await colleague.save(calling(middle));
  const { consent } = await consents.readiness.query({ app_id });
  await consents.give.mutate({ app_id, fingerprint: consent?.fingerprint ?? "" });
  const awaited = async () => (await live.preview.query({ id })).breaks.map(({ message }) => message);
  expect(await awaited()).toEqual([]);
  await theirs.create.mutate({ app_id, every_minutes: 60 });
  expect(await awaited()).toEqual([expect.stringMatching(/^Someone’s .* an App that is not shared with you/)]);
  await theirApps.setAccess.mutate({ id: app_id, shared_with_team: true });
  expect(await awaited()).toEqual([expect.stringContaining(`of ${colleague.user.actor.name} run this App through “`)]);
});

test("an agent is offered the form of an App's live version, and runs that", async () => {
  const id = await heldApp();
  model.script(({ turn }) => (turn === 0 ? { calls: [{ name: "run_test_app", arguments: {} }] } : "Done"));
  const run = await owner.saveAndRun([agent("ask", { apps: [id] })]);
  const children = server.db.selectFrom("runs").select(["app_version", "status"]).where("parent_run_id", "=", run.id);
  expect(await children.execute()).toEqual([{ app_version: 1, status: "completed" }]);
});
