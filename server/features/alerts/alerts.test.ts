import { sql } from "kysely";
import { beforeEach, describe, expect, test } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { Runner } from "../../kernel/testing/runner.ts";
import { review, script } from "../../kernel/testing/stages.ts";
import { watchAutomations } from "../automations/index.ts";
import { recordPersonSpending, recordSpending } from "../budgets/index.ts";
import { LIST_MAIL } from "../connects/testing/connect-rig.ts";
import { startSharedRig } from "../connects/testing/shared-rig.ts";
import { requireRun } from "../runs/index.ts";
import { tickSchedules } from "../schedules/tick-schedules.ts";
import { watchAlerts } from "./index.ts";
import { postAlerts } from "./slack-posts.ts";

const { server, admin, google, outside, person, grant, mailbox, signIn, audit } = await startSharedRig();
const { db, services } = server;
type Person = Awaited<ReturnType<typeof person>>;

const SECRET = "Jane Doe’s salary";
const FORM = { input_schema: [{ id: "note", type: "text" }] };
const FICKLE = [script("work", "ctx.input.note ? Promise.reject(new Error(ctx.input.note)) : 1")];
const POSTED = { body: { ok: true, user: "bot", team: "Team", channel: "C1", ts: "1" } };
const HOUR_MS = 3_600_000;
const SOON = { timeout: 20_000 };

outside.answer([POSTED]);
const slack = await admin.trpc.sharedConnects.make.mutate({ name: "Team Slack", provider: "slack" });
await admin.trpc.sharedConnects.pasteKey.mutate({ id: slack.id, key: "the-shared-key-0123" });

beforeEach(async () => {
  await db.deleteFrom("alerts").execute();
  await db.deleteFrom("schedules").execute();
  outside.answer([POSTED]);
});

async function team(stages: Record<string, unknown>[] = FICKLE) {
  const [owner, editor, member] = [await person(), await person(), await person()];
  const app_id = await owner.save(stages, FORM);
  await owner.user.trpc.apps.setAccess.mutate({ id: app_id, shared_with_team: true, editors: [emailOf(editor)] });
  const set = (settings: object) => owner.client.rest("PUT", `/api/apps/${app_id}/alerts`, settings);
  async function withSlack(settings: object = {}) {
    await grant(slack, app_id, { for_runs: false, for_alerts: true });
    expect((await set({ slack_channel: "#ops", ...settings })).body.slack.lacks).toBeNull();
  }
  const schedule = (keys: object = {}, by: Runner = owner) =>
    by.call("POST", "/api/scheduled-tasks", {
      ...{ app_id, every_minutes: 60, belongs_to: "app", input: { note: SECRET } },
      ...keys,
    });
  return { owner, editor, member, app_id, set, withSlack, schedule };
}

const emailOf = ({ user }: Person) => user.actor.email;
const noticesOf = async ({ user }: Person) =>
  (await user.trpc.notices.list.query()).filter(({ kind }) => kind !== "grant");
const runNow = (by: Runner, { id }: { id: string }) => by.call("POST", `/api/scheduled-tasks/${id}/run?wait=50`);
const later = (ms: number) => ({ ...services, now: () => new Date(Date.now() + ms) });
const posts = () => outside.calls.map(({ body }) => Object(body).blocks[0].text);

/** The server's own sweep may be the one that is posting. */
async function settledPosts(...others: (typeof server)[]) {
  await Promise.all([server, ...others].map((each) => postAlerts({ ...each.services, origin: server.url })));
  const posting = db
    .selectFrom("alerts")
    .select("topic")
    .where("posting_since", ">", sql<Date>`now() - interval '1 minute'`);
  await expect.poll(() => posting.execute(), SOON).toEqual([]);
  return posts();
}

/** A watch is skipped while the server's own is under way, so it is repeated until `read` shows its work. */
function watched<T>(read: () => Promise<T>, afterMs = 0) {
  return expect.poll(async () => {
    await watchAlerts(db);
    await watchAutomations(later(afterMs));
    return read();
  }, SOON);
}

