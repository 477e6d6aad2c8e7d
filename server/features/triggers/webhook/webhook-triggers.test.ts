import { createRequire } from "node:module";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "../../../entry/http/testing/test-server.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { failing, review, script, takes } from "../../../kernel/testing/stages.ts";
import { SECRET, SIGNED_BY, send } from "../testing/senders.ts";

const { server, user, runner } = await startRig();
const { triggers } = user.trpc;

const IDLE = [script("idle", "1", { run_if: "false" })];
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const EXAMPLES: { name: string; examples: Record<string, unknown>[] }[] = createRequire(import.meta.url)(
  "@octokit/webhooks-examples",
);

async function hook(fields: Record<string, unknown>[], request = {}, stages: Record<string, unknown>[] = IDLE) {
  const app_id = await runner.save(stages, { input_schema: fields });
  return runner.call("POST", "/api/triggers", { app_id, kind: "webhook", ...request });
}
const echo = (request = {}) => hook([{ id: "event", type: "json" }], { input: { event: "{{event}}" }, ...request });
const inputOf = async ({ body }) => (await runner.read({ id: body.execution_id })).input;
const logOf = async ({ id }) => (await triggers.events.query({ id, limit: 1000 })).items.toReversed();
const outcomesOf = async (trigger) => (await logOf(trigger)).map(({ outcome }) => outcome);
const runsOf = ({ app_id }) => server.db.selectFrom("runs").select("id").where("app_id", "=", app_id).execute();

test("every kind of payload that GitHub sends arrives whole, and its ping starts nothing", async () => {
  const trigger = await hook([{ id: "payload", type: "json" }], {
    config: { verify: { scheme: "github", secret: SECRET } },
    input: { payload: "{{event.body}}" },
  });
  for (const { name, examples } of EXAMPLES.filter((each) => each.examples.length > 0)) {
    const body = JSON.stringify(examples[0], null, 1);
    const sent = await send(trigger.url, body, { ...SIGNED_BY.github(body), "x-github-event": name });
    expect([name, sent.status, sent.body.outcome]).toEqual([name, 200, name === "ping" ? "filtered" : "started"]);
    if (name !== "ping") expect((await inputOf(sent)).payload).toEqual(examples[0]);
  }
  expect(JSON.stringify(trigger)).not.toContain(SECRET);
});

test("of GitHub's events about issues, the filter lets the opened ones through, as JSON or as a form", async () => {
  const trigger = await hook([{ id: "title", type: "text" }], {
    config: { verify: { scheme: "github", secret: SECRET } },
    when: 'event.body.action == "opened"',
    input: { title: "#{{event.body.issue.number}} {{event.body.issue.title}}" },
  });
  const payloads = EXAMPLES.find(({ name }) => name === "issues")?.examples ?? [];
  for (const [index, payload] of payloads.entries()) {
    const json = JSON.stringify(payload);
    const body = index % 2 ? json : `payload=${encodeURIComponent(json)}`;
    const sent = await send(trigger.url, body, { ...SIGNED_BY.github(body), ...(index % 2 ? {} : FORM) });
    const { number, title } = Object(payload.issue);
    if (payload.action === "opened") expect(await inputOf(sent)).toEqual({ title: `#${number} ${title}` });
  }
  expect(await outcomesOf(trigger)).toEqual(
    payloads.map(({ action }) => (action === "opened" ? "started" : "filtered")),
  );
  expect((await logOf(trigger)).map(({ reason }) => reason)).toContain(
    'It does not pass the filter. In this event, event.body.action is "edited".',
  );
});

test("GitHub's own example of a signature holds", async () => {
  const trigger = await echo({ config: { verify: { scheme: "github", secret: "It's a Secret to Everybody" } } });
  const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  const sent = await send(trigger.url, "Hello, World!", {
    "x-hub-signature-256": signature,
    "content-type": "text/plain",
  });
  expect((await inputOf(sent)).event).toMatchObject({ body: "Hello, World!" });
});

