import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import MailComposer from "nodemailer/lib/mail-composer";
import { afterAll, describe, expect, test } from "vitest";
import { LACKS_DOVECOT, type MailAccount, startDovecot } from "../../../../e2e/support/dovecot.ts";
import type { EventSummary, LookReport } from "../../../../shared/triggers/trigger.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { script, takes } from "../../../kernel/testing/stages.ts";
import { toolStage } from "../../connects/testing/connect-rig.ts";
import { GmailStandIn } from "../../connects/testing/gmail-stand-in.ts";
import { startGoogleStandIn } from "../../connects/testing/google-stand-in.ts";

const dovecot = LACKS_DOVECOT ? undefined : await startDovecot();
const google = await startGoogleStandIn();
const { server, user: admin } = await startRig({ STAGECRAFT_ALLOW_HOSTS: dovecot?.hosts });
await admin.trpc.connects.saveSetup.mutate(google.setup);
afterAll(() => Promise.all([dovecot?.close(), google.close()]));

const DAY_MS = 86_400_000;

/** A header that is given as undefined is left out. */
function mail(subject: string, headers: Record<string, string | undefined> = {}, body = "Hello"): string {
  const usual = { From: "Ana <ana@example.org>", To: "help@example.com", Date: new Date().toUTCString() };
  const all = { ...usual, "Message-ID": `<${randomUUID()}@example.org>`, Subject: subject, ...headers };
  const lines = Object.entries(all).flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value}`));
  return `${lines.join("\r\n")}\r\n\r\n${body}\r\n`;
}

interface Setup {
  fields?: object[];
  input?: object;
  stages?: Record<string, unknown>[];
}

/** A trigger, once its first look is over. */
async function watch(runner: Runner, config: object, setup: Setup = {}) {
  const { fields = [{ id: "subject", type: "text" }], input = { subject: "{{event.subject}}" } } = setup;
  const app_id = await runner.save(setup.stages ?? [script("echo", "1")], { input_schema: fields });
  const { id } = await runner.call("POST", "/api/triggers", { app_id, kind: "mail", config, input });
  const path = `/api/triggers/${id}`;
  const poll = (): Promise<LookReport> => runner.call("POST", `${path}/poll`);
  const events = async (): Promise<EventSummary[]> => (await runner.call("GET", `${path}/events?limit=100`)).reverse();
  expect((await poll()).error).toBeNull();
  return {
    id,
    path,
    poll,
    events,
    /** After one more look: each arrival so far, by its subject, and by its outcome if that is no run. */
    async log(): Promise<string[]> {
      expect((await poll()).error).toBeNull();
      return (await events()).map(({ title, outcome }) => (outcome === "started" ? title : `${outcome}: ${title}`));
    },
    async last() {
      return runner.call("GET", `${path}/events/${(await events()).at(-1)?.id}`);
    },
    /** As if it had run for a year, and been busy enough for its keys to be pruned. */
    async age(): Promise<void> {
      const began = JSON.stringify({ beganAt: Date.now() - 365 * DAY_MS });
      await sql`update triggers set cursor = (cursor::jsonb || ${began}::jsonb)::json where id = ${id}`.execute(
        server.db,
      );
      await server.db.deleteFrom("trigger_keys").where("trigger_id", "=", id).execute();
    },
  };
}

describe.skipIf(!dovecot)("IMAP", () => {
  async function person() {
    if (!dovecot) throw new Error("Dovecot is not installed.");
    const [user, account] = [await server.addUser(), dovecot.account()];
    const runner = new Runner(user);
    await runner.call("PUT", "/api/connects/imap", account.login);
    return { user, runner, account, other: dovecot.account() };
  }

  function move(account: MailAccount, from: string, to: string): Promise<unknown> {
    return account.use(async (client) => {
      await client.mailboxCreate(from === "INBOX" ? to : from);
      await client.mailboxOpen(from);
      await client.messageMove("1:*", to);
    });
  }

  test("new mail starts one run each however many look at once, stays unread, and is audited once", async () => {
    const { user, runner, account } = await person();
    await account.deliver([mail("Old")]);
    const trigger = await watch(runner, { connect: "imap" });
    await account.deliver(["One", "Two", "Three"].map((subject) => mail(subject)));
    const reports = await Promise.all([trigger.poll(), trigger.poll(), trigger.poll()]);
    expect(reports.flatMap(({ execution_ids }) => execution_ids)).toHaveLength(3);
    expect(await trigger.log()).toEqual(["One", "Two", "Three"]);
    expect(await account.use((client) => client.status("INBOX", { unseen: true }))).toMatchObject({ unseen: 4 });
    const audit = server.db.selectFrom("audit_log").select("detail").where("actor_id", "=", user.actor.id);
    expect(await audit.where("action", "=", "connect.used").execute()).toEqual([
      { detail: { provider: "imap", tool: "mail trigger" } },
    ]);
  });

  test("an attachment reaches a file field", async () => {
    const { runner, account } = await person();
    const read = script("echo", "[...ctx.artifacts.invoice.bytes]", takes({ invoice: "input.invoice" }));
    const setup = { fields: [{ id: "invoice", type: "file" }], input: { invoice: "{{event.files}}" }, stages: [read] };
    const trigger = await watch(runner, { connect: "imap" }, setup);
    const message = new MailComposer({
      from: "Zoë <zoe@example.org>",
      to: account.address,
      subject: "Rechnung für März",
      references: "<first@example.org>",
      html: "<p>Anbei – <b>danke</b></p>",
      attachments: [{ filename: "März.txt", content: "Total: 12 €" }],
    });
    await account.deliver([await message.compile().build()]);
    await trigger.poll();
    const { event, execution_id } = await trigger.last();
    expect(event).toMatchObject({
      thread_id: "<first@example.org>",
      from: "zoe@example.org",
      from_name: "Zoë",
      to: account.address,
      subject: "Rechnung für März",
      text: "Anbei – danke",
      files: [{ name: "März.txt", mime: "text/plain", size: 13 }],
    });
    const run = await runner.wait(await runner.read({ id: execution_id }));
    expect(Buffer.from(await runner.output(run, "echo")).toString()).toBe("Total: 12 €");
  });

  test("a changed UIDVALIDITY starts nothing twice and loses nothing", async () => {
    const { runner, account } = await person();
    const bare = { "Message-ID": undefined, Date: undefined };
    const twin = { "Message-ID": "<twin@example.org>", Date: "Mon, 2 Mar 2026 10:00:00 +0000" };
    const scan = (page: number): string => mail("Scan", bare, `${"The same start.\r\n".repeat(200)}Page ${page}`);
    await account.deliver([mail("Old"), scan(0)]);
    const trigger = await watch(runner, { connect: "imap" });
    await account.deliver([scan(1), mail("Twin", twin, "Order 1")]);
    expect(await trigger.log()).toEqual(["Scan", "Twin"]);
    await account.deliver([scan(2), mail("Twin", twin, "Order 2")]);
    await account.deliver([mail("Filed late")], "INBOX", new Date("2020-01-01"));
    await account.renumber();
    await account.deliver([mail("After"), `Received: by a second try\r\n${mail("Twin", twin, "Order 1")}`]);
    const all = ["After", "Filed late", "Scan", "Scan", "Twin", "Twin"];
    expect((await trigger.log()).sort()).toEqual(all);
    await move(account, "INBOX", "Archive");
    await trigger.poll();
    await move(account, "Archive", "INBOX");
    expect((await trigger.log()).sort()).toEqual(all);
  });

  test("old mail whose keys are forgotten is told by its date, even where a migration stamped it anew", async () => {
    const { runner, account } = await person();
    const then = new Date(Date.now() - 200 * DAY_MS);
    await account.deliver([mail("Old", { Date: undefined })], "INBOX", then);
    await account.deliver([mail("Stamped anew", { Date: then.toUTCString() })]);
    const trigger = await watch(runner, { connect: "imap" });
    await trigger.age();
    await account.deliver([mail("New")]);
    await account.renumber();
    expect(await trigger.log()).toEqual(["New"]);
  });

  test("a folder of several batches is passed over at first and after a renumbering", async () => {
    const { runner, account } = await person();
    await account.fill(Array.from({ length: 450 }, (_, number) => mail(`Old ${number}`)));
    const trigger = await watch(runner, { connect: "imap" });
    await account.deliver([mail("New")]);
    await account.renumber();
    expect(await trigger.log()).toEqual(["New"]);
  });

  test("what is automatic, too large or damaged is logged, and blocks nothing", async () => {
    const { runner, account } = await person();
    const trigger = await watch(runner, { connect: "imap" });
    await account.deliver([
      mail("Away", { "Auto-Submitted": "auto-replied" }),
      mail("Own", { From: account.address }),
      mail("Huge", {}, `${"x".repeat(998)}\r\n`.repeat(37_000)),
      "\x01\x02 not mail at all",
      mail("Fine"),
    ]);
    const log = ["filtered: Away", "filtered: Own", "refused: Huge", "refused: (no subject)", "Fine"];
    expect(await trigger.log()).toEqual(log);
    expect((await trigger.events())[2]).toMatchObject({ reason: expect.stringContaining("35 MB"), has_event: false });
    await account.renumber();
    expect(await trigger.log()).toEqual(log);
  });

  test("odd messages start their runs too", async () => {
    const { runner, account } = await person();
    const trigger = await watch(runner, { connect: "imap" });
    const attachments = [
      { filename: "empty.txt", content: "" },
      { filename: `../${"long".repeat(100)}.pdf`, content: "not a PDF" },
    ];
    const odd = new MailComposer({ from: "ana@example.org", subject: "Odd files", attachments });
    const deep = mail("Deep", { "Content-Type": "text/html" }, "<div>\r\n".repeat(20_000));
    await account.deliver([await odd.compile().build(), deep, mail("No body", { Date: "soon" }, "")]);
    await account.deliver([mail("NUL", { "Content-Transfer-Encoding": "quoted-printable" }, "a=00b")]);
    expect(await trigger.log()).toEqual(["Odd files", "Deep", "No body", "NUL"]);
  });

  test("a backfill takes a whole folder, a sample its newest, and a folder that has gone is named", async () => {
    const { runner, account } = await person();
    await account.use((client) => client.mailboxCreate("Später"));
    await account.deliver([mail("One"), mail("Two")], "Später");
    const trigger = await watch(runner, { connect: "imap", folder: "Später", backfill: true });
    await runner.call("POST", `${trigger.path}/listen`, {});
    expect(await trigger.log()).toEqual(["One", "Two", "caught: Two"]);
    await account.use((client) => client.mailboxDelete("Später"));
    expect((await trigger.poll()).error).toContain("has no folder “Später”");
  });

  test("a connect that is changed to another mailbox starts nothing on its old mail, and a revoked one says so", async () => {
    const { runner, other } = await person();
    const trigger = await watch(runner, { connect: "imap" });
    await other.deliver([mail("Old")]);
    await runner.call("PUT", "/api/connects/imap", other.login);
    await trigger.poll();
    await other.deliver([mail("New")]);
    expect(await trigger.log()).toEqual(["New"]);
    await runner.call("DELETE", "/api/connects/imap");
    expect((await trigger.poll()).error).toContain("IMAP is no longer connected");
  });
});

describe("Gmail", () => {
  async function person(permissions = ["mail_read"]) {
    const user = await server.addUser();
    const gmail = new GmailStandIn(user.actor.email);
    google.mailboxes.set(gmail.address, gmail);
    await google.authorize(user, permissions);
    return { runner: new Runner(user), gmail };
  }
  const numbers = (from: number, count: number): string[] => Array.from({ length: count }, (_, at) => `${from + at}`);

  test("needs a connect that can read mail", async () => {
    const { runner } = await person(["mail_send"]);
    for (const [connect, words] of Object.entries({
      google: "lacks the permission",
      imap: "Connect IMAP first",
      slack: "is no connect with a mailbox",
    })) {
      await expect(watch(runner, { connect })).rejects.toThrow(words);
    }
  });

  test("a burst is followed across pages, without drafts or spam, and a quiet look is one request", async () => {
    const { runner, gmail } = await person();
    const old = gmail.add(mail("Old"));
    const trigger = await watch(runner, { connect: "google" });
    for (const number of numbers(1, 7)) gmail.add(mail(number));
    gmail.add(mail("Draft"), ["DRAFT"]);
    gmail.delete(gmail.add(mail("Deleted")));
    const spam = gmail.add(mail("Rescued"), ["SPAM"]);
    gmail.relabel(old, []);
    gmail.relabel(old, ["INBOX"]);
    await Promise.all([trigger.poll(), trigger.poll()]);
    expect(await trigger.log()).toEqual(numbers(1, 7));
    gmail.relabel(spam, ["INBOX"]);
    expect(await trigger.log()).toEqual([...numbers(1, 7), "Rescued"]);
    google.api.answer(google.gmail);
    await trigger.poll();
    expect(google.api.calls.map(({ path }) => path)).toEqual(["/gmail/v1/users/me/profile"]);
  });

  test("expired history starts nothing twice and loses nothing", async () => {
    const { runner, gmail } = await person();
    gmail.add(mail("Ancient"), ["INBOX"], { internalDate: Date.now() - 200 * DAY_MS });
    const trigger = await watch(runner, { connect: "google" });
    await trigger.age();
    gmail.add(mail("1"));
    await trigger.poll();
    for (const number of numbers(2, 6)) gmail.add(mail(number));
    gmail.expireHistory();
    expect(await trigger.log()).toEqual(numbers(1, 7));
    gmail.add(mail("8"));
    expect(await trigger.log()).toEqual(numbers(1, 8));
  });

  test("a look that breaks off goes on where it stopped", async () => {
    const { runner, gmail } = await person();
    const trigger = await watch(runner, { connect: "google" });
    const [, , , , fifth] = numbers(1, 7).map((number) => gmail.add(mail(number)));
    google.api.answer((call) => (call.path.endsWith(`/${fifth?.id}`) ? { status: 500 } : google.gmail(call)));
    expect(await trigger.poll()).toMatchObject({ started: 4, error: expect.stringContaining("Google had a fault") });
    google.api.answer(google.gmail);
    expect(await trigger.log()).toEqual(numbers(1, 7));
  });

  test("a label is a folder, whenever it is put on a message and whatever it is renamed to", async () => {
    const { runner, gmail } = await person();
    gmail.labels.set("Label_7", "Invoices");
    expect(await runner.call("GET", "/api/connects/google/folders")).toEqual([
      { id: "INBOX", name: "Inbox" },
      { id: "STARRED", name: "Starred" },
      { id: "CATEGORY_UPDATES", name: "Updates" },
      { id: "Invoices", name: "Invoices" },
    ]);
    const old = gmail.add(mail("Labelled later"));
    const trigger = await watch(runner, { connect: "google", folder: "Invoices", include_automated: true });
    gmail.labels.set("Label_7", "Bills");
    gmail.add(mail("Unlabelled"));
    gmail.add(mail("Receipt", { "Auto-Submitted": "auto-generated" }), ["Label_7"]);
    gmail.add(mail("From an alias", { From: "alias@example.com" }), ["Label_7", "SENT"]);
    gmail.relabel(old, ["INBOX", "Label_7"]);
    expect(await trigger.log()).toEqual(["Receipt", "filtered: From an alias", "Labelled later"]);
  });

  test("a run replies in the thread, and its reply starts nothing wherever it arrives", async () => {
    const [{ runner, gmail }, colleague] = [await person(["mail_read", "mail_send"]), await person()];
    const names = ["reply_to", "thread_id", "message_id"];
    const answer = { to: "{{input.reply_to}}", thread_id: "{{input.thread_id}}", in_reply_to: "{{input.message_id}}" };
    const trigger = await watch(
      runner,
      { connect: "google" },
      {
        fields: names.map((id) => ({ id, type: "text" })),
        input: Object.fromEntries(names.map((name) => [name, `{{event.${name}}}`])),
        stages: [toolStage("reply", "gmail_send_message", { ...answer, subject: "Re: Help", body: "On it" })],
      },
    );
    const theirs = await watch(colleague.runner, { connect: "google", include_automated: true });
    const asked = gmail.add(mail("Help"));
    await trigger.poll();
    const { event, execution_id } = await trigger.last();
    expect(event.id).toBe(asked.id);
    const run = await runner.wait(await runner.read({ id: execution_id }));
    expect(await runner.output(run, "reply")).toMatchObject({ thread_id: asked.threadId });
    colleague.gmail.add(gmail.messages.at(-1)?.raw ?? "");
    await theirs.poll();
    expect(await theirs.events()).toMatchObject([{ outcome: "filtered", reason: "Stagecraft sent it." }]);
  });
});
