import { sql } from "kysely";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { agent, script } from "../../kernel/testing/stages.ts";
import { LIST_MAIL, SEND_MAIL, startConnectRig, toolStage } from "./testing/connect-rig.ts";

const { server, admin, model, google, outside, elsewhere, person } = await startConnectRig();

/** Every row of every table, as text. */
async function wholeDatabase(): Promise<string> {
  const { rows } = await sql<{
    name: string;
  }>`select tablename as name from pg_tables where schemaname = 'public'`.execute(server.db);
  const tables = await Promise.all(rows.map(({ name }) => sql`select * from ${sql.id(name)}`.execute(server.db)));
  return JSON.stringify(tables, (_key, value) =>
    value?.type === "Buffer" ? Buffer.from(value.data).toString() : value,
  );
}

async function expiredPerson(permissions = ["mail_read"]) {
  google.nextTokenReplies.push({ body: { expires_in: 1 } });
  const runner = await person(permissions);
  google.refreshes.length = 0;
  return runner;
}

describe("an expired token", () => {
  test("shared by five runs on two workers is refreshed exactly once", async () => {
    const second = await startTestServer(server.env);
    onTestFinished(second.close);
    const runner = await expiredPerson();
    const app = await runner.save([LIST_MAIL]);
    const { id: userId } = runner.user.actor;
    const call = { arguments: {}, key: "", signal: new AbortController().signal, ports: () => ({}) };
    // Which worker takes a run is chance, so each is also made to call, and both wait at the lock before it opens.
    const { runs, calls } = await server.db.transaction().execute(async (trx) => {
      await trx.selectFrom("person_secrets").select("key").where("user_id", "=", userId).forUpdate().execute();
      const calls = [server, second].map(async ({ services }) => {
        const tool = (await services.skills.list(userId))
          .flatMap(({ tools }) => tools)
          .find(({ name }) => name === LIST_MAIL.tool);
        return tool?.call({ ...call, principal: { userId, runId: null, appId: null, privateHosts: false } });
      });
      const runs = await Promise.all([1, 2, 3, 4, 5].map(() => runner.start(app)));
      const waiting = sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' and query like '%person_secrets%'`;
      await expect.poll(async () => (await waiting.execute(server.db)).rows.length, { timeout: 10_000 }).toBe(2);
      return { runs, calls };
    });
    for (const outcome of await Promise.all(calls)) expect(outcome?.status).toBe("ok");
    for (const run of runs) expect((await runner.wait(run)).status).toBe("completed");
    expect(google.refreshes).toHaveLength(1);
  });

  test.each([
    ["a 503", { status: 503 }, "failed"],
    ["no refresh token", { body: { refresh_token: undefined, expires_in: 1 } }, "completed"],
    ["no access token", { body: { access_token: undefined } }, "failed"],
    ["no expiry and no scope", { body: { expires_in: undefined, scope: undefined } }, "completed"],
  ])("is not spoiled by a reply with %s", async (_, reply, status) => {
    const runner = await expiredPerson(["mail_send"]);
    const app = await runner.save([SEND_MAIL]);
    google.nextTokenReplies.push(reply);
    expect((await runner.run(app)).status).toBe(status);
    expect((await runner.run(app)).status).toBe("completed");
  });

  test("is renewed when the provider refuses it early", async () => {
    const runner = await person(["mail_send"]);
    google.api.answer([{ status: 401 }, { body: { id: "sent", threadId: "thread" } }]);
    expect((await runner.saveAndRun([SEND_MAIL])).status).toBe("completed");
    expect(new Set(google.api.calls.map(({ headers }) => headers.authorization)).size).toBe(2);
  });

  test("that cannot be renewed fails the stage, and the retry sends its write without a question", async () => {
    const runner = await expiredPerson(["mail_send"]);
    google.nextTokenReplies.push({ status: 400, body: { error: "invalid_grant" } });
    const failed = await runner.saveAndRun([SEND_MAIL]);
    expect(failed.error).toMatchObject({ code: "connect_unauthorized", stage_id: "send" });
    expect((await runner.call("GET", `/api/apps/${failed.app_id}/connects`)).needs).toMatchObject([
      { status: "lapsed" },
    ]);
    await google.authorize(runner.user, ["mail_send"]);
    expect((await runner.rerun(failed, { start_from_stage: "send" })).status).toBe("completed");
    expect(google.api.calls).toHaveLength(1);
  });
});