test.each(["github", "stripe", "slack", "standard"] as const)(
  "%s: a wrong, missing or stale signature is 401, and a retry is a repeat",
  async (scheme) => {
    const trigger = await echo({ config: { verify: { scheme, secret: SECRET } } });
    const sign = SIGNED_BY[scheme];
    const body = '{ "id": "evt_1",\r\n "event_id": "Ev1", "note": "caf\\u00e9 ☕" }';
    const times = scheme === "github" ? [] : [-6, 6].map((minutes) => new Date(Date.now() + minutes * 60_000));
    const bad = [
      {},
      sign(`${body} `),
      sign(body, { secret: "whsec_b3RoZXJzZWNyZXQ=" }),
      ...times.map((at) => sign(body, { at })),
    ];
    for (const headers of bad) expect((await send(trigger.url, body, headers)).status).toBe(401);
    expect(await triggers.get.query({ id: trigger.id })).toMatchObject({
      last_event: { outcome: "refused", has_event: false },
    });

    for (const at of [new Date(Date.now() - 60_000), new Date()])
      expect((await send(trigger.url, body, sign(body, { id: "one", at }))).status).toBe(200);
    const other = body.replaceAll("1", "2");
    await send(trigger.url, other, sign(other));
    expect(await outcomesOf(trigger)).toEqual([...bad.map(() => "refused"), "started", "repeated", "started"]);
    expect(await runsOf(trigger)).toHaveLength(2);
  },
);

test("a signature is of the bytes, even where they are no text", async () => {
  const trigger = await hook([{ id: "doc", type: "file", format: "file" }], {
    config: { verify: { scheme: "github", secret: SECRET } },
    input: { doc: "{{event.files}}" },
  });
  const bytes = Buffer.from([0x89, 0, 0xff, 0xfe, 13]);
  const sent = await send(trigger.url, bytes, {
    ...SIGNED_BY.github(bytes),
    "content-type": "application/octet-stream",
  });
  expect((await runner.read({ id: sent.body.execution_id })).files).toMatchObject([{ size: 5 }]);
});

test("Slack's challenge is answered while paused, only when signed, and a command gets an empty 200", async () => {
  const trigger = await echo({ enabled: false, config: { verify: { scheme: "slack" } } });
  const body = JSON.stringify({ type: "url_verification", challenge: "<b>3eZ" });
  expect((await send(trigger.url, body, SIGNED_BY.slack(body, { secret: "" }))).status).toBe(401);
  await expect(triggers.update.mutate({ id: trigger.id, enabled: true })).rejects.toThrow("Enter the secret");
  await triggers.update.mutate({ id: trigger.id, config: { verify: { scheme: "slack", secret: SECRET } } });
  expect((await send(trigger.url, body, SIGNED_BY.slack(body))).body).toEqual({ challenge: "<b>3eZ" });

  await triggers.update.mutate({ id: trigger.id, enabled: true, config: { methods: ["POST"] } });
  const command = "command=%2Fask&text=why+not&trigger_id=13.7";
  expect((await send(trigger.url, command, FORM)).status).toBe(401);
  expect(await send(trigger.url, command, { ...SIGNED_BY.slack(command), ...FORM })).toMatchObject({
    status: 200,
    text: "",
  });
  expect(await runsOf(trigger)).toHaveLength(1);
});

test("any method and any body becomes an event, without the caller's credentials", async () => {
  const trigger = await echo({ config: { lists: ["line"] } });
  const eventOf = async (...request) => (await inputOf(await send(`${trigger.url}?a=1&a=2&wait=x`, ...request))).event;
  const first = await eventOf(undefined, { cookie: "session=1", authorization: "Basic eDp5", "X-Thing": "y" }, "GET");
  expect(first).toMatchObject({ method: "GET", query: { a: ["1", "2"] }, headers: { "x-thing": "y" }, format: "none" });
  expect(JSON.stringify(first)).not.toMatch(/session|Basic/);
  expect(await eventOf("[1,{}]", {}, "PATCH")).toMatchObject({ method: "PATCH", body: [1, {}] });
  expect(await eventOf('{"a":1}', { "content-type": "text/plain" }, "DELETE")).toMatchObject({ body: { a: 1 } });
  expect(await eventOf("{ is text", { "content-type": "text/plain" }, "PUT")).toMatchObject({ body: "{ is text" });
  expect(await eventOf("a=1&b=x&b=y", FORM)).toMatchObject({ format: "form", body: { a: "1", b: ["x", "y"] } });
  expect(await eventOf('<order n="7"><line>a &amp; b</line></order>', { "content-type": "text/xml" })).toMatchObject({
    body: { order: { line: ["a & b"] } },
  });
  for (const type of ["application/json", "text/xml"])
    expect((await send(trigger.url, "<{", { "content-type": type })).status).toBe(400);
  expect((await send(trigger.url, undefined, {}, "HEAD")).status).toBe(200);
  expect(await runsOf(trigger)).toHaveLength(6);
});

