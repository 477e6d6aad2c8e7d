import { sql } from "kysely";
import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";
import { pruneEvents } from "./events.ts";
import { send } from "./testing/senders.ts";

const { server, user, runner } = await startRig();
const { triggers, notices } = user.trpc;

const IDLE = [script("idle", "1", { run_if: "false" })];
const NOTE = { id: "note", type: "text", required: true };
const TEAM = { id: "team", type: "text", required: true };
const PATIENT = { timeout: 30_000 };

async function hook(request = {}) {
  const app_id = await runner.save(IDLE, { input_schema: [NOTE] });
  const settings = { config: { key: "body.id" }, input: { note: "{{event.body.note}}" }, ...request };
  return triggers.create.mutate({ app_id, kind: "webhook", ...settings });
}
const post = async ({ url }, id: number) => send(url, JSON.stringify({ id, note: `note ${id}`, team: "ops" }));
const inputsOf = async ({ app_id }) =>
  (await server.db.selectFrom("runs").select("input").where("app_id", "=", app_id).orderBy("created_at").execute()).map(
    ({ input }) => input,
  );
const noticesOf = async ({ app_id }) => (await notices.list.query()).filter((notice) => notice.app_id === app_id);

test("events that no longer fit are kept, their owner is told once, and mending the mapping starts each once", async () => {
  const trigger = await hook();
  const { id, app_id } = trigger;
  const saved = await runner.call("PUT", `/api/apps/${app_id}`, {
    name: "Test App",
    stages: IDLE,
    input_schema: [NOTE, TEAM],
  });
  expect(saved.warnings).toContainEqual(expect.objectContaining({ code: "breaks_trigger" }));
  for (const n of [1, 2])
    expect(await post(trigger, n)).toMatchObject({ status: 202, body: { reason: "Team is required." } });
  expect((await post(trigger, 1)).body.outcome).toBe("repeated");
  expect(await triggers.get.query({ id })).toMatchObject({ kept: 2, problem: "Team is required, and is not mapped." });
  expect(await noticesOf(trigger)).toMatchObject([{ times: 1, path: `/apps/${app_id}/triggers/${id}` }]);
  await pruneEvents(server.db, new Date(Date.now() + 60_000));

  await triggers.update.mutate({ id, input: { note: "{{event.body.note}}", team: "{{event.body.team}}" } });
  await expect.poll(async () => (await triggers.get.query({ id })).kept, PATIENT).toBe(0);
  await post(trigger, 2);
  expect(await inputsOf(trigger)).toEqual([1, 2].map((n) => ({ note: `note ${n}`, team: "ops" })));
  await expect.poll(() => noticesOf(trigger), PATIENT).toEqual([]);
});

test("a kept event starts by itself when the App is mended instead, unless it was discarded", async () => {
  const trigger = await hook();
  await runner.update(trigger.app_id, IDLE, { input_schema: [NOTE, TEAM] });
  const [first] = [await post(trigger, 1), await post(trigger, 2)];
  expect(await triggers.discard.mutate({ id: trigger.id, event_id: first.body.event_id })).toEqual({ discarded: 1 });
  await runner.update(trigger.app_id, IDLE, { input_schema: [NOTE] });
  await expect.poll(() => inputsOf(trigger), PATIENT).toEqual([{ note: "note 2" }]);
});

test("the mapping follows a renamed field", async () => {
  const trigger = await hook();
  const app = await runner.call("GET", `/api/apps/${trigger.app_id}`);
  await runner.update(app.id, IDLE, { input_schema: [{ ...app.input_schema[0], id: "remark" }] });
  await post(trigger, 1);
  expect(await inputsOf(trigger)).toEqual([{ remark: "note 1" }]);
  const read = await triggers.get.query({ id: trigger.id });
  expect((await runner.call("PUT", `/api/triggers/${trigger.id}`, read)).input).toEqual({
    remark: "{{event.body.note}}",
  });
});

test("a filter that cannot be decided keeps the event", async () => {
  const trigger = await hook({ when: "event.body.note > 3" });
  expect((await post(trigger, 1)).body).toMatchObject({ outcome: "kept", reason: expect.stringContaining("filter") });
});

