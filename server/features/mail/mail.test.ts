import { sql } from "kysely";
import { afterAll, expect, test, vi } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../entry/http/testing/test-user.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { failing, review, script } from "../../kernel/testing/stages.ts";
import { readSettings } from "../../platform/config/settings.ts";
import { MAIL_LOGIN, NO_SUCH_MAILBOX, startMailbox } from "./testing/mailbox.ts";

const [mailbox, other, unlisted] = await Promise.all([startMailbox(), startMailbox(), startMailbox()]);
const server = await startTestServer({
  STAGECRAFT_SMTP_URL: mailbox.url,
  STAGECRAFT_ALLOW_HOSTS: `127.0.0.1:${other.port}`,
});
afterAll(async () => {
  await server.close();
  await Promise.all([mailbox, other, unlisted].map(({ close }) => close()));
});

async function allSent() {
  const due = sql`select from graphile_worker.jobs where run_at <= now()`;
  await vi.waitFor(async () => expect((await due.execute(server.db)).rows).toEqual([]), {
    timeout: 30_000,
    interval: 20,
  });
}

async function runScheduled(user: TestUser, stages: Record<string, unknown>[], keys: object = {}, times = 1) {
  const app_id = await new Runner(user).save(stages, { name: "Report" });
  const { id } = await user.trpc.schedules.create.mutate({ app_id, name: "Weekly", every_minutes: 10_080, ...keys });
  for (let time = 0; time < times; time++) await user.trpc.schedules.run.mutate({ id, wait: 50 });
  await allSent();
}

test("a schedule emails its results, with a table's text kept as text, and says who did not get them", async () => {
  const owner = await server.addUser("Owner");
  const table = script("table", `[{ name: "=1+1" }]`, { artifact_defs: [{ id: "out", format: "csv" }] });
  await runScheduled(owner, [table], { email_to: ["team@example.com", NO_SUCH_MAILBOX] });
  const letters = mailbox.to("team@example.com");
  expect(letters).toMatchObject([
    {
      subject: "Report: Weekly",
      from: { address: "stagecraft@example.com" },
      replyTo: [{ address: owner.actor.email }],
    },
  ]);
  expect(await new Response(Object(letters[0]?.attachments[0]?.content)).text()).toContain("'=1+1");
  expect(await owner.trpc.notices.list.query()).toMatchObject([{ body: expect.stringContaining("No such mailbox") }]);
});

test("failures in a row make one notice and one email, and no email for someone who has turned them off", async () => {
  const [owner, quiet] = [await server.addUser(), await server.addUser()];
  await quiet.trpc.mail.setPreferences.mutate({ wants_email: false });
  await runScheduled(owner, [failing("break")], {}, 2);
  await runScheduled(quiet, [failing("break")]);
  const [notice] = await owner.trpc.notices.list.query();
  expect(notice).toMatchObject({ title: "Report failed, started by a schedule: Weekly", times: 2, read_at: null });
  expect(mailbox.to(owner.actor.email)).toMatchObject([{ text: expect.stringContaining("broken on purpose") }]);
  expect(await quiet.trpc.notices.list.query()).toHaveLength(1);
  expect(mailbox.to(quiet.actor.email)).toEqual([]);
  await expect(quiet.trpc.notices.markRead.mutate({ id: notice?.id })).rejects.toThrow("no such notice");
  expect((await owner.trpc.notices.markRead.mutate({}))[0]?.read_at).not.toBeNull();
});

test("a reviewer is emailed the way to a waiting gate", async () => {
  const [owner, reviewer] = [await server.addUser(), await server.addUser()];
  const run = await new Runner(owner).saveAndRun([review("look", { reviewers: [reviewer.actor.email] })]);
  await allSent();
  expect(mailbox.to(reviewer.actor.email)).toMatchObject([
    {
      subject: "Test App needs your review",
      text: expect.stringContaining(`${server.url}/inbox/${run.id}/${run.gates[0]?.id}`),
    },
  ]);
});