describe("a failed run", () => {
  test("reaches the editors with no set-up, has a notice for each schedule, and says when it works again", async () => {
    const { owner, editor, member, schedule } = await team();
    const [mornings, evenings] = [await schedule({ name: "Mornings" }), await schedule({ name: "Evenings" })];
    for (const each of [mornings, mornings, evenings]) await runNow(owner, each);
    expect(await noticesOf(editor)).toMatchObject([
      { title: "Test App failed, started by a schedule: Evenings", times: 1, resolved_at: null },
      { title: expect.stringContaining("Mornings"), times: 2, body: expect.stringContaining(SECRET) },
    ]);
    expect(await noticesOf(member)).toEqual([]);

    await owner.call("PUT", `/api/scheduled-tasks/${mornings.id}`, { input: {} });
    await runNow(owner, mornings);
    await watched(() => noticesOf(editor)).toMatchObject([{ resolved_at: null }, { resolved_at: expect.any(String) }]);
  });

  test("that is personal tells those who are named, and Slack, nothing of itself", async () => {
    const { editor, member, owner, app_id, schedule, withSlack } = await team();
    const bystander = await person();
    const group = await admin.trpc.groups.create.mutate({ name: "On call", members: [emailOf(bystander)] });
    await withSlack({ people: [emailOf(editor), group.id] });
    await runNow(member, await schedule({ name: "My secret plan", belongs_to: "me" }, member));

    expect(await noticesOf(member)).toMatchObject([{ body: expect.stringContaining(SECRET), run_title: SECRET }]);
    expect(await noticesOf(owner)).toEqual([]);
    const told = [await noticesOf(editor), await noticesOf(bystander), await settledPosts()];
    expect(told).toMatchObject([
      [{ title: "Test App: A run failed or fell short", path: `/apps/${app_id}/runs?status=failed` }],
      [{ path: `/apps/${app_id}/run` }],
      [expect.stringContaining("A run failed")],
    ]);
    expect(JSON.stringify([told, outside.calls.map(({ body }) => body)])).not.toMatch(/salary|secret plan|sched_/);
  });

  test("of a kind that is turned off reaches only a personal schedule's owner", async () => {
    const { owner, member, schedule, withSlack } = await team();
    await withSlack({ kinds: ["budget"] });
    await runNow(owner, await schedule());
    await runNow(member, await schedule({ belongs_to: "me" }, member));
    expect([await noticesOf(owner), await noticesOf(member), await settledPosts()]).toMatchObject([[], [{}], []]);
  });
});

describe("Slack", () => {
  test("gets one message for a storm from two servers, one for the recovery, and none while it flaps", async () => {
    const { owner, app_id, withSlack } = await team();
    await withSlack();
    const name = "Orders [now](https://example.com) <!channel>";
    const hook = await owner.call("POST", "/api/triggers", {
      ...{ app_id, kind: "webhook", config: { plain: true }, name, enabled: true, belongs_to: "app" },
    });
    const call = (body: object) => server.anonymous.rest("POST", `${hook.url}?wait=50`, body);
    const second = await startTestServer(server.env);
    try {
      await Promise.all(Array.from({ length: 20 }, () => call({ note: SECRET })));
      expect(await settledPosts(second)).toEqual([expect.stringContaining("Orders \\[now\\]")]);
    } finally {
      await second.close();
    }
    expect(posts()[0]).toContain(`/apps/${app_id}/runs?status=failed&automation=${hook.id})`);
    expect(posts()[0]).not.toMatch(/salary|<!|https:\/\/example/);
    expect(await noticesOf(owner)).toMatchObject([{ times: 20 }]);

    await call({});
    await watched(settledPosts).toMatchObject([
      expect.anything(),
      expect.stringMatching(/^\*\*Resolved.*\n.*20 times/),
    ]);
    await call({ note: SECRET });
    expect(await settledPosts()).toHaveLength(2);
    await db
      .updateTable("alerts")
      .set({ posted_at: new Date(Date.now() - HOUR_MS) })
      .execute();
    await watched(settledPosts).toHaveLength(3);
  });

  test("that refuses is reported to the editors, until a message goes through", async () => {
    const { owner, editor, app_id, schedule, withSlack, set } = await team();
    await withSlack({ editors: false });
    outside.answer([{ body: { ok: false, error: "channel_not_found" } }]);
    await runNow(owner, await schedule({ name: "Mornings" }));
    expect(await settledPosts()).toHaveLength(1);
    expect(await noticesOf(editor)).toMatchObject([
      { title: "An alert could not be posted to #ops", body: expect.stringContaining("Mornings") },
    ]);
    expect((await set({})).body.slack.error).toEqual(expect.any(String));
    const test = () => owner.client.rest("POST", `/api/apps/${app_id}/alerts/test`);
    expect((await test()).status).toBe(409);

    outside.answer([POSTED]);
    expect((await test()).status).toBe(200);
    expect([await noticesOf(editor), (await set({})).body.slack.error]).toEqual([[], null]);
  });

  test("is not sent again what a broken connection or a crash left in doubt, and is what it put off", async () => {
    const { owner, editor, schedule, withSlack } = await team();
    await withSlack({ editors: false });
    outside.answer([{ status: 429, headers: { "retry-after": "600" } }, { drop: true }]);
    await runNow(owner, await schedule());
    expect([await settledPosts(), await noticesOf(editor)]).toMatchObject([[expect.anything()], []]);
    await db
      .updateTable("alerts")
      .set({ retry_at: new Date(0) })
      .execute();
    await watched(() => noticesOf(editor)).toMatchObject([{ body: expect.stringContaining("may have arrived") }]);

    await db
      .updateTable("alerts")
      .set({ posting_since: new Date(0) })
      .execute();
    await watched(() => noticesOf(editor)).toMatchObject([{ body: expect.stringContaining("The server stopped") }]);
    expect(await settledPosts()).toHaveLength(2);
  });
});

