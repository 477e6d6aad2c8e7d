import { sql } from "kysely";
import { afterAll, describe, expect, test } from "vitest";
import { startLoopbackService } from "../../../e2e/support/loopback-service.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { post, review, script, takes, wait } from "../../kernel/testing/stages.ts";
import { pruneArchivedApps } from "../apps/index.ts";
import { LIST_MAIL, toolStage } from "../connects/testing/connect-rig.ts";
import { GmailStandIn } from "../connects/testing/gmail-stand-in.ts";
import { startSharedRig } from "../connects/testing/shared-rig.ts";
import { tickSchedules } from "../schedules/tick-schedules.ts";
import { createLeads, upsert } from "../stored-tables/testing/stages.ts";
import { send } from "../triggers/testing/senders.ts";
import { removeMember } from "./remove-member.ts";

const service = await startLoopbackService();
afterAll(service.close);
const { server, admin, person, google, outside, mailbox, grant } = await startSharedRig([service.host]);
type Person = Awaited<ReturnType<typeof person>>;

const PATIENT = { timeout: 30_000 };
const SCHEDULES = "/api/scheduled-tasks";
const ONE = [script("one", "1")];
const FORM = { input_schema: [{ id: "title", type: "text" }] };

const idOf = ({ user }: Person) => user.actor.id;
const emailOf = ({ user }: Person) => user.actor.email;
const calls = (app_id: string) => ({ id: "child", stage_type: "app", app_id });
const preview = (leaver: Person, heir: Person) =>
  admin.trpc.team.holdings.query({ id: idOf(leaver), heir_id: idOf(heir) });
const remove = (leaver: Person, heir: Person) =>
  admin.trpc.team.remove.mutate({ id: idOf(leaver), heir_id: idOf(heir) });
const statusOf = async (who: Person, path: string) => (await who.client.rest("GET", path)).status;
const runsOf = (app_id: string) =>
  server.db.selectFrom("runs").select(["runner_id", "status"]).where("app_id", "=", app_id).execute();

async function teamApp(owner: Person, stages: Record<string, unknown>[], keys = {}, access = {}) {
  const id = await owner.save(stages, keys);
  await owner.call("PUT", `/api/apps/${id}/access`, { visibility: "team", ...access });
  return id;
}

const schedule = (owner: Person, app_id: string, keys = {}) =>
  owner.call("POST", SCHEDULES, { app_id, every_minutes: 60, ...keys });

async function allow({ user: { trpc } }: Person, app_id: string) {
  const { consent } = await trpc.consents.readiness.query({ app_id });
  await trpc.consents.give.mutate({ app_id, fingerprint: consent?.fingerprint ?? "" });
}