test("values are fitted to their fields, long numbers keep their digits, and text stays text", async () => {
  const fields = [
    ...["id", "note"].map((id) => ({ id, type: "text" })),
    { id: "qty", type: "number" },
    { id: "rush", type: "boolean" },
    { id: "day", type: "date" },
    { id: "tags", type: "multiselect", options: ["a", "2"] },
    { id: "size", type: "number", default: 3 },
  ];
  const input = Object.fromEntries(fields.map(({ id }) => [id, `{{event.body.${id}}}`]));
  const note = "{{event.headers}} '); drop table runs; --";
  const body = `{"id":12345678901234567890,"note":"${note}","qty":"2.5","rush":"yes","day":"2027-03-15T23:30:00-08:00","tags":2,"size":null}`;
  for (const request of [{ input }, {}]) {
    expect(await inputOf(await send((await hook(fields, request)).url, body))).toEqual({
      ...{ id: "12345678901234567890", note, qty: 2.5, rush: true, day: "2027-03-15", tags: ["2"], size: 3 },
    });
  }
});

test("a form's files reach file fields, and no body can name another of the owner's uploads", async () => {
  const trigger = await hook([{ id: "rows", type: "file", format: "csv", required: true }], {}, [
    script("count", "ctx.artifacts.rows.length", takes({ rows: "input.rows" })),
  ]);
  const form = new FormData();
  form.set("rows", new File(["n\n1\n2\n"], "rows.csv"));
  const run = await runner.wait({ id: (await send(trigger.url, form)).body.execution_id });
  expect(await runner.output(run, "count")).toBe(2);
  for (const rows of [run.input.rows, { id: run.input.rows, name: "rows.csv" }])
    expect((await send(trigger.url, JSON.stringify({ rows }))).body.outcome).toBe("kept");
});

test("one event, sent forty times at once to two servers, starts one run", async () => {
  const second = await startTestServer(server.env);
  onTestFinished(() => second.close());
  const trigger = await echo({ config: { key: "{{event.body.shop}}-{{event.body.order}}" } });
  const urls = [trigger.url, trigger.url.replace(server.url, second.url)];
  const sent = await Promise.all(
    Array.from({ length: 120 }, (_, n) => send(urls[n % 2], JSON.stringify({ shop: "a", order: n % 3, try: n }))),
  );
  expect(new Set(sent.map(({ body }, n) => `${n % 3} ${body.execution_id}`)).size).toBe(3);
  expect(await runsOf(trigger)).toHaveLength(3);
  expect((await outcomesOf(trigger)).filter((outcome) => outcome === "repeated")).toHaveLength(117);
});

test("events that lack their key are not taken for one another", async () => {
  const trigger = await echo({ config: { key: "{{event.body.shop}}-{{event.body.order}}" } });
  for (const note of ["x", "y", "x"]) await send(trigger.url, JSON.stringify({ shop: "a", note }));
  expect(await outcomesOf(trigger)).toEqual(["started", "started", "repeated"]);
});

test("it replies with an artifact while later stages go on, again to a repeat, and after a rename", async () => {
  const stages = [script("answer", "({ sum: ctx.input.n + 1 })"), review("later", takes({ sum: "answer.out" }))];
  const config = { reply: { from: "answer.out", status: 201 } };
  const trigger = await hook([{ id: "n", type: "number" }], { config }, stages);
  for (const _ of [1, 2])
    expect(await send(trigger.url, '{"n":1}', { "idempotency-key": "k" })).toMatchObject({
      status: 201,
      body: { sum: 2 },
    });
  expect((await send(trigger.url, '{"n":2}', { "idempotency-key": "k" })).status).toBe(409);
  expect(await runsOf(trigger)).toHaveLength(1);

  const app = await runner.call("GET", `/api/apps/${trigger.app_id}`);
  await runner.update(app.id, [{ ...app.stages[0], id: "renamed" }], { input_schema: app.input_schema });
  expect((await send(trigger.url, '{"n":5}')).body).toEqual({ sum: 6 });
  expect((await triggers.get.query({ id: trigger.id })).config).toMatchObject({ reply: { from: "renamed.out" } });
});

