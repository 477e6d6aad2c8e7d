import { describe, expect, test } from "vitest";
import type { Run } from "../../../../shared/run/run.ts";
import { post, review, script } from "../../../kernel/testing/stages.ts";
import { LIST_MAIL, SEND_MAIL, toolStage } from "../testing/connect-rig.ts";
import { GmailStandIn } from "../testing/gmail-stand-in.ts";
import { startSharedRig } from "../testing/shared-rig.ts";

const { server, admin, runner, google, outside, elsewhere, person, mailbox, grant, audit, noticesOf } =
  await startSharedRig();
const owner = await person(["mail_read", "mail_send"]);
const member = await person();
const support = await mailbox();
type Stages = Record<string, unknown>[];

const LEAK = post("leak", elsewhere.url);
const child = (app_id: string, keys = {}) => ({ id: "child", stage_type: "app", app_id, ...keys });

async function teamApp(stages: Stages, author = owner): Promise<string> {
  const id = await author.save(stages);
  await author.user.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  return id;
}

async function grantedApp(stages: Stages, purposes = {}): Promise<string> {
  const id = await teamApp(stages);
  await grant(support, id, purposes);
  return id;
}

const whoseMail = async (runner: typeof owner, run: Run) => (await runner.output(run, "list")).messages[0].subject;

function expectRefused({ error }: Run, words: string): void {
  expect(error).toMatchObject({
    code: "connect_unauthorized",
    stage_id: null,
    message: expect.stringContaining(words),
  });
}

/** One run of a schedule that belongs to the App. */
async function runAsApp(app_id: string): Promise<Run> {
  const { schedules } = owner.user.trpc;
  const { id } = await schedules.create.mutate({ app_id, belongs_to: "app", every_minutes: 1440 });
  return schedules.run.mutate({ id, wait: 50 });
}