describe("nothing has run", () => {
  const titles = async (of: Person) => (await noticesOf(of)).map(({ title, times }) => `${title} ×${times}`);

  test("when a schedule misses its times, or is skipped three times in a row", async () => {
    const { editor, schedule } = await team([review("check")]);
    await schedule({ name: "Hourly" });
    for (const hours of [2.5, 3.5, 4.5]) await tickSchedules(later(hours * HOUR_MS));
    await watchAlerts(db);
    expect(await noticesOf(editor)).toMatchObject([
      { title: "The schedule “Hourly” has missed runs", resolved_at: null },
    ]);
    for (const hours of [5.5, 6.5]) await tickSchedules(later(hours * HOUR_MS));
    expect(await titles(editor)).toContain("The schedule “Hourly” keeps being skipped ×1");
  });

  test("when a trigger that is expected to is silent, and not while it is paused", async () => {
    const { owner, editor, member, app_id } = await team();
    const made = { app_id, kind: "webhook", config: { plain: true }, name: "Orders", enabled: true, belongs_to: "app" };
    const { id, url } = await owner.call("POST", "/api/triggers", made);
    const path = `/api/triggers/${id}/expectation`;
    expect((await member.client.rest("PUT", path, { expect_every_minutes: 60 })).status).toBe(404);
    await editor.call("PUT", path, { expect_every_minutes: 60 });
    const age = () =>
      db
        .updateTable("expected_runs")
        .set({ since: new Date(Date.now() - 2 * HOUR_MS) })
        .execute();
    const silent = ["The trigger “Orders” of Test App has started no run for over 1 hour ×1"];

    await age();
    await watched(() => titles(owner)).toEqual(silent);
    await owner.call("PUT", `/api/triggers/${id}`, { enabled: false });
    await watched(() => titles(owner)).toEqual([]);
    await owner.call("PUT", `/api/triggers/${id}`, { enabled: true });
    await age();
    await watched(() => titles(owner)).toEqual(silent);
    await server.anonymous.rest("POST", `${url}?wait=50`, {});
    await watched(() => titles(owner)).toEqual([]);
  });
});

test("reviews that wait too long are one alert, which goes when they are answered", async () => {
  const { owner, editor, schedule, set, app_id } = await team([review("check")]);
  await set({ review_minutes: 60 });
  const hourly = await schedule();
  const runs = [await runNow(owner, hourly), await runNow(owner, hourly)];
  await watchAutomations(services);
  expect(await noticesOf(editor)).toEqual([]);
  await sql`update gates set created_at = created_at - interval '2 hours' where run_id = any(${runs.map(({ id }) => id)})`.execute(
    db,
  );
  const path = `/apps/${app_id}/runs?status=waiting&automation=${hourly.id}`;
  const overdue = [{ title: "2 reviews of Test App have waited for over 1 hour", times: 1, path }];
  await watched(() => noticesOf(editor)).toMatchObject(overdue);
  await watched(() => noticesOf(editor)).toMatchObject(overdue);
  for (const run of runs) await owner.answer(run, "approved");
  await watched(() => noticesOf(editor)).toEqual([]);
});

test("a shared connect that expires is told to the admins and the App, until it is connected again", async () => {
  const { owner, editor, app_id } = await team([LIST_MAIL]);
  const box = await mailbox();
  await grant(box, app_id);
  google.api.answer([{ status: 401 }]);
  await owner.run(app_id);
  const about = async ({ trpc }: typeof admin) =>
    (await trpc.notices.list.query()).filter(({ title }) => title.includes(`${box.name}” has expired`));
  expect([await about(admin), await about(editor.user)]).toMatchObject([
    [{ path: "/settings/connects" }],
    [{ app_id }],
  ]);
  google.api.answer(google.gmail);
  await admin.trpc.connects.finish.mutate(await signIn(box.id, box.account, ["mail_read"]));
  await watched(async () => [await about(admin), await about(editor.user)]).toEqual([[], []]);
});