describe("their Apps", () => {
  test("pass to the heir as private and as archived as they were, unnamed to the admin", async () => {
    const [leaver, heir, other] = [await person(), await person(), await person()];
    const child = await leaver.save(ONE, { name: "Hidden child" });
    const archived = await leaver.save(ONE, { name: "Hidden and archived" });
    await leaver.call("DELETE", `/api/apps/${archived}`);
    const parent = await teamApp(leaver, [calls(child)], { name: "Parent" });
    await schedule(leaver, child, { name: "Hidden schedule" });
    await createLeads(leaver);
    const finished = await leaver.run(parent);
    await leaver.call("POST", "/api/shares", { execution_id: finished.id });

    const asAdmin = await admin.trpc.team.holdings.query({ id: idOf(leaver) });
    const shown = await preview(leaver, heir);
    expect(JSON.stringify([asAdmin, shown])).not.toMatch(/Hidden|Leads/);
    expect(shown.dependents).toMatchObject([
      { kind: "app", name: "Parent", fate: "passes" },
      { kind: "share_link", name: "Parent", fate: "ends" },
      { kind: "token", fate: "ends" },
      { kind: "app", name: null, count: 2 },
      { kind: "table", name: null, count: 1 },
      { kind: "schedule", name: null, fate: "passes" },
    ]);
    expect(await statusOf(heir, `/api/apps/${child}`)).toBe(404);
    expect(await remove(leaver, heir)).toEqual(shown);

    expect((await heir.run(parent)).status).toBe("completed");
    await heir.call("POST", `/api/apps/${archived}/restore`);
    expect(await statusOf(other, `/api/apps/${child}`)).toBe(404);
    expect(await statusOf(heir, `/api/app-executions/${finished.id}/artifacts`)).toBe(404);
    const [notice] = await heir.call("GET", "/api/notices");
    expect(notice.body).toContain("Schedule: Hidden schedule, in Hidden child");
    const handover = `/api/members/${idOf(leaver)}/handover`;
    expect((await heir.call("GET", handover)).items).toContainEqual(
      expect.objectContaining({ name: "Hidden child", path: `/apps/${child}` }),
    );
    expect((await admin.rest("GET", handover)).status).toBe(404);
    const log = JSON.stringify((await admin.trpc.team.auditLog.query({ app_id: child })).items.slice(0, 2));
    expect(log).toMatch(/schedule_handed_over.*sharing\.handed_over/);
    expect([log.includes(emailOf(heir)), log.includes("Hidden")]).toEqual([true, false]);
  });

  test("that were archived for want of an heir are kept while another App calls them, and an admin can hand them over", async () => {
    const [leaver, heir] = [await person(), await person()];
    const [grandchild, unused] = [await leaver.save(ONE), await leaver.save(ONE)];
    const child = await leaver.save([calls(grandchild)]);
    const parent = await teamApp(leaver, [calls(child)]);
    await remove(leaver, heir);
    const left = [child, grandchild, unused];
    await sql`
      update apps set owner_id = ${idOf(leaver)}, archived_at = now() - interval '31 days' where id = any(${left})
    `.execute(server.db);
    await server.db.deleteFrom("handovers").where("member_id", "=", idOf(leaver)).execute();
    async function keptOf(): Promise<string[]> {
      await pruneArchivedApps(server.services);
      const apps = await server.db.selectFrom("apps").select("id").where("id", "in", left).execute();
      return left.filter((id) => apps.some((app) => app.id === id));
    }
    expect(await keptOf()).toEqual([child, grandchild]);
    expect(await admin.trpc.team.leavers.query()).toMatchObject([{ email: emailOf(leaver), apps: 2, called_apps: 2 }]);

    const other = await person();
    await admin.trpc.team.handOverLeftApps.mutate({ id: idOf(leaver), heir_id: idOf(other) });
    expect([await keptOf(), await admin.trpc.team.leavers.query()]).toEqual([[child, grandchild], []]);
    expect((await other.call("GET", "/api/notices"))[0].title).toContain("You took over");
    for (const id of [grandchild, child]) await other.call("POST", `/api/apps/${id}/restore`);
    expect((await other.run(parent)).status).toBe("completed");
  });

  test("alert the heir in their place", async () => {
    const [leaver, heir] = [await person(), await person()];
    const path = `/api/apps/${await teamApp(leaver, ONE)}/alerts`;
    await leaver.call("PUT", path, { people: [emailOf(leaver)] });
    expect((await remove(leaver, heir)).dependents).toContainEqual(expect.objectContaining({ kind: "alert" }));
    expect((await heir.call("GET", path)).people).toEqual([emailOf(heir)]);
  });

  test("that belong to the team are said to fail where the heir takes a right from them", async () => {
    const [leaver, heir, editor] = [await person(), await person(), await person()];
    const child = await editor.save(ONE);
    await editor.call("PUT", `/api/apps/${child}/access`, { editors: [emailOf(leaver)] });
    const app = await teamApp(leaver, [calls(child)], {}, { editors: [emailOf(editor)] });
    const { id } = await schedule(leaver, app, { belongs_to: "app" });
    const failing = async (to: Person) => (await preview(leaver, to)).dependents.filter(({ fate }) => fate === "fails");
    expect(await failing(heir)).toMatchObject([{ kind: "schedule", note: expect.stringContaining("calls an App") }]);
    expect(await failing(editor)).toEqual([]);
    await remove(leaver, editor);
    expect(await editor.call("GET", `${SCHEDULES}/${id}`)).toMatchObject({ belongs_to: "app", enabled: true });
  });
});