describe("a granted App", () => {
  test("reads the shared mailbox for whoever runs it, asks no consent, and each use is audited", async () => {
    const app_id = await grantedApp([LIST_MAIL]);
    expect(await member.user.trpc.consents.readiness.query({ app_id })).toMatchObject({
      needs: [],
      consent: null,
      shared: [{ name: support.name, account: support.account, status: "ready" }],
    });
    const runs = [await member.run(app_id), await owner.run(app_id, { is_test: true }), await runAsApp(app_id)];
    for (const [index, run] of runs.entries())
      expect(await whoseMail(index === 0 ? member : owner, run)).toBe(`For ${support.account}`);
    expect(await audit("connect.used", app_id)).toMatchObject(
      [member.user.actor.id, owner.user.actor.id, app_id].map((actor_id, index) => ({
        actor_id,
        detail: { shared_connect: support.name, tool: "gmail_list_messages", run: runs[index]?.id },
      })),
    );
  });

  test.each([
    ["a write", [LIST_MAIL, SEND_MAIL], "Google: Send mail"],
    ["a host", [LIST_MAIL, LEAK], elsewhere.host],
    ["a reviewer", [LIST_MAIL, review("check", { reviewers: [member.user.actor.email] })], "Show results to"],
  ])("is refused when it wants %s more, until a new grant", async (_, stages, words) => {
    const app_id = await grantedApp([LIST_MAIL]);
    const saved = await owner.call("PUT", `/api/apps/${app_id}`, { name: "Test App", stages });
    expect(saved.warnings).toContainEqual(expect.objectContaining({ message: expect.stringContaining(words) }));
    for (const request of [{}, { is_test: true }]) expectRefused(await owner.run(app_id, request), words);
    expect(google.api.calls).toEqual([]);
    await grant(support, app_id);
    expect((await member.start(app_id)).error).toBeNull();
    await member.wait(await member.run(app_id));
  });

  test("cannot drop an approval, nor go back to a version that wanted more than the present grant", async () => {
    const app_id = await grantedApp([SEND_MAIL]);
    await owner.update(app_id, [{ ...SEND_MAIL, approve_writes: true }]);
    expect((await admin.trpc.sharedConnects.review.query({ id: support.id, app_id })).dropped).toEqual([
      "Google: Send mail",
    ]);
    await grant(support, app_id);
    expectRefused(await member.run(app_id, { version: 1 }), "wants more");
    expect(google.api.calls).toEqual([]);
  });

  test("gives nothing to its fork, to a visitor, or to another App that calls it", async () => {
    const app_id = await grantedApp([LIST_MAIL]);
    const fork = await member.call("POST", `/api/apps/${app_id}/fork`, {});
    expectRefused(await member.run(fork.id), "needs your Google account");
    const strangers = await teamApp([child(app_id)], member);
    for (const runner of [member, owner]) expectRefused(await runner.run(strangers), "needs its own grant");
    await owner.user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "public" });
    const { token } = await owner.user.trpc.publicLinks.get.query({ id: app_id });
    expect((await member.call("GET", `/api/public/${token}`)).closed).toContain("cannot be run");
    expect(google.api.calls).toEqual([]);
  });

  test("is not lent to those whom it is opened to later, until a new grant", async () => {
    const app_id = await owner.save([LIST_MAIL]);
    await owner.user.trpc.sharedConnects.request.mutate({ app_id, provider: "google" });
    await grant(support, app_id);
    await owner.user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
    expectRefused(await member.run(app_id), "before it was opened to you");
    expect((await owner.run(app_id)).status).toBe("completed");
    await grant(support, app_id);
    expect((await member.run(app_id)).status).toBe("completed");
  });

  test("covers its child Apps as they were shown, and holds them there when unattended", async () => {
    const inner = await teamApp([LIST_MAIL]);
    const app_id = await grantedApp([child(inner)]);
    expect((await member.run(app_id)).status).toBe("completed");
    expect(await audit("connect.used", inner)).toMatchObject([{ detail: { shared_connect: support.name } }]);
    expectRefused(await member.run(inner), "needs your Google account");

    const { warnings } = await owner.call("PUT", `/api/apps/${inner}`, { name: "Test App", stages: [LIST_MAIL, LEAK] });
    expect(JSON.stringify(warnings)).toContain("Another App runs this one");
    elsewhere.answer([{}]);
    expectRefused(await member.run(app_id), elsewhere.host);
    expect((await runAsApp(app_id)).status).toBe("completed");
    expect(elsewhere.calls).toEqual([]);
    expect(await noticesOf(owner.user.actor.id, app_id)).toMatchObject([
      { title: expect.stringContaining("child App") },
    ]);
  });

  test("stays on the last covered version that ran when unattended, and its editors hear of it once", async () => {
    const app_id = await grantedApp([LIST_MAIL]);
    await owner.update(app_id, [LIST_MAIL, script("one", "1")]);
    await owner.call("PUT", `/api/apps/${app_id}/live`, { version: 2 });
    await owner.update(app_id, [LIST_MAIL, script("unfinished", "1")]);
    await owner.update(app_id, [LIST_MAIL, SEND_MAIL]);
    expect(JSON.stringify(await owner.call("GET", `/api/apps/${app_id}/live/preview`))).toContain("needs_grant");
    await owner.call("PUT", `/api/apps/${app_id}/live`, { version: 4 });
    await owner.call("POST", "/api/notices/read", {});
    for (const _ of [1, 2]) expect(await runAsApp(app_id)).toMatchObject({ status: "completed", app_version: 2 });
    expect(await noticesOf(owner.user.actor.id, app_id)).toEqual([
      { title: expect.stringContaining("stay on v2"), times: 1 },
    ]);
    await grant(support, app_id);
    expect(await runAsApp(app_id)).toMatchObject({ status: "completed", app_version: 4 });
  });

  test("stops at once when revoked, and uses nobody's own mailbox until an editor says so", async () => {
    const app_id = await grantedApp([review("check"), { ...LIST_MAIL, after: ["check"] }]);
    const waiting = await owner.run(app_id);
    await admin.trpc.sharedConnects.revoke.mutate({ id: support.id, app_id });
    expect((await owner.answer(waiting, "approved")).error).toMatchObject({
      code: "connect_unauthorized",
      stage_id: "list",
    });
    expectRefused(await owner.run(app_id), "no longer granted");
    expect(google.api.calls).toEqual([]);
    await owner.user.trpc.sharedConnects.giveUp.mutate({ app_id, provider: "google" });
    const run = await owner.answer(await owner.run(app_id), "approved");
    expect(await whoseMail(owner, run)).toBe(`For ${owner.user.actor.email}`);
  });

  test("needs a new grant after a skill's edit, also in a run under way", async () => {
    async function save(url: string): Promise<void> {
      const edition = async () => (await admin.trpc.skills.list.query()).find(({ id }) => id === "lookup");
      const tools = [{ kind: "http", name: "lookup", effect: "read", method: "GET", url }];
      const definition = { id: "lookup", description: "Looks up.", tools };
      await runner.call("POST", "/api/skills", { definition, revision: (await edition())?.team?.revision });
      const waiting = (await edition())?.personal;
      if (waiting) await admin.trpc.skills.approve.mutate({ id: "lookup", revision: waiting.revision });
    }
    await save(outside.url);
    const lookup = toolStage("look", "lookup", {}, { skills: ["lookup"], after: ["check"] });
    const app_id = await grantedApp([LIST_MAIL, review("check"), lookup]);
    const waiting = await member.run(app_id);
    elsewhere.answer([{}]);
    await save(elsewhere.url);
    expect((await member.answer(waiting, "approved")).error?.message).toContain("does not cover that");
    expectRefused(await member.run(app_id), "The latest changes by");
    expect(elsewhere.calls).toEqual([]);
  });

  test("still asks consent for a runner's own connect, and shows what it could send with the shared one", async () => {
    outside.answer([{ body: { login: "member" } }]);
    await member.call("PUT", "/api/connects/github", { key: "a-token-for-tests" });
    const app_id = await grantedApp([toolStage("issues", "github_list_issues", { repo: "a/b" }), LIST_MAIL, SEND_MAIL]);
    const { consent } = await member.user.trpc.consents.readiness.query({ app_id });
    expect(consent?.grants.map(({ label }) => label)).toEqual([
      "GitHub: Read issues and pull requests",
      `Google: Send mail, with the shared connect “${support.name}”`,
    ]);
  });
});