test("a replay starts an event once, and a second time only when asked", async () => {
  const trigger = await hook({ when: "event.body.id > 1" });
  const event = { id: trigger.id, event_id: (await post(trigger, 1)).body.event_id };
  await expect(triggers.replay.mutate(event)).rejects.toThrow("does not pass the filter");
  const tries = await Promise.allSettled(
    [1, 2, 3].map(() => triggers.replay.mutate({ ...event, ignore_filter: true })),
  );
  expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect(await inputsOf(trigger)).toHaveLength(1);
  expect(await triggers.replay.mutate({ ...event, ignore_filter: true, again: true })).toMatchObject({
    is_replay: true,
  });
  expect(await inputsOf(trigger)).toHaveLength(2);
});

test("what a paused webhook refused starts once, whether its sender or its owner is first to send it again", async () => {
  const trigger = await hook({ enabled: false });
  const { id } = trigger;
  for (const n of [1, 2]) expect((await post(trigger, n)).status).toBe(409);
  const [second, first] = (await triggers.events.query({ id })).items;
  await triggers.update.mutate({ id, enabled: true });
  await triggers.replay.mutate({ id, event_id: String(first?.id) });
  expect([(await post(trigger, 1)).body.outcome, (await post(trigger, 2)).body.outcome]).toEqual([
    "repeated",
    "started",
  ]);
  await expect(triggers.replay.mutate({ id, event_id: String(second?.id) })).rejects.toThrow(
    "has started a run already",
  );
  expect(await inputsOf(trigger)).toHaveLength(2);
});

test("listening catches one event as the sample, which shows what a mapping would give", async () => {
  const trigger = await hook({ enabled: false });
  const { id, mapping } = await triggers.listen.mutate({ id: trigger.id });
  const { event_id, outcome } = (await post(trigger, 7)).body;
  expect([outcome, (await post(trigger, 8)).status, await inputsOf(trigger)]).toEqual(["caught", 409, []]);
  await pruneEvents(server.db, new Date(Date.now() + 60_000));
  expect(await triggers.get.query({ id })).toMatchObject({ sample_id: event_id, is_listening: false });
  expect(await triggers.preview.query({ id, event_id })).toMatchObject({
    passes: true,
    input: { note: "note 7" },
    issues: [],
  });
  const wrong = mapping?.map((answer) => ({ ...answer, value: "{{event.body.nte}}" }));
  expect(await triggers.preview.query({ id, event_id, mapping: wrong, when: "event.body.id < 7" })).toMatchObject({
    passes: false,
    issues: [{ path: "input.note", message: "Note is required." }],
  });
});

test("an event is still a repeat after its run and its line in the log have gone", async () => {
  const trigger = await hook();
  const run = await runner.wait({ id: (await post(trigger, 1)).body.execution_id });
  await server.db.deleteFrom("runs").where("id", "=", run.id).execute();
  expect((await triggers.events.query({ id: trigger.id })).items).toEqual([]);
  await pruneEvents(server.db, new Date(Date.now() + 60_000));
  expect([(await post(trigger, 1)).body.outcome, await inputsOf(trigger)]).toEqual(["repeated", []]);
});

test("a trigger whose owner has lost the App starts nothing, and tells only its owner why", async () => {
  const app_id = await runner.save(IDLE);
  await user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
  const { trpc } = await server.addUser("Member", "member");
  const trigger = await trpc.triggers.create.mutate({ app_id, kind: "webhook" });
  await user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "private" });
  expect((await post(trigger, 1)).status).toBe(404);
  expect(await trpc.triggers.get.query({ id: trigger.id })).toMatchObject({
    problem: expect.stringContaining("not shared with you"),
    last_event: { outcome: "refused" },
  });
});

test("with 10,000 events kept, a sender is told to come back, and its event then still counts as new", async () => {
  const trigger = await hook({ input: {} });
  await sql`
    insert into trigger_events (id, trigger_id, owner_id, outcome, reason, received_at, tried, retry_at)
    select 'full_' || n, id, owner_id, 'kept', 'Note is required.', now(), '0 1', 'infinity' from generate_series(1, 10000) as n, triggers
    where id = ${trigger.id}
  `.execute(server.db);
  const refused = await post(trigger, 1);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "600"]);
  expect(await triggers.discard.mutate({ id: trigger.id })).toEqual({ discarded: 10_000 });
  expect((await post(trigger, 1)).body.outcome).toBe("kept");
});
