import { expect, test } from "vitest";
import { script } from "../../kernel/testing/stages.ts";
import { GmailStandIn } from "../connects/testing/gmail-stand-in.ts";
import { startSharedRig } from "../connects/testing/shared-rig.ts";
import { look } from "./looks.ts";
import { findTrigger } from "./triggers.ts";

const { server, google, outside, admin, person, mailbox, grant } = await startSharedRig();
const owner = await person(["mail_read"]);
const { triggers, apps } = owner.user.trpc;
const WATCHING = { for_runs: true, watches: ["mail_read"] };

/** It holds one old message. */
function inboxOf(address: string, old: string) {
  const gmail = new GmailStandIn(address);
  google.mailboxes.set(address, gmail);
  const add = (subject: string) => gmail.add(`From: a@example.org\r\nSubject: ${subject}\r\n\r\nPlease`);
  add(old);
  return add;
}

async function watch(kind: "mail" | "poll", config: Record<string, string | { repo: string }>, note: string) {
  const app_id = await owner.save([script("one", "1")], { input_schema: [{ id: "note", type: "text" }] });
  await apps.setAccess.mutate({ id: app_id, shared_with_team: true });
  const { id } = await triggers.create.mutate({ app_id, kind, config, input: { note } });
  const poll = async () => expect((await triggers.poll.mutate({ id })).error).toBeNull();
  await poll();
  async function started() {
    const runs = server.db.selectFrom("runs").selectAll().where("app_id", "=", app_id).orderBy("created_at");
    return (await runs.execute()).map(
      ({ runner_id, input }) => `${runner_id === app_id ? "App" : "own"}: ${input.note}`,
    );
  }
  return { id, app_id, poll, started, handOver: () => triggers.update.mutate({ id, belongs_to: "app" }) };
}

test.each([
  ["mail", { connect: "google" }],
  ["poll", { tool: "gmail_list_messages" }],
] as const)(
  "a %s trigger that gets another mailbox finishes the old one, and starts only new mail",
  async (kind, config) => {
    const [first, second] = [await mailbox(["mail_read"]), await mailbox(["mail_read"])];
    const toOwn = inboxOf(owner.user.actor.email, "own old");
    const [toFirst, toSecond] = [inboxOf(first.account, "first old"), inboxOf(second.account, "second old")];
    const { app_id, poll, started, handOver } = await watch(kind, config, "{{event.subject}}");
    await grant(first, app_id, WATCHING);
    toOwn("own last");
    await handOver();
    await poll();
    toFirst("first last");
    await grant(second, app_id, WATCHING);
    await poll();
    toSecond("second new");
    await poll();
    expect(await started()).toEqual(["own: own last", "App: first last", "App: second new"]);
  },
);

test("a poll that another account sees the same catches up once it is granted", async () => {
  const numbers = [2, 1];
  outside.answer(({ path, headers }) => ({
    body: path.endsWith("/user")
      ? { login: headers.authorization?.slice(-4) }
      : numbers.map((number) => ({ number, title: "", state: "open", created_at: "", updated_at: "", html_url: "" })),
  }));
  await owner.call("PUT", "/api/connects/github", { key: "a-token-of-mine" });
  const shared = await admin.trpc.sharedConnects.make.mutate({ name: "Bot", provider: "github" });
  expect((await admin.rest("PUT", `/api/shared-connects/${shared.id}/key`, { key: "a-token-of-ours" })).status).toBe(
    200,
  );
  const config = { tool: "github_list_issues", arguments: { repo: "o/r" } };
  const { app_id, poll, started, handOver } = await watch("poll", config, "#{{event.number}}");
  await handOver();
  numbers.unshift(3);
  const { permissions = [] } =
    (await admin.trpc.sharedConnects.list.query()).find(({ id }) => id === shared.id)?.provider ?? {};
  await grant(shared, app_id, {
    for_runs: true,
    watches: permissions.filter(({ effect }) => effect === "read").map(({ id }) => id),
  });
  await poll();
  expect(await started()).toEqual(["App: #3"]);
});

test("a look that began before a handover gives the App nothing from its former owner's mailbox", async () => {
  const toOwn = inboxOf(owner.user.actor.email, "old");
  const { id, started, handOver } = await watch("mail", { connect: "google" }, "{{event.subject}}");
  const before = await findTrigger(server.db, id);
  await handOver();
  toOwn("private");
  const report = before?.kind === "mail" && (await look(server.services, before, new AbortController().signal));
  expect(report).toMatchObject({ error: "The trigger was changed during the look." });
  expect(await started()).toEqual([]);
});