test("each reminder of a review is emailed, though the last is unread", async () => {
  const [owner, reviewer] = [await server.addUser(), await server.addUser()];
  const keys = { reviewers: [reviewer.actor.email], remind_every_ms: 3_600_000 };
  const run = await new Runner(owner).saveAndRun([review("look", keys)]);
  const reminders = () => mailbox.to(reviewer.actor.email).filter(({ subject }) => subject?.startsWith("Reminder"));
  for (const count of [1, 2]) {
    await sql`update gates set remind_at = now() where run_id = ${run.id}`.execute(server.db);
    await expect.poll(reminders, { timeout: 30_000 }).toHaveLength(count);
  }
  expect(reminders()[0]?.text).toContain(`${server.url}/inbox/${run.id}/${run.gates[0]?.id}`);
});

test("a proposal is noticed by the App's owner, and its answer by its author", async () => {
  const [owner, author] = [await server.addUser("Owner"), await server.addUser("Author")];
  const id = await new Runner(owner).save([script("one", "1")]);
  await owner.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  const fork = await author.trpc.forks.create.mutate({ id });
  await new Runner(author).update(fork.id, [script("one", "2")]);
  await author.trpc.proposals.send.mutate({ id: fork.id });
  const proposal = await author.trpc.proposals.send.mutate({ id: fork.id });
  const path = `/apps/${id}/forks?proposal=${proposal.id}`;
  expect(await owner.trpc.notices.list.query()).toMatchObject([{ title: "Author proposed changes to Test App", path }]);
  await owner.trpc.proposals.decline.mutate({ id: proposal.id, note: "Not yet." });
  expect(await owner.trpc.notices.list.query()).toEqual([]);
  expect(await author.trpc.notices.list.query()).toMatchObject([{ kind: "declined", body: "Not yet.", path }]);
  await allSent();
  expect(mailbox.to(author.actor.email)).toMatchObject([{ subject: "Owner declined your changes to Test App" }]);
});

test("an admin tests and saves a server, whose password is never shown or sent elsewhere", async () => {
  const admin = await server.addUser("Admin", "admin");
  const { mail } = admin.trpc;
  const form = {
    host: "127.0.0.1",
    port: other.port,
    security: "none",
    sender: "hi@example.com",
    ...MAIL_LOGIN,
  } as const;
  const errorOf = async (keys: object) => (await mail.test.mutate({ ...form, ...keys })).error;
  expect(await errorOf({ password: "not the one" })).toContain("Wrong password");
  expect(await errorOf({ security: "starttls" })).toContain("STARTTLS");
  expect(await errorOf({ port: unlisted.port })).toContain("STAGECRAFT_ALLOW_HOSTS");
  const saved = await mail.saveServer.mutate(form);
  expect(JSON.stringify(saved)).not.toContain("password");
  expect(await errorOf({ password: "" })).toBeNull();
  expect(other.to(admin.actor.email)).toHaveLength(1);
  expect(await errorOf({ password: "", port: mailbox.port })).toContain("did not take");
  expect([saved.server?.source, (await mail.removeServer.mutate()).server?.source]).toEqual([
    "settings",
    "environment",
  ]);
});

test("STAGECRAFT_SMTP_URL asks for TLS from another machine, and a bad one stops the start", () => {
  const read = (STAGECRAFT_SMTP_URL: string) => readSettings({ STAGECRAFT_SMTP_URL }).smtp;
  expect(read("smtp://me%40example.com:x@mail.example.com")).toMatchObject({
    port: 587,
    security: "starttls",
    sender: "me@example.com",
  });
  expect(read("smtps://mail.example.com")).toMatchObject({ port: 465, security: "tls" });
  expect(() => read("mail.example.com")).toThrow("The setting STAGECRAFT_SMTP_URL must look like");
});

test("the email about a gate gives the run's title to its runner, and not to another reviewer", async () => {
  const [owner, reviewer] = [await server.addUser(), await server.addUser()];
  const runner = new Runner(owner);
  const look = review("look", { reviewers: [owner.actor.email, reviewer.actor.email] });
  const app = await runner.save([look], { input_schema: [{ id: "client", type: "text" }] });
  await runner.run(app, { input: { client: "Acme Freight" } });
  await allSent();
  expect(mailbox.to(owner.actor.email)).toMatchObject([{ text: expect.stringContaining("Acme Freight") }]);
  expect(mailbox.to(reviewer.actor.email)).toMatchObject([{ text: expect.not.stringContaining("Acme") }]);
});