test("a personal connect that expires is told once to its holder, and to others only in outline", async () => {
  const [holder, named] = [await person(["mail_read"]), await person()];
  for (const name of ["First", "Second"]) {
    const app_id = await holder.save([LIST_MAIL], { name });
    await holder.user.trpc.apps.setAccess.mutate({ id: app_id, shared_with_team: true });
    if (name === "First") await holder.call("PUT", `/api/apps/${app_id}/alerts`, { people: [emailOf(named)] });
    await runNow(holder, await holder.call("POST", "/api/scheduled-tasks", { app_id, every_minutes: 60 }));
    if (name === "Second") google.api.answer([{ status: 401 }]);
    await holder.run(app_id);
  }
  const about = async (of: Person) =>
    (await noticesOf(of)).flatMap(({ title }) => (/expired/.test(title) ? title : []));
  expect([await about(holder), await about(named)]).toEqual([
    ["Your Google connect has expired or was revoked"],
    ["First: A connect has expired"],
  ]);
  google.api.answer(google.gmail);
  await google.authorize(holder.user, ["mail_read"]);
  await watched(async () => [await about(holder), await about(named)]).toEqual([[], []]);
});

test("a budget is told once at 80% and once when spent, to the App and to those who can raise it", async () => {
  const { owner, editor, member, app_id } = await team();
  const budget = (scope: "app" | "person", subject_id: string, limit_usd: number) =>
    admin.trpc.budgets.set.mutate({ scope, subject_id, limit_usd });
  await budget("app", app_id, 10);
  await budget("person", member.user.actor.id, 1);
  const run = await requireRun(db, (await owner.run(app_id)).id);
  const told = async () =>
    (await Promise.all([admin, editor.user].map(({ trpc }) => trpc.notices.list.query()))).map((notices) =>
      notices.flatMap(({ title, times }) => (title.includes("budget") ? `${title} ×${times}` : [])),
    );
  const nearly = ["Test App has spent 80% of its budget for this month ×1"];
  const spent = ["Test App has spent its budget for this month ×1"];

  await recordSpending(services, run, 8);
  await watched(told).toEqual([nearly, nearly]);
  await recordSpending(services, run, 1);
  await watched(told).toEqual([nearly, nearly]);
  await recordSpending(services, run, 1);
  await watched(told).toEqual([spent, spent]);
  await budget("app", app_id, 100);
  await recordPersonSpending(db, member.user.actor.id, 0.9);
  await watched(told).toEqual([[expect.stringContaining("’s account has spent 90%")], []]);
});

describe("the settings", () => {
  test("refuse what would reach nobody, and are audited from and to", async () => {
    const { owner, member, app_id, set } = await team();
    await owner.user.trpc.apps.setAccess.mutate({ id: app_id, shared_with_team: false });
    const refused = async (settings: object) => JSON.stringify((await set(settings)).body.issues);
    expect(await refused({ people: [emailOf(member)] })).toContain("cannot open this App");
    expect(await refused({ people: ["nobody@example.com"] })).toContain("nobody@example.com");
    expect(await refused({ editors: false })).toContain("Nobody would be told");
    expect(await refused({ slack_channel: "two words" })).toContain("#support");
    expect(await refused({ review_minutes: 0 })).toContain("whole number");

    const { body } = await set({ slack_channel: "#ops" });
    expect(body.slack.lacks).toContain("No shared Slack connect");
    expect((await set(body)).body).toEqual(body);
    expect(await audit("app.alerts_changed", app_id)).toMatchObject([
      { changes: { slack_channel: { from: null, to: "#ops" } } },
    ]);
  });

  test("name the heir in place of a member who is removed", async () => {
    const { member, app_id, set } = await team();
    const heir = await person();
    await set({ people: [emailOf(member)] });
    await admin.trpc.team.remove.mutate({ id: member.user.actor.id, heir_id: heir.user.actor.id });
    expect((await set({})).body.people).toEqual([emailOf(heir)]);
    expect((await audit("app.alerts_changed", app_id)).at(-1)?.changes.people?.to).toEqual([emailOf(heir)]);
  });
});
