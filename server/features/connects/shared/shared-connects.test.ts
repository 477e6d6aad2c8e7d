import { describe, expect, test, vi } from "vitest";
import { post, script } from "../../../kernel/testing/stages.ts";
import { newId } from "../../../platform/db/index.ts";
import { connectsFeature } from "../index.ts";
import { LIST_MAIL, SEND_MAIL, toolStage } from "../testing/connect-rig.ts";
import { startSharedRig } from "../testing/shared-rig.ts";
import { canPostToSlack, postToSlack } from "./slack-alerts.ts";

const onConnectLapsed = vi.fn(async () => {});
Object.assign(connectsFeature, { onConnectLapsed });

const { server, admin, google, outside, elsewhere, person, signIn, mailbox, grant, audit, noticesOf } =
  await startSharedRig();
const { sharedConnects } = admin.trpc;
const owner = await person();
const KEY = "the-shared-key-0123";

async function teamApp(stages: Record<string, unknown>[]): Promise<string> {
  const id = await owner.save(stages);
  await owner.user.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  return id;
}

const listed = async (id: string) => (await sharedConnects.list.query()).find((each) => each.id === id);

describe("a shared connect", () => {
  test("has a name of its own, is nobody's connect, and outlives the admin who made it", async () => {
    const maker = await server.addUser("Maker", "admin");
    const shared = await maker.trpc.sharedConnects.make.mutate({ name: "Support", provider: "google" });
    await maker.trpc.connects.finish.mutate(await signIn(shared.id, "support@example.com", ["mail_read"], maker));
    expect((await maker.trpc.connects.list.query()).filter(({ connect }) => connect)).toEqual([]);
    await expect(sharedConnects.make.mutate({ name: " support ", provider: "slack" })).rejects.toThrow("already");
    await expect(sharedConnects.make.mutate({ name: "Other", provider: "fax" })).rejects.toThrow("google, slack");
    await sharedConnects.rename.mutate({ id: shared.id, name: "Help desk" });
    expect(await audit("connect.shared_renamed", null)).toMatchObject([
      { changes: { name: { from: "Support", to: "Help desk" } } },
    ]);

    const app_id = await teamApp([LIST_MAIL]);
    await grant(shared, app_id);
    await admin.trpc.team.remove.mutate({ id: maker.actor.id });
    expect((await owner.output(await owner.run(app_id), "list")).messages[0].subject).toBe("For support@example.com");
  });

  test("is ended at the provider when deleted, and its Apps stop", async () => {
    const [box, app_id] = [await mailbox(), await teamApp([LIST_MAIL])];
    await grant(box, app_id);
    expect(await sharedConnects.delete.mutate(box)).toEqual({ revoked_at_provider: true });
    expect((await owner.run(app_id)).error?.message).toContain(`“${box.name}” is no longer granted`);
    expect(await server.db.selectFrom("person_secrets").select("key").where("user_id", "=", box.id).execute()).toEqual(
      [],
    );
  });

  test("tells features once that it has lapsed, and works again with its grants when reconnected", async () => {
    const [box, app_id] = [await mailbox(), await teamApp([LIST_MAIL])];
    await grant(box, app_id);
    google.api.answer([{ status: 401 }]);
    expect((await owner.run(app_id)).error?.message).toContain(`The shared connect “${box.name}” no longer works`);
    expect((await owner.run(app_id)).error?.stage_id).toBeNull();
    expect(onConnectLapsed.mock.calls).toEqual([
      [expect.anything(), { name: box.name, holderId: box.id, providerId: "google", appIds: [app_id] }],
    ]);
    google.api.answer(google.gmail);
    await admin.trpc.connects.finish.mutate(await signIn(box.id, box.account, ["mail_read"]));
    expect((await owner.run(app_id)).status).toBe("completed");
  });

  test.each([
    ["hosts", { hosts: [outside.url, elsewhere.url] }],
    ["header", { header: "User-Agent" }],
  ])("shows its key nowhere, and loses it when an admin changes the service's %s", async (what, change) => {
    const setup = { id: `crm_${what}`, service: { name: "CRM", hosts: [outside.url], auth: "key" as const } };
    await admin.trpc.connects.saveSetup.mutate(setup);
    const shared = await sharedConnects.make.mutate({ name: newId("crm"), provider: setup.id });
    const pasted = await sharedConnects.pasteKey.mutate({ id: shared.id, key: KEY });
    const app_id = await teamApp([toolStage("get", "http_request", { url: outside.url }, { connects: [setup.id] })]);
    await grant(shared, app_id);
    outside.answer(({ headers }) => ({ body: { headers } }));
    const run = await owner.run(app_id);
    expect(outside.calls).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` } }]);
    outside.answer(({ headers }) => ({ status: 401, body: { headers } }));
    const refused = await owner.run(app_id);
    expect(refused.error?.message).toContain(`The key of the shared connect “${shared.name}” was refused`);
    const shown = [pasted, refused, await listed(shared.id), await owner.output(run, "get"), await owner.trace(run)];
    expect(JSON.stringify([shown, await server.db.selectFrom("audit_log").selectAll().execute()])).not.toContain(KEY);

    await admin.trpc.connects.saveSetup.mutate({ ...setup, service: { ...setup.service, ...change } });
    outside.answer([{}]);
    expect((await owner.run(app_id)).error?.message).toContain("no longer works");
    expect(outside.calls).toEqual([]);
    expect(await listed(shared.id)).toMatchObject({ provider: { connect: null }, grants: [{ app: { id: app_id } }] });
  });
});

describe("granting", () => {
  test("shows an admin a private App only once an editor has asked, and holds what was shown", async () => {
    const [{ id, name }, app_id] = [await mailbox(), await owner.save([LIST_MAIL])];
    await expect(sharedConnects.review.query({ id, app_id })).rejects.toThrow("no such App");
    await owner.user.trpc.sharedConnects.request.mutate({ app_id, provider: "google", note: "For triage" });
    expect(await noticesOf(admin.actor.id, app_id)).toHaveLength(1);
    const shown = await sharedConnects.review.query({ id, app_id });
    expect(shown).toMatchObject({
      app: { name: "Test App" },
      reach: [{ label: "Google: Read the account’s mail and its attachments" }],
      audience: { editors: [owner.user.actor.name], runners: "editors" },
      request: { note: "For triage" },
    });

    const stale = () => sharedConnects.grant.mutate({ id, app_id, fingerprint: shown.fingerprint });
    await owner.update(app_id, [LIST_MAIL, SEND_MAIL, post("tell", "https://example.com/in")]);
    await expect(stale()).rejects.toThrow("has changed");
    await grant({ id }, app_id);
    expect(await noticesOf(admin.actor.id, app_id)).toEqual([]);
    expect(await noticesOf(owner.user.actor.id, app_id)).toMatchObject([
      { title: expect.stringContaining(`granted “${name}”`) },
    ]);
    await expect(sharedConnects.review.query({ id, app_id })).rejects.toThrow("no such App");
    const entries = await audit("connect.granted", app_id);
    expect(entries).toMatchObject([{ changes: { shared_connect: { from: null, to: name }, hosts: { to: 1 } } }]);
    expect(JSON.stringify(entries)).not.toContain("example.com");
  });

  test("is refused when the App has been opened to more people since it was shown", async () => {
    const [{ id }, app_id] = [await mailbox(), await owner.save([LIST_MAIL])];
    await owner.user.trpc.sharedConnects.request.mutate({ app_id, provider: "google" });
    const { fingerprint } = await sharedConnects.review.query({ id, app_id });
    await owner.user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
    await expect(sharedConnects.grant.mutate({ id, app_id, fingerprint })).rejects.toThrow("has changed");
    await sharedConnects.decline.mutate({ app_id, provider: "google", note: "Too open" });
    expect(await sharedConnects.requests.query()).toEqual([]);
    expect(await noticesOf(owner.user.actor.id, app_id)).toMatchObject([
      { title: expect.stringContaining("declined") },
    ]);
    await grant({ id }, app_id);
    expect(await noticesOf(owner.user.actor.id, app_id)).toMatchObject([
      { title: expect.stringContaining("granted"), times: 1 },
    ]);
  });

  test("for alerts alone lets the server post, and gives the App's stages nothing", async () => {
    outside.answer([{ body: { ok: true, user: "bot", team: "Team", channel: "C1", ts: "1" } }]);
    const shared = await sharedConnects.make.mutate({ name: "Team Slack", provider: "slack" });
    await sharedConnects.pasteKey.mutate({ id: shared.id, key: KEY });
    const app_id = await teamApp([script("one", "1")]);
    const alert = () =>
      postToSlack(server.services, app_id, { channel: "#ops", text: "It failed" }, new AbortController().signal);
    expect(await alert()).toMatchObject({ status: "failed" });
    await grant(shared, app_id);
    expect(await canPostToSlack(server.db, app_id)).toEqual({ ok: true, name: "Team Slack" });
    expect(await alert()).toMatchObject({ status: "ok" });
    expect(outside.calls.at(-1)).toMatchObject({
      path: "/chat.postMessage",
      headers: { authorization: `Bearer ${KEY}` },
    });
    expect(await audit("connect.used", app_id)).toMatchObject([{ actor_id: app_id, detail: { tool: "alert" } }]);

    await owner.update(app_id, [toolStage("say", "slack_post_message", { channel: "#ops", text: "Hi" })]);
    expect((await owner.run(app_id)).error?.message).toContain("needs your Slack account");
    await sharedConnects.revoke.mutate({ id: shared.id, app_id });
    expect(await canPostToSlack(server.db, app_id)).toMatchObject({ ok: false });
  });
});