describe("their automations", () => {
  test("go on as the heir's, with their files, tables, unapproved skills, addresses and what they have seen", async () => {
    const [leaver, heir, other] = [await person(), await person(), await person()];
    const tool = { kind: "script", name: "count_up", description: "Counts.", code: "export default () => 7;" };
    const definition = { id: "counter", description: "A skill.", tools: [{ ...tool, parameters: { type: "object" } }] };
    await leaver.call("POST", "/api/skills", { definition });
    const stages = [toolStage("count", "count_up"), upsert("keep", await createLeads(leaver), [{ email: "a@b.c" }])];
    const app_id = await leaver.save(stages, { input_schema: [{ id: "notes", type: "file" }] });
    const input = { notes: await uploadFile(leaver.client, "notes.txt", "Words") };
    const own = await schedule(leaver, app_id, { input, email_to: [emailOf(leaver), "boss@example.com"] });
    const others = await schedule(other, await other.save(ONE), { email_to: [emailOf(leaver)] });
    const { url } = await leaver.call("POST", "/api/triggers", { app_id, kind: "webhook", input });
    outside.answer([{}]);
    await leaver.call("POST", `/api/apps/${app_id}/webhooks`, { url: outside.url });
    const event = (key: string) => send(url, "{}", { "idempotency-key": key });
    await event("first");
    await expect.poll(() => outside.calls, PATIENT).toHaveLength(1);

    await remove(leaver, heir);

    expect(await heir.call("GET", `${SCHEDULES}/${own.id}`)).toMatchObject({
      enabled: true,
      email_to: [emailOf(heir), "boss@example.com"],
    });
    expect((await other.call("GET", `${SCHEDULES}/${others.id}`)).email_to).toEqual([]);
    expect((await other.call("GET", "/api/notices"))[0].title).toContain("no longer emails");
    expect((await event("first")).body.outcome).toBe("repeated");
    await event("second");
    await heir.user.trpc.schedules.run.mutate({ id: own.id });
    await expect.poll(() => outside.calls, PATIENT).toHaveLength(3);
    const heirs = (await runsOf(app_id)).filter(({ runner_id }) => runner_id === idOf(heir));
    expect(heirs.map(({ status }) => status)).toEqual(["completed", "completed"]);
  });

  test("are paused where they would use the heir's connects, even in the heir's own App, and keep what arrives", async () => {
    const [leaver, heir] = [await person(["mail_read"]), await person(["mail_read"])];
    const app_id = await teamApp(heir, [LIST_MAIL]);
    await allow(leaver, app_id);
    await heir.run(app_id);
    const timed = await schedule(leaver, app_id);
    const hook = await leaver.call("POST", "/api/triggers", { app_id, kind: "webhook" });
    const plain = await leaver.user.trpc.incoming.save.mutate({ app_id });
    const config = { connect: "google", folder: "INBOX" };
    const mail = await leaver.call("POST", "/api/triggers", {
      app_id: await teamApp(leaver, ONE),
      kind: "mail",
      config,
    });
    await leaver.call("POST", `/api/apps/${app_id}/webhooks`, { url: outside.url });

    const { dependents } = await remove(leaver, heir);

    expect(dependents.filter(({ fate }) => fate === "paused").map(({ note }) => note)).toEqual(
      ["use Google as", "meanwhile is kept", "try again later", "read the mailbox of", "runs this App too"].map(
        (words) => expect.stringContaining(words),
      ),
    );
    expect(await heir.call("GET", `${SCHEDULES}/${timed.id}`)).toMatchObject({
      enabled: false,
      last_tick: { message: expect.stringContaining("use Google as") },
    });
    expect(await heir.call("GET", `/api/triggers/${mail.id}`)).toMatchObject({ enabled: false, next_look_at: null });
    expect(await heir.call("GET", `/api/apps/${app_id}/webhooks`)).toMatchObject([{ enabled: false }]);
    expect((await send(hook.url, "{}")).body).toEqual({
      outcome: "kept",
      event_id: expect.any(String),
      execution_id: null,
    });
    expect((await send(plain.url, "{}")).status).toBe(409);
    expect(await runsOf(app_id)).toHaveLength(1);
    expect((await heir.call("PUT", `/api/triggers/${hook.id}`, { enabled: true })).problem).toBeNull();
    await expect.poll(() => runsOf(app_id), PATIENT).toHaveLength(2);
  });

  test("are paused where a skill had their secrets, which neither the heir nor an approval gets", async () => {
    const [leaver, heir] = [await person(), await person()];
    const headers = [{ name: "X-Key", value: "{{secrets.key}}" }];
    const request = { kind: "http", effect: "read", method: "GET", url: outside.url, headers };
    const tool = { ...request, name: "ask_crm", description: "Asks.", parameters: { type: "object" } };
    const definition = { id: "crm", description: "A skill.", tools: [tool] };
    await leaver.call("POST", "/api/skills", { definition, secrets: { key: "the leaver's key" } });
    const app_id = await leaver.save([toolStage("ask", "ask_crm")]);
    const { id } = await schedule(leaver, app_id);
    outside.answer(() => ({}));

    await remove(leaver, heir);

    expect((await heir.run(app_id)).error?.message).toContain("deleted when its author was removed");
    expect(outside.calls).toEqual([]);
    expect(await heir.call("GET", `${SCHEDULES}/${id}`)).toMatchObject({
      enabled: false,
      last_tick: { message: expect.stringContaining("the skill crm, whose secrets") },
    });
    const { personal } = (await heir.call("GET", "/api/skills")).find((skill: { id: string }) => skill.id === "crm");
    expect(personal).toMatchObject({ secrets_lost: true, secret_names: ["key"] });
    const { revision } = personal;
    await expect(admin.trpc.skills.approve.mutate({ id: "crm", revision })).rejects.toThrow("without its secrets");
    await heir.call("POST", "/api/skills", { definition, revision, secrets: { key: "the heir's key" } });
    expect((await heir.run(app_id)).status).toBe("completed");
  });

  test("that read as their owner catch up once the heir has turned them on, and start nothing twice", async () => {
    const [leaver, heir] = [await person(), await person()];
    const inbox = new GmailStandIn("help@example.com");
    for (const who of [leaver, heir]) {
      google.mailboxes.set(emailOf(who), inbox);
      await google.authorize(who.user, ["mail_read"]);
      outside.answer([{ body: { ok: true, user: "member", team: "Team" } }]);
      await who.user.trpc.connects.pasteKey.mutate({ id: "slack", key: "xoxb-a-key" });
    }
    google.api.answer(google.gmail);
    const messages: object[] = [];
    outside.answer(() => ({ body: { ok: true, messages } }));
    function arrive(text: string): void {
      inbox.add(`From: ana@example.org\r\nMessage-ID: <${text}@example.org>\r\nSubject: ${text}\r\n\r\nHello\r\n`);
      messages.unshift({ ts: `180000000${messages.length}.000100`, text });
    }
    const channel = { tool: "slack_read_messages", arguments: { channel: "C12345678" } };
    const paths: string[] = [];
    arrive("Old");
    for (const [kind, config, title] of [
      ["mail", { connect: "google" }, "{{event.subject}}"],
      ["poll", channel, "{{event.text}}"],
    ]) {
      const trigger = { app_id: await leaver.save(ONE, FORM), kind, config, input: { title } };
      paths.push(`/api/triggers/${(await leaver.call("POST", "/api/triggers", trigger)).id}`);
    }
    async function look(who: Person): Promise<void> {
      for (const path of paths) expect((await who.call("POST", `${path}/poll`)).error).toBeNull();
    }
    const titles = async (who: Person) =>
      (await server.db.selectFrom("runs").select("input").where("runner_id", "=", idOf(who)).execute())
        .map(({ input }) => input.title)
        .sort();
    await look(leaver);
    arrive("Before");
    await look(leaver);
    await expect.poll(() => leaver.call("GET", "/api/app-executions?status=completed"), PATIENT).toHaveLength(2);

    await remove(leaver, heir);
    arrive("Meanwhile");
    for (const path of paths) {
      expect((await heir.call("GET", path)).enabled).toBe(false);
      const { app_id } = await heir.call("PUT", path, { enabled: true });
      await allow(heir, app_id);
    }
    await look(heir);

    await expect.poll(() => titles(heir), PATIENT).toEqual(["Meanwhile", "Meanwhile"]);
    expect(await titles(leaver)).toEqual(["Before", "Before"]);
  });

  test("still deliver what was on its way, though the webhook is paused for the heir", async () => {
    const [leaver, heir] = [await person(), await person()];
    const app_id = await teamApp(heir, ONE);
    await heir.run(app_id);
    const { id } = await leaver.call("POST", `/api/apps/${app_id}/webhooks`, { url: outside.url });
    const deliveries = server.db.selectFrom("webhook_deliveries").select("status").where("webhook_id", "=", id);
    outside.answer(() => ({ status: 503 }));
    await leaver.run(app_id);
    await expect.poll(() => outside.calls.length, PATIENT).toBeGreaterThan(0);
    await remove(leaver, heir);
    outside.answer(() => ({}));
    expect(await heir.call("GET", `/api/apps/${app_id}/webhooks`)).toMatchObject([{ enabled: false }]);
    await expect.poll(() => deliveries.execute(), { timeout: 50_000 }).toEqual([{ status: "delivered" }]);
  });

  test("go on with a shared connect, and so do their runs", async () => {
    const [leaver, heir] = [await person(), await person()];
    const app_id = await teamApp(leaver, [review("look"), { ...LIST_MAIL, after: ["look"] }]);
    await grant(await mailbox(), app_id);
    const { id } = await schedule(leaver, app_id);
    const run = await leaver.run(app_id);
    await remove(leaver, heir);
    expect((await heir.call("GET", `${SCHEDULES}/${id}`)).enabled).toBe(true);
    expect(await heir.answer(run, "approved")).toMatchObject({ status: "completed", started_by: { id: idOf(leaver) } });
  });

  test("of an App that the heir cannot see wait for it to be shared, and its runs go to its owner", async () => {
    const [leaver, heir, owner] = [await person(), await person(), await person()];
    const app_id = await owner.save([review("look")], { name: "Hidden", ...FORM });
    await owner.call("PUT", `/api/apps/${app_id}/access`, { editors: [emailOf(leaver)] });
    const hook = await leaver.call("POST", "/api/triggers", { app_id, kind: "webhook" });
    const waiting = await leaver.run(app_id);

    await remove(leaver, heir);

    expect((await send(hook.url, "{}")).body.outcome).toBe("kept");
    expect(JSON.stringify(await heir.call("GET", "/api/notices"))).not.toContain("Hidden");
    expect(await statusOf(heir, `/api/app-executions/${waiting.id}`)).toBe(404);
    expect((await owner.answer(waiting, "approved")).status).toBe("completed");
    await owner.call("PUT", `/api/apps/${app_id}/access`, { visibility: "team" });
    await heir.call("PUT", `/api/triggers/${hook.id}`, { enabled: true });
    await expect.poll(() => runsOf(app_id), PATIENT).toContainEqual({ runner_id: idOf(heir), status: "running" });
  });
});

