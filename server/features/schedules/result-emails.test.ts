import { sql } from "kysely";
import { afterAll, expect, test, vi } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../entry/http/testing/test-user.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { failing, script } from "../../kernel/testing/stages.ts";
import { MAIL_LOGIN, startMailbox } from "../mail/testing/mailbox.ts";

const mailbox = await startMailbox();
const server = await startTestServer({ STAGECRAFT_ALLOW_HOSTS: `127.0.0.1:${mailbox.port}` });
const admin = await server.addUser("Admin", "admin");
afterAll(async () => {
  await server.close();
  await mailbox.close();
});

const FINE = [script("one", "1")];
const NOTE = { input_schema: [{ id: "note", type: "text" }] };

function setMailServer(password = MAIL_LOGIN.password) {
  const place = { host: "127.0.0.1", port: mailbox.port, security: "none", sender: "stagecraft@example.com" } as const;
  return admin.trpc.mail.saveServer.mutate({ ...place, ...MAIL_LOGIN, password });
}

async function allSent() {
  const due = sql`select from graphile_worker.jobs where run_at <= now()`;
  await vi.waitFor(async () => expect((await due.execute(server.db)).rows).toEqual([]), {
    timeout: 30_000,
    interval: 20,
  });
}

async function runScheduled(stages: Record<string, unknown>[], ...email_to: string[]) {
  const owner = await server.addUser();
  const app_id = await new Runner(owner).save(stages, NOTE);
  const settings = { app_id, name: "Weekly", every_minutes: 600, email_to, input: { note: "usual" } };
  const schedule = await owner.trpc.schedules.create.mutate(settings);
  const run = await owner.trpc.schedules.run.mutate({ id: schedule.id, wait: 50 });
  await allSent();
  const history = async () => (await owner.trpc.schedules.history.query({ id: schedule.id })).items;
  const sendNow = (execution_id: string) =>
    owner.trpc.schedules.sendUnsentEmails.mutate({ id: schedule.id, execution_id });
  return { owner, app_id, schedule, run, history, sendNow };
}

const titlesOf = async ({ trpc }: TestUser) => (await trpc.notices.list.query()).map(({ title }) => title);

test("without a mail server the schedule says so, and the results can be sent once there is one", async () => {
  await admin.trpc.mail.removeServer.mutate();
  const { owner, schedule, run, history, sendNow } = await runScheduled(FINE, "early@example.com");
  expect(schedule.email_problems).toEqual([expect.stringContaining("no mail server")]);
  expect(await history()).toMatchObject([{ emails: [{ recipient: "early@example.com", status: "failed" }] }]);
  expect(await titlesOf(owner)).toEqual(["The results of “Weekly” were not emailed"]);
  await expect(sendNow(run.id)).rejects.toThrow("no mail server");

  await setMailServer();
  await Promise.allSettled([sendNow(run.id), sendNow(run.id)]);
  await allSent();
  expect(mailbox.to("early@example.com")).toHaveLength(1);
  expect(await history()).toMatchObject([{ emails: [{ status: "sent", reason: null }] }]);
  expect(await titlesOf(owner)).toEqual([]);
});

test("a recipient who has turned emails off is named, on the schedule and in its history", async () => {
  await setMailServer();
  const quiet = await server.addUser();
  await quiet.trpc.mail.setPreferences.mutate({ wants_email: false });
  const { schedule, history } = await runScheduled(FINE, quiet.actor.email);
  const reason = expect.stringContaining(`${quiet.actor.email} has turned emails off`);
  expect(schedule.email_problems).toEqual([reason]);
  expect(await history()).toMatchObject([{ emails: [{ status: "failed", reason }] }]);
  expect(mailbox.to(quiet.actor.email)).toEqual([]);
});

