import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { LIST_MAIL } from "../../server/features/connects/testing/connect-rig.ts";
import { GmailStandIn } from "../../server/features/connects/testing/gmail-stand-in.ts";
import { startSharedRig } from "../../server/features/connects/testing/shared-rig.ts";
import { spawnStagecraft } from "../support/stagecraft-process.ts";

const { server, admin, runner, google, mailbox, grant } = await startSharedRig([], { worker: false });
const { db } = server;
const PATIENT = { timeout: 60_000, interval: 50 };

async function startWorker() {
  const running = await spawnStagecraft(["start"], server.env);
  onTestFinished(async () => void (await running.stop("SIGKILL")));
  return running;
}

test("a kill while the App's own schedule and mail trigger start their runs loses and repeats none", async () => {
  const { schedules, triggers } = admin.trpc;
  const support = await mailbox(["mail_read"]);
  const gmail = new GmailStandIn(support.account);
  google.mailboxes.set(support.account, gmail);
  const app_id = await runner.save([LIST_MAIL], { input_schema: [{ id: "subject", type: "text" }] });
  await grant(support, app_id, { watches: ["mail_read"] });
  const own = { app_id, belongs_to: "app" } as const;
  await schedules.create.mutate({ ...own, every_minutes: 1440, input: { subject: "daily" } });
  const { id } = await triggers.create.mutate({ ...own, kind: "mail", config: { connect: "google" } });
  await triggers.poll.mutate({ id });
  for (const subject of ["one", "two"]) gmail.add(`From: a@example.org\r\nSubject: ${subject}\r\n\r\nPlease`);
  const lookNow = () => db.updateTable("triggers").set({ next_look_at: new Date() }).execute();
  const runs = () => db.selectFrom("runs").select(["title", "runner_id", "status"]).orderBy("title").execute();

  const doomed = await startWorker();
  await db.transaction().execute(async (trx) => {
    // Each is written after its run, in the same transaction.
    await sql`lock table trigger_events, schedule_ticks in share mode`.execute(trx);
    await db.updateTable("schedules").set({ next_run_at: new Date() }).execute();
    await lookNow();
    const blocked = sql`
      select distinct relation from pg_locks
      where relation in ('trigger_events'::regclass, 'schedule_ticks'::regclass) and not granted
        and database = (select oid from pg_database where datname = current_database())
    `;
    await expect.poll(async () => (await blocked.execute(db)).rows.length, PATIENT).toBe(2);
    await doomed.stop("SIGKILL");
  });
  expect(await runs()).toEqual([]);

  // The dead worker's claim on the look would take half a minute to end.
  await lookNow();
  await startWorker();
  const all = ["daily", "one", "two"].map((title) => ({ title, runner_id: app_id, status: "completed" }));
  await expect.poll(runs, PATIENT).toEqual(all);
  await triggers.poll.mutate({ id });
  expect(await runs()).toEqual(all);
}, 120_000);