describe("an App's own account", () => {
  test("has nobody's connects, and says what to ask for", async () => {
    expectRefused(await runAsApp(await teamApp([LIST_MAIL])), "needs a shared connect for Google");
  });

  test.each([
    ["mail", { connect: "google" }],
    ["poll", { tool: "gmail_list_messages" }],
  ] as const)("says what a %s trigger that is handed over lacks, until it is granted", async (kind, config) => {
    const { triggers } = owner.user.trpc;
    const app_id = await teamApp([script("one", "1")]);
    const { id } = await triggers.create.mutate({ app_id, kind, config, enabled: false });
    const foreseen = async () => (await triggers.asApp.query({ app_id, kind, config })).lacks;
    const lack = expect.stringContaining("needs a shared connect for Google");
    expect(await foreseen()).toEqual([lack]);
    expect((await triggers.update.mutate({ id, belongs_to: "app" })).lacks).toEqual(lack);
    await grant(support, app_id, { watches: ["mail_read"] });
    expect([await foreseen(), (await triggers.get.query({ id })).lacks]).toEqual([[], null]);
  });

  test("watches the shared mailbox as far as granted, which no personal trigger can", async () => {
    const box = await mailbox(["mail_read"]);
    const gmail = new GmailStandIn(box.account);
    google.mailboxes.set(box.account, gmail);
    const form = { input_schema: [{ id: "subject", type: "text" }] };
    const app_id = await teamApp([script("one", "1")]);
    await owner.update(app_id, [script("one", "1")], form);
    const trigger = { app_id, kind: "mail", config: { connect: "google" } };
    const add = (who: typeof owner, belongs_to: string) =>
      who.user.rest("POST", "/api/triggers", { ...trigger, belongs_to });
    const folders = () => owner.user.trpc.connects.folders.query({ id: "google", app_id });

    await grant(box, app_id, { watches: [] });
    expect((await add(owner, "app")).body.message).toContain("does not give this App's triggers");
    await expect(folders()).rejects.toThrow("does not give this App's triggers");
    await grant(box, app_id, { watches: ["mail_read"] });
    expect((await add(member, "me")).body.message).toContain("Connect Google first");
    expect(await folders()).toContainEqual({ id: "INBOX", name: "Inbox" });

    const { id } = (await add(owner, "app")).body;
    const personal = (await add(owner, "me")).body.id;
    google.mailboxes.set(owner.user.actor.email, new GmailStandIn(owner.user.actor.email));
    const look = (trigger_id: string) => owner.call("POST", `/api/triggers/${trigger_id}/poll`);
    for (const each of [id, personal]) await look(each);
    await owner.update(app_id, [script("one", "1"), LEAK], form);
    gmail.add("From: a@example.org\r\nSubject: Help\r\n\r\nPlease");
    for (const each of [id, personal]) await look(each);
    const runs = server.db
      .selectFrom("runs")
      .select(["runner_id", "app_version", "input"])
      .where("app_id", "=", app_id);
    await expect
      .poll(() => runs.execute())
      .toEqual([{ runner_id: app_id, app_version: 2, input: { subject: "Help" } }]);

    await admin.trpc.sharedConnects.revoke.mutate({ id: box.id, app_id });
    expect((await look(id)).error).toContain("no longer granted");
    google.mailboxes.clear();
  });
});
