import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../../../entry/http/testing/api-client.ts";
import { startTestServer, type TestServer } from "../../../entry/http/testing/test-server.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { review, script } from "../../../kernel/testing/stages.ts";
import { createTestDatabase } from "../../../platform/db/testing/test-database.ts";
import { addJob } from "../../../platform/jobs/queue.ts";
import { EMAIL_TASKS } from "../../mail/send-mail.ts";
import { startMailbox } from "../../mail/testing/mailbox.ts";
import { DELIVER_WEBHOOK } from "../../webhooks/deliveries.ts";
import { inspectBackup } from "./backup-format.ts";
import { restoreBackup } from "./restore-backup.ts";
import { writeBackup } from "./write-backup.ts";

const folder = await mkdtemp(join(tmpdir(), "stagecraft-news-"));
const mailbox = await startMailbox();
afterAll(() => Promise.all([mailbox.close(), rm(folder, { recursive: true })]));
const { server, user, runner, service } = await startRig({ STAGECRAFT_SMTP_URL: mailbox.url });

const path = join(folder, "workspace.backup");
const AN_HOUR = 3_600_000;

async function allSent({ db }: TestServer): Promise<void> {
  const due = sql`select from graphile_worker.jobs where run_at <= now()`;
  await expect.poll(async () => (await due.execute(db)).rows, { timeout: 50_000 }).toEqual([]);
}

async function serveCopy(isFinal = false) {
  const database = await createTestDatabase();
  const { secrets, features } = server.services;
  await restoreBackup(database, { features, path, header: await inspectBackup(path), secrets, isFinal });
  await sql`select graphile_worker.reschedule_jobs(array(select id from graphile_worker.jobs), run_at => now())`.execute(
    database.db,
  );
  await database.close();
  const copy = await startTestServer({ ...server.env, DATABASE_URL: database.url });
  onTestFinished(copy.close);
  return { copy, owner: new Runner(createApiClient(copy.url, { authorization: `Bearer ${user.token}` })) };
}

test("a run that ends again sends no webhook and no email, until its owner does", async () => {
  const { url, received } = service.route();
  const app_id = await runner.save([review("look")]);
  const to = "boss@example.com";
  const { id } = await user.trpc.schedules.create.mutate({
    app_id,
    every_minutes: 600,
    email_to: [to],
    webhook_url: url,
  });
  const run = await user.trpc.schedules.run.mutate({ id, wait: 50 });
  await writeBackup(server.services, path);
  await runner.answer(run, "approved");
  await allSent(server);
  const arrived = () => [received.length, mailbox.to(to).length];
  expect(arrived()).toEqual([1, 1]);

  const { copy, owner } = await serveCopy();
  const { trpc } = owner.client;
  await owner.answer(run, "approved");
  await allSent(copy);
  expect(arrived()).toEqual([1, 1]);
  const titles = (await trpc.notices.list.query()).map(({ title }) => title).toSorted();
  expect(titles).toEqual([expect.stringContaining("not delivered"), expect.stringContaining("not emailed")]);

  const [webhook] = await trpc.webhooks.list.query({ app_id });
  await trpc.webhooks.send.mutate({ id: webhook.id, execution_id: run.id });
  const release = () => trpc.schedules.sendUnsentEmails.mutate({ id, execution_id: run.id });
  await Promise.allSettled([release(), release()]);
  await allSent(copy);
  expect(arrived()).toEqual([2, 2]);
  await trpc.schedules.run.mutate({ id, wait: 50 }).then((later) => owner.answer(later, "approved"));
  await allSent(copy);
  expect(arrived()).toEqual([3, 3]);
});

test.each([
  ["is held", false, 0],
  ["goes out after a final backup", true, 1],
])("what was queued, even a webhook to an App here, %s", async (_title, isFinal, times) => {
  const reader = await server.addUser("Reader");
  const [app_id, next] = [await runner.save([script("one", "1")]), await runner.save([script("one", "1")])];
  const { id } = await user.trpc.schedules.create.mutate({ app_id, every_minutes: 600 });
  const [mailed, chained] = [await user.trpc.schedules.run.mutate({ id, wait: 50 }), await runner.run(app_id)];
  const { gates } = await runner.saveAndRun([review("look")]);
  // Named afterwards, so that the only email to them is the one that is queued below.
  await sql`update gates set reviewer_ids = array[${reader.actor.id}] where id = ${gates[0]?.id}`.execute(server.db);
  const to = `${times}@example.com`;
  await user.trpc.schedules.update.mutate({ id, email_to: [to] });
  const { url } = await user.trpc.incoming.save.mutate({ app_id: next });
  const webhook = await user.trpc.webhooks.create.mutate({ app_id, url: url ?? "", body: {} });
  const delivery = { id: `msg_${times}`, webhook_id: webhook.id, run_id: chained.id, by_hand: false };
  await server.db
    .insertInto("webhook_deliveries")
    .values({ ...delivery, created_at: new Date() })
    .execute();
  await addJob(server.db, DELIVER_WEBHOOK, { id: delivery.id, attempt: 0 }, AN_HOUR);
  await addJob(server.db, EMAIL_TASKS.results, { run_id: mailed.id, to, by_hand: true }, AN_HOUR);
  await addJob(server.db, EMAIL_TASKS.gate, { gate_id: gates[0]?.id, user_id: reader.actor.id }, AN_HOUR);
  await writeBackup(server.services, path);

  const { copy } = await serveCopy(isFinal);
  await allSent(copy);
  const started = await copy.db.selectFrom("runs").select("id").where("app_id", "=", next).execute();
  expect([started, mailbox.to(to), mailbox.to(reader.actor.email)].map(({ length }) => length)).toEqual([
    times,
    times,
    times,
  ]);
});