test("a reply that is not ready is 202 with an address that gives it later", async () => {
  const trigger = await hook([], { config: { reply: { from: "answer.out" } } }, [
    review("check"),
    script("answer", "'done'", { after: ["check"] }),
  ]);
  const { status, body, headers } = await send(trigger.url, "{}");
  expect([status, headers.get("location")]).toEqual([202, body.reply_url]);
  expect(body.url).toContain(`/runs/${body.execution_id}`);
  expect((await send(body.reply_url, undefined, {}, "GET")).status).toBe(202);
  await runner.answer(await runner.wait({ id: body.execution_id }), "approved");
  expect(await send(body.reply_url, undefined, {}, "GET")).toMatchObject({ status: 200, body: "done" });
  const other = await runner.run(trigger.app_id);
  expect((await send(body.reply_url.replace(body.execution_id, other.id), undefined, {}, "GET")).status).toBe(404);
});

test("a run that fails or skips its reply says so, and tells nothing of why", async () => {
  const config = { reply: { from: "idle.out" } };
  expect((await send((await hook([], { config })).url, "{}")).status).toBe(204);
  const failed = await send((await hook([], { config }, [failing("idle")])).url, "{}");
  expect([failed.status, failed.body.message]).toEqual([500, "The run failed before it had a reply."]);
});

test("a body or a rate past its limit is refused, and wrong signatures do not use up the rate", async () => {
  const limited = await startTestServer({ ...server.env, STAGECRAFT_WEBHOOK_RATE_LIMIT: "2" }, { worker: false });
  onTestFinished(() => limited.close());
  const trigger = await echo({ config: { verify: { scheme: "github", secret: SECRET } } });
  const url = trigger.url.replace(server.url, limited.url);
  expect((await send(url, " ".repeat(26 * 1024 * 1024))).status).toBe(413);
  const answers = [];
  for (const headers of [{}, {}, ...[1, 2, 3, 4].map(() => SIGNED_BY.github("{}"))])
    answers.push(await send(url, "{}", headers));
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 200, 200, 429, 429]);
  expect(Number(answers[5]?.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await logOf(trigger)).at(-1)?.reason).toContain("2 events a minute");
});

test.each([
  [{ input: { evnt: "x" } }, "input.evnt", "Did you mean"],
  [{ input: { event: "{{body.x}}" } }, "input.event", "Every name begins with `event`"],
  [{ when: "event.a ==" }, "when", ""],
  [{ config: { reply: { from: "idle.ot" } } }, "config.reply.from", "Did you mean"],
  [{ config: { verify: { scheme: "github" } } }, "config.verify.secret", "Enter the secret"],
  [{ config: { verify: { scheme: "standard", secret: "whsec_!" } } }, "config.verify.secret", "Base64"],
  [{ config: { verfy: {} } }, "config", "verfy"],
])("%j is refused at %s", async (request, path, words) => {
  const app_id = await runner.save(IDLE, { input_schema: [{ id: "event", type: "json" }] });
  const { status, body } = await user.rest("POST", "/api/triggers", { app_id, kind: "webhook", ...request });
  expect([status, body.issues]).toEqual([422, [{ path, message: expect.stringContaining(words) }]]);
});

test("a reply to Slack is a plain message in which text cannot call a channel, unless it is a message's JSON", async () => {
  const config = { verify: { scheme: "slack", secret: SECRET }, reply: { from: "answer.out", wait_seconds: 50 } };
  const stages = [script("answer", "ctx.input.text === 'json' ? { text: 'Hi' } : ctx.input.text")];
  const trigger = await hook([{ id: "text", type: "text" }], { config }, stages);
  const ask = (text: string) => {
    const body = new URLSearchParams({ command: "/say", text, trigger_id: text }).toString();
    return send(trigger.url, body, { ...SIGNED_BY.slack(body), ...FORM });
  };
  expect([(await ask("<!channel>")).text, (await ask("json")).body]).toEqual(["&lt;!channel&gt;", { text: "Hi" }]);
  expect((await logOf(trigger)).map(({ title }) => title)).toEqual(["/say: <!channel>", "/say: json"]);
});