describe("their unfinished runs", () => {
  test("go on as the heir's, with their children and their search, and tests are cancelled", async () => {
    const [leaver, heir] = [await person(), await person()];
    const child = await leaver.save([review("look", { reviewers: [emailOf(leaver)] })]);
    const app = await leaver.save([calls(child), wait("rest", { wait_ms: 1, after: ["child"] })], FORM);
    const run = await leaver.run(app, { input: { title: "Zeppelin" } });
    const test = await leaver.run(child, { is_test: true });
    const found = (who: Person) => who.call("GET", "/api/app-executions?q=zeppelin");
    await expect.poll(() => found(leaver), PATIENT).toHaveLength(1);

    await remove(leaver, heir);

    expect(await found(heir)).toMatchObject([{ id: run.id }]);
    await heir.answer(await heir.read(run), "approved");
    await expect.poll(() => runsOf(app), PATIENT).toEqual([{ runner_id: idOf(heir), status: "completed" }]);
    expect(await runsOf(child)).toContainEqual({ runner_id: idOf(leaver), status: "cancelled" });
    expect(await statusOf(heir, `/api/app-executions/${test.id}`)).toBe(404);
  });

  test("include a visitor's request, whose page keeps working", async () => {
    const [leaver, heir] = [await person(), await person()];
    const app = await teamApp(
      leaver,
      [review("look"), script("last", "1", { after: ["look"] })],
      {},
      { visibility: "public" },
    );
    const form = `/api/public/${(await leaver.call("GET", `/api/apps/${app}/public-link`)).token}`;
    const visit = (await server.anonymous.rest("POST", `${form}/runs`, {})).body;
    const run = await leaver.wait((await leaver.call("GET", `/api/app-executions?app_id=${app}`))[0]);
    await remove(leaver, heir);
    await heir.answer(run, "approved");
    expect((await server.anonymous.rest("GET", `${form}/runs/${visit.id}`)).body.status).toBe("completed");
  });

  test("never get the heir's connects, here or in a child, until the heir retries", async () => {
    const [leaver, heir] = [await person(["mail_read"]), await person(["mail_read"])];
    const after = { after: ["look"], on_error: "skip" };
    const direct = await teamApp(heir, [review("look"), { ...LIST_MAIL, ...after }]);
    const nested = await teamApp(heir, [review("look"), { ...calls(await teamApp(heir, [LIST_MAIL])), ...after }]);
    for (const app of [direct, nested]) await allow(leaver, app);
    const runs = [await leaver.run(direct), await leaver.run(nested)];
    await remove(leaver, heir);
    for (const run of runs) {
      google.api.answer(google.gmail);
      const failed = await heir.answer(run, "approved");
      expect(failed.error).toMatchObject({
        code: "connect_unauthorized",
        message: expect.stringContaining("passed to you"),
      });
      expect(google.api.calls).toEqual([]);
      expect((await heir.rerun(failed, { start_from_stage: failed.error?.stage_id })).status).toBe("completed");
    }
  });

  test("are taken from a worker that is sending, and the heir is asked rather than the write repeated", async () => {
    const [leaver, heir] = [await person(), await person()];
    const child = await leaver.save(ONE);
    const receiver = service.route(() => "hang");
    const app = await leaver.save([post("send", receiver.url), { ...calls(child), ...takes(), after: ["send"] }]);
    const sent = () => receiver.received;
    const run = await leaver.start(app);
    await expect.poll(sent, PATIENT).toHaveLength(1);
    await remove(leaver, heir);
    const asking = await heir.wait(run);
    expect(asking.gates).toMatchObject([{ kind: "unknown_outcome", status: "pending" }]);
    expect(statuses(await heir.answer(asking, "done"))).toEqual({ send: "completed", child: "completed" });
    expect(sent()).toHaveLength(1);
  });

  test("do not make the heir the reviewer of the heir's own run", async () => {
    const [leaver, heir, other] = [await person(), await person(), await person()];
    const app = await teamApp(leaver, [review("look", { reviewers: [emailOf(leaver)] })]);
    const [heirs, others] = [await heir.run(app), await other.run(app)];
    await remove(leaver, heir);
    await expect(heir.answer(heirs, "approved")).rejects.toThrow("answered 403");
    await heir.client.rest("POST", `/api/app-executions/${others.id}/gates/${others.gates[0]?.id}`, {
      action: "approved",
    });
    expect((await other.wait(others)).status).toBe("completed");
  });
});