test("the notice that results did not reach someone goes when a later attempt does", async () => {
  await setMailServer("a wrong password");
  const { owner } = await runScheduled(FINE, "late@example.com");
  expect(await titlesOf(owner)).toEqual(["The results of “Weekly” did not reach late@example.com"]);
  await setMailServer();
  await vi.waitFor(async () => expect(await titlesOf(owner)).toEqual([]), { timeout: 60_000, interval: 50 });
  expect(mailbox.to("late@example.com")).toHaveLength(1);
});

test("a failed scheduled run that is tried again is emailed, once", async () => {
  await setMailServer();
  const { owner, app_id, run, history } = await runScheduled([failing("one")], "retry@example.com");
  const runner = new Runner(owner);
  const failedAgain = await runner.run(app_id, { prior_execution_id: run.id });
  await runner.update(app_id, FINE, NOTE);
  await runner.run(app_id, { prior_execution_id: run.id, is_test: true });
  const mended = await runner.run(app_id, { prior_execution_id: failedAgain.id });
  await runner.run(app_id, { prior_execution_id: run.id });
  await runner.run(app_id, { prior_execution_id: mended.id });
  await allSent();
  expect(mailbox.to("retry@example.com")).toHaveLength(1);
  expect(await history()).toMatchObject([
    { outcome: "retried", execution_id: mended.id, emails: [{ status: "sent" }] },
    { outcome: "retried", status: "failed", emails: [] },
    { outcome: "by_hand", status: "failed" },
  ]);
});

test("one that is tried again with other answers waits for a person to send it", async () => {
  await setMailServer();
  const { owner, app_id, run, history, sendNow } = await runScheduled([failing("one")], "other@example.com");
  await new Runner(owner).update(app_id, FINE, NOTE);
  const other = await new Runner(owner).run(app_id, { prior_execution_id: run.id, input: { note: "an experiment" } });
  await allSent();
  expect((await history())[0]?.emails).toMatchObject([
    { status: "held", reason: expect.stringContaining("other answers") },
  ]);
  expect(mailbox.to("other@example.com")).toEqual([]);
  await sendNow(other.id);
  await allSent();
  expect(mailbox.to("other@example.com")).toHaveLength(1);
});

test("all who are not reached are one alert, which ends once each has had later results or is taken off", async () => {
  await setMailServer();
  const quiet = [await server.addUser(), await server.addUser()];
  for (const { trpc } of quiet) await trpc.mail.setPreferences.mutate({ wants_email: false });
  const [first = "", second = ""] = quiet.map(({ actor }) => actor.email);
  const { owner, schedule } = await runScheduled(FINE, first, second, "fine@example.com");
  const notices = () => owner.trpc.notices.list.query();
  const title = "The results of “Weekly” did not reach everyone";
  expect(await notices()).toMatchObject([{ title, times: 1, resolved_at: null }]);

  await quiet[0]?.trpc.mail.setPreferences.mutate({ wants_email: true });
  await owner.trpc.schedules.run.mutate({ id: schedule.id, wait: 50 });
  await allSent();
  expect(await notices()).toMatchObject([{ times: 2, resolved_at: null }]);
  await owner.trpc.schedules.update.mutate({ id: schedule.id, email_to: [first] });
  expect(await notices()).toMatchObject([{ resolved_at: expect.any(String) }]);
});

test("an unsent try with other answers does not keep the schedule's own results from being emailed", async () => {
  await setMailServer();
  const { owner, app_id, run, history } = await runScheduled([failing("one")], "after@example.com");
  const runner = new Runner(owner);
  await runner.update(app_id, FINE, NOTE);
  await runner.run(app_id, { prior_execution_id: run.id, input: { note: "an experiment" } });
  await allSent();
  const mended = await runner.run(app_id, { prior_execution_id: run.id });
  await allSent();
  expect((await history())[0]).toMatchObject({ execution_id: mended.id, emails: [{ status: "sent" }] });
  expect(mailbox.to("after@example.com")).toHaveLength(1);
});