describe("a service of the admin's", () => {
  const KEY = "key/with+odd=characters-0123456789";
  const service = { name: "CRM", hosts: [outside.url], auth: "key", header: "X-Api-Key", prefix: "" } as const;
  const forHtml = (text: string) => text.replaceAll("/", "&#x2F;").replaceAll("+", "&plus;").replaceAll("=", "&#61;");
  const request = (url: string, keys = {}) => toolStage("get", "http_request", { url }, { connects: ["crm"], ...keys });

  async function keyHolder() {
    await admin.trpc.connects.saveSetup.mutate({ id: "crm", service: { ...service, hosts: [outside.url] } });
    const runner = await person(["mail_read"]);
    await runner.call("PUT", "/api/connects/crm", { key: KEY });
    return runner;
  }

  test("gets the key at its own hosts, and nowhere else", async () => {
    const runner = await keyHolder();
    outside.answer([{ status: 302, headers: { location: elsewhere.url } }]);
    elsewhere.answer([{}]);
    await runner.saveAndRun([request(outside.url)]);
    await runner.saveAndRun([request(elsewhere.url)]);
    await runner.saveAndRun([request(outside.url, { connects: undefined })]);
    const fenced = await runner.saveAndRun([request(elsewhere.url, { skills: [] })]);
    expect(outside.calls.map(({ headers }) => headers["x-api-key"])).toEqual([KEY, undefined]);
    expect(elsewhere.calls.map(({ headers }) => headers["x-api-key"])).toEqual([undefined, undefined, undefined]);
    expect(fenced.error?.message).toContain("CRM is reached only at");
  });

  test("loses everyone's key when its hosts change", async () => {
    const runner = await keyHolder();
    await admin.trpc.connects.saveSetup.mutate({ id: "crm", service: { ...service, hosts: [elsewhere.url] } });
    expect((await runner.saveAndRun([request(elsewhere.url)])).error?.code).toBe("connect_unauthorized");
  });

  test("a token that a service echoes is in no trace, log, event, reply, prompt or sandbox", async () => {
    const runner = await keyHolder();
    const log = vi.spyOn(process.stderr, "write");
    onTestFinished(() => log.mockRestore());
    const echo = (token = "") =>
      `${"x".repeat(270)} ${token} ${encodeURIComponent(token)} ${btoa(`a${token}`)} ${forHtml(token)}`;
    outside.answer(({ headers }) => ({
      status: 400,
      headers: { "x-echo": KEY, "x-escaped": forHtml(KEY) },
      body: echo(String(headers["x-api-key"])),
    }));
    google.api.answer(({ headers }) => ({ status: 400, body: { error: { message: echo(headers.authorization) } } }));
    model.script([
      {
        calls: [
          { name: "gmail_list_messages", arguments: {} },
          { name: "http_request", arguments: { url: outside.url } },
        ],
      },
      "Done.",
    ]);
    const keys = { connects: ["google", "crm"], tools: ["gmail_list_messages", "http_request"], artifact_inputs: [] };
    const run = await runner.saveAndRun([
      agent("think", keys),
      script("code", `ctx.call("http_request", { url: "${outside.url}" }).catch((error) => error.message)`, keys),
      request(outside.url, { on_error: "skip" }),
    ]);
    expect(statuses(run)).toEqual({ think: "completed", code: "completed", get: "failed" });
    expect(model.requests[1]?.toolResults).toEqual([
      expect.stringContaining("[redacted]"),
      expect.stringContaining("[redacted]"),
    ]);
    const replies = [
      run,
      await runner.events(run),
      await runner.output(run, "code"),
      await runner.call("GET", "/api/connects"),
    ];
    const seen = JSON.stringify([replies, model.requests, log.mock.calls]) + (await wholeDatabase());
    const secrets = [
      KEY.slice(0, 12),
      KEY.slice(-12),
      encodeURIComponent(KEY),
      btoa(`a${KEY}`).slice(4, -4),
      google.setup.client_secret,
      ...google.issued,
    ];
    expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
  });

  test("a key that a page echoes escaped is not in the result, whether that is text or bytes", async () => {
    const runner = await keyHolder();
    const page = (key: string) => `<p>Grüße, ${key}</p>`;
    const body = Buffer.from(page(forHtml(KEY)), "latin1");
    outside.answer([
      { headers: { "content-type": "text/html; charset=iso-8859-1" }, body },
      { headers: { "content-type": "application/octet-stream" }, body },
    ]);
    const result = async () => runner.output(await runner.saveAndRun([request(outside.url)]), "get");
    expect([await result(), await result()]).toMatchObject([
      { body: page("[redacted]") },
      { body: Buffer.from(page("[redacted]"), "latin1").toString("base64"), encoding: "base64" },
    ]);
  });
});

test("a token in an HTML mail is not in the Markdown that is made of it", async () => {
  const runner = await person(["mail_read"]);
  google.api.answer(({ headers }) => {
    const token = String(headers.authorization).replace("Bearer ", "");
    const html = `<p>Token: ${token.slice(0, 5)}<b>${token.slice(5).replace(/[\W_e]/g, (each) => `&#${each.charCodeAt(0)};`)}</b></p>`;
    const raw = Buffer.from(`Content-Type: text/html\r\n\r\n${html}`).toString("base64url");
    return { body: { id: "m1", threadId: "t1", internalDate: "0", raw } };
  });
  const run = await runner.saveAndRun([toolStage("read", "gmail_read_message", { id: "m1" })]);
  expect((await runner.output(run, "read")).body).toMatch(/^Token: \\?\[redacted\\?]$/);
});

test("no secret, consent or run goes with an App that is exported or forked", async () => {
  const [owner, colleague] = [await person(["mail_read"]), await person()];
  const id = await owner.save([LIST_MAIL], { resources: { connects: ["google"] } });
  await owner.call("PUT", `/api/apps/${id}/access`, { visibility: "team" });
  await owner.run(id);
  const exported = await colleague.call("GET", `/api/apps/${id}/versions/1`);
  const fork = await colleague.call("POST", `/api/apps/${id}/fork`);
  expect([exported.resources, fork.resources]).toEqual([{ connects: ["google"] }, { connects: ["google"] }]);
  expect(google.issued.filter((token) => JSON.stringify([exported, fork]).includes(token))).toEqual([]);
  expect(await colleague.call("GET", `/api/app-executions?app_id=${fork.id}`)).toEqual([]);
  expect((await colleague.run(fork.id)).error?.message).toContain("needs your Google account");
  await google.authorize(colleague.user);
  expect((await colleague.run(fork.id)).error?.message).toContain("have not yet allowed");
});