test("a tick, an event, a visit and a new App that meet a removal are the heir's or are refused", async () => {
  const [leaver, heir] = [await person(), await person()];
  const app_id = await teamApp(leaver, [review("look")], {}, { visibility: "public" });
  const form = `/api/public/${(await leaver.call("GET", `/api/apps/${app_id}/public-link`)).token}`;
  const { url } = await leaver.call("POST", "/api/triggers", { app_id, kind: "webhook" });
  const { id } = await schedule(leaver, app_id, { allow_overlap: true });
  const blocked = async () =>
    (
      await sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`.execute(
        server.db,
      )
    ).rows.length;

  // The removal is held at its very end, so each of them finds the member still there, and is stored after it.
  const held = await server.db.startTransaction().execute();
  await held.selectFrom("api_tokens").select("id").where("user_id", "=", idOf(leaver)).forKeyShare().execute();
  const due = new Date(Date.now() + 3_700_000);
  const removal = removeMember({ ...server.services, actor: admin.actor }, idOf(leaver), idOf(heir));
  await expect.poll(blocked, PATIENT).toBe(1);
  const racers = Promise.all([
    send(url, "{}"),
    server.anonymous.rest("POST", `${form}/runs`, {}),
    leaver.client.rest("POST", "/api/apps", { name: "Late", stages: ONE }),
    tickSchedules({ ...server.services, now: () => due }),
  ]);
  await expect.poll(blocked, PATIENT).toBe(5);
  await held.commit().execute();
  await removal;
  const [event, visit, save] = await racers;
  await tickSchedules({ ...server.services, now: () => due });

  expect([event.body.outcome, visit.status, save.status]).toEqual(["started", 201, 404]);
  expect((await runsOf(app_id)).map(({ runner_id }) => runner_id)).toEqual(Array(3).fill(idOf(heir)));
  expect((await heir.user.trpc.schedules.history.query({ id })).items).toHaveLength(1);
});
