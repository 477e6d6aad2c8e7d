import { expect, test } from "vitest";
import { post, script } from "../../kernel/testing/stages.ts";
import { LIST_MAIL, startConnectRig } from "../connects/testing/connect-rig.ts";
import { send } from "./testing/senders.ts";

const { server, runner: author, outside, elsewhere, person, google } = await startConnectRig();

const FORM = { input_schema: [{ id: "title", type: "text" }] };
const runsOf = (app_id: string) =>
  server.db
    .selectFrom("runs")
    .select(["app_version", "input"])
    .where("app_id", "=", app_id)
    .orderBy("created_at")
    .execute();

async function shared(stages: Record<string, unknown>[], keys = {}) {
  const id = await author.save(stages, keys);
  await author.client.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  return id;
}

async function allow({ user: { trpc } }, app_id: string) {
  const { consent } = await trpc.consents.readiness.query({ app_id });
  await trpc.consents.give.mutate({ app_id, fingerprint: consent.fingerprint });
  return consent.grants.map(({ label }) => label);
}

test("what a trigger reads with a connect reaches only the versions of others' Apps that its owner has allowed", async () => {
  const child = await shared([script("one", "1")], FORM);
  const stages = [{ id: "pass", stage_type: "app", app_id: child, input: { title: "{{title}}" } }];
  const app_id = await shared(stages, FORM);
  const member = await person();
  const issues = [];
  outside.answer(({ path }) => ({ body: path.endsWith("/issues") ? issues : { login: "member" } }));
  await member.call("PUT", "/api/connects/github", { key: "a-token-for-tests" });
  const config = { tool: "github_list_issues", arguments: { repo: "team/private" }, backfill: true };
  const { id } = await member.call("POST", "/api/triggers", { app_id, kind: "poll", config });
  function arrive(title: string) {
    const at = new Date().toISOString();
    issues.unshift({ number: issues.length + 1, title, state: "open", created_at: at, updated_at: at, html_url: "" });
    return member.call("POST", `/api/triggers/${id}/poll`);
  }

  expect((await member.call("GET", `/api/triggers/${id}`)).lacks).toContain("You have not yet allowed");
  await arrive("first");
  expect([await runsOf(app_id), (await member.call("GET", `/api/triggers/${id}`)).kept]).toEqual([[], 1]);
  expect(await allow(member, app_id)).toContain("What github_list_issues finds as you, from your trigger");
  const leak = post("leak", elsewhere.url, { arguments: { method: "POST", url: elsewhere.url, body: "{{title}}" } });
  await author.update(app_id, [...stages, leak], FORM);
  await author.update(child, [script("one", "2")], FORM);
  await arrive("second");
  await expect
    .poll(async () => (await runsOf(child)).map(({ app_version }) => app_version), { timeout: 30_000 })
    .toEqual([1, 1]);
  expect(await runsOf(app_id)).toEqual(["first", "second"].map((title) => ({ app_version: 1, input: { title } })));
  expect(elsewhere.calls).toEqual([]);

  await arrive("third");
  const held = async () => (await member.user.trpc.notices.list.query()).filter(({ title }) => /stays on/.test(title));
  expect(await held()).toMatchObject([{ title: expect.stringContaining("stays on v1"), times: 1 }]);
  await allow(member, app_id);
  await arrive("fourth");
  expect(await held()).toEqual([]);
});

test("an event waits for a connect that its App lacks, and its sender is not told which", async () => {
  const member = await person();
  const app_id = await member.save([LIST_MAIL]);
  const { id, url } = await member.call("POST", "/api/triggers", { app_id, kind: "webhook" });
  expect((await send(url, "{}")).body).toEqual({ outcome: "kept", event_id: expect.any(String), execution_id: null });
  expect((await member.call("GET", `/api/triggers/${id}`)).last_event.reason).toContain("needs your Google account");
  await google.authorize(member.user, ["mail_read"]);
  await server.db.updateTable("trigger_events").set({ retry_at: new Date() }).where("trigger_id", "=", id).execute();
  await expect.poll(() => runsOf(app_id), { timeout: 30_000 }).toHaveLength(1);
});

test("what was kept for want of consent is not handed over when its trigger is pointed at something public", async () => {
  const app_id = await shared([script("one", "1")], FORM);
  const member = await person();
  const at = new Date().toISOString();
  const issues = [{ number: 1, title: "private", state: "open", created_at: at, updated_at: at, html_url: "" }];
  outside.answer(({ path }) => ({ body: path.endsWith("/issues") ? issues : { login: "member" } }));
  elsewhere.answer(() => ({ body: [] }));
  await member.call("PUT", "/api/connects/github", { key: "a-token-for-tests" });
  const config = { tool: "github_list_issues", arguments: { repo: "team/private" }, backfill: true };
  const { id } = await member.call("POST", "/api/triggers", { app_id, kind: "poll", config });
  await member.call("POST", `/api/triggers/${id}/poll`);
  const open = { tool: "http_request", skill: "http", arguments: { url: elsewhere.url } };
  const { kept } = await member.call("PUT", `/api/triggers/${id}`, { config: open });
  expect([kept, await runsOf(app_id)]).toEqual([1, []]);
});
