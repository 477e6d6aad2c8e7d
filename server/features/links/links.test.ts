import { describe, expect, test } from "vitest";
import { budgetCauseOf } from "../../../shared/run/run-error.ts";
import { type ApiClient, createApiClient } from "../../entry/http/testing/api-client.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, failing, post, review, script, takes } from "../../kernel/testing/stages.ts";
import { pruneExpired } from "../retention/index.ts";
import { watchLinkLimits } from "./limit-alerts.ts";
import { visitorKey } from "./open-link.ts";

const { runner: owner, user, server, model, service } = await startRig();
const visitor = server.anonymous;
const member = await server.addUser();
await user.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 5000 });

const starts = (app_id: string) => ({ id: "child", stage_type: "app", app_id, ...takes() });
const share = (app: string, keys: object) => owner.call("PUT", `/api/apps/${app}/access`, keys);
const statusOf = async (client: ApiClient, path: string) => (await client.rest("GET", path)).status;
const TWO_STAGES = [script("inner", "'SECRET'"), script("last", "'the answer'", takes({ given: "inner.out" }))];

async function publish(stages: Record<string, unknown>[], keys = {}) {
  const app = await owner.save(stages, keys);
  await share(app, { visibility: "public" });
  const settings = `/api/apps/${app}/public-link`;
  const form = `/api/public/${(await owner.call("GET", settings)).token}`;
  const start = (input = {}) => visitor.rest("POST", `${form}/runs`, { input });
  /** The visitor's path to a new run, and that run as its owner sees it once it has ended or waits. */
  async function visit(input = {}) {
    const started = await start(input);
    expect(started).toMatchObject({ status: 201 });
    const [latest] = await owner.call("GET", `/api/app-executions?app_id=${app}`);
    return { path: `${form}/runs/${started.body.id}`, run: await owner.wait(latest) };
  }
  return { app, settings, form, start, visit };
}

describe("a public link", () => {
  test("takes a JSON answer that fits its schema, and no other", async () => {
    const input_schema = [{ id: "sizes", type: "json", schema: { type: "array" } }];
    const { start, visit } = await publish(TWO_STAGES, { input_schema });
    expect(await start({ sizes: {} })).toMatchObject({ status: 422, body: { issues: [{ path: "input.sizes" }] } });
    expect((await visit({ sizes: [] })).run.input).toEqual({ sizes: [] });
  });

  test("gives the form, progress and final artifacts, and nothing else", async () => {
    const { app, form, visit } = await publish(TWO_STAGES);
    const { path, run } = await visit();
    expect(run).toMatchObject({ trigger: "public_link", runner: { id: user.actor.id } });
    const replies = [(await visitor.rest("GET", form)).body, (await visitor.rest("GET", path)).body];
    expect(JSON.stringify(replies)).not.toMatch(/SECRET|app_|run_|@/);
    const [inner, last] = run.artifacts.map(({ id }) => id);
    expect(replies[1]).toMatchObject({ status: "completed", results: [{ artifact: { id: last } }] });
    expect((await visitor.rest("GET", `${path}/artifacts/${last}`)).body).toBe("the answer");
    for (const closed of [`${path}/artifacts/${inner}`, `${form}/runs/${run.id}`, `/api/apps/${app}`]) {
      expect(await statusOf(member, closed)).toBe(404);
    }
    expect((await member.rest("POST", `/api/apps/${app}/fork`)).status).toBe(404);
  });

  test("keeps a failure's reason, and what the run had made, from the visitor", async () => {
    const { path } = await (
      await publish([script("first", "1"), failing("last", { ...takes(), after: ["first"] })])
    ).visit();
    const { body } = await visitor.rest("GET", path);
    expect(body).toMatchObject({ status: "failed", results: [] });
    expect(JSON.stringify(body)).not.toContain("broken");
  });

  test("sends a review to the owner", async () => {
    const { path, run } = await (await publish([script("draft", "1"), review("check")])).visit();
    expect((await visitor.rest("GET", path)).body).toMatchObject({ waiting: true, results: [] });
    await owner.answer(run, "approved");
    expect((await visitor.rest("GET", path)).body.results).toMatchObject([{ artifact: { stage_id: "check" } }]);
  });

  test("reaches no allowed private host, even from a child run or a re-run", async () => {
    const { url, received } = service.route();
    const child = await owner.save([post("send", url)]);
    const { app, visit } = await publish([{ id: "child", stage_type: "app", app_id: child }]);
    const { run } = await visit();
    expect(run.error?.message).toContain("private or local address");
    expect([(await owner.rerun(run)).status, received.length]).toEqual(["failed", 0]);
    expect([(await owner.run(app)).status, received.length]).toEqual(["completed", 1]);
  });

  test("takes the visitor's uploads for a day, and never the owner's", async () => {
    const count = script("count", "1", takes({ rows: "input.rows" }));
    const { form, start, visit } = await publish([count], {
      input_schema: [{ id: "rows", type: "file", format: "csv" }],
    });
    const body = new FormData();
    body.append("file", new File(["n\n1\n2\n"], "rows.csv"));
    const own = (await user.rest("POST", "/api/files", body)).body.id;
    const sent = (await visitor.rest("POST", `${form}/files`, body)).body.id;
    const preview = (id: string, type = {}) => visitor.rest("POST", `${form}/files/${id}/preview`, type);

    expect((await preview(sent)).body.found.row_count).toBe(2);
    expect((await preview(sent, { format: "json", schema: {} })).status).toBe(422);
    expect((await preview(own)).status).toBe(404);
    expect((await start({ rows: own })).body.issues).toMatchObject([{ path: "input.rows" }]);
    const corrected = (await visitor.rest("POST", `${form}/files/${sent}/correct`, { reading: {} })).body;
    expect(Object.keys(corrected)).toEqual(["id", "name", "size"]);
    expect((await visit({ rows: corrected.id })).run.status).toBe("completed");

    const yesterday = new Date(Date.now() - 25 * 3600_000);
    await server.db.updateTable("uploads").set({ created_at: yesterday }).execute();
    await pruneExpired(server.services, new AbortController().signal);
    expect(await server.db.selectFrom("uploads").select("id").execute()).toEqual([{ id: own }]);
  });

  test.each(["runs_per_minute", "runs_per_day", "runs_per_visitor"])(
    "holds to %s in a burst, until the count starts again",
    async (limit) => {
      const { settings, start } = await publish([review("wait")], { input_schema: [{ id: "n", type: "number" }] });
      await owner.call("PUT", settings, { [limit]: 2 });
      expect((await start({ n: "many" })).status).toBe(422);
      const burst = await Promise.all([1, 2, 3, 4, 5].map((n) => start({ n })));
      expect(burst.map(({ status }) => status).toSorted()).toEqual([201, 201, 429, 429, 429]);
      expect((await owner.call("GET", settings)).today.runs).toBe(2);
      await server.db
        .updateTable("link_meters")
        .set({ resets_at: new Date(0) })
        .execute();
      expect((await start()).status).toBe(201);
    },
  );

  test("stays open to others when one visitor has had their share", async () => {
    const { settings, form } = await publish([review("wait")]);
    await owner.call("PUT", settings, { runs_per_visitor: 1 });
    const behindProxy = (address: string) => createApiClient(server.url, { "x-forwarded-for": address });
    const visits = [
      ["11.0.0.1", 201],
      ["::ffff:11.0.0.1", 429],
      ["11.9.9.9, 11.0.0.1", 429],
      ["11.9.9.8, 10.0.0.2", 201],
      ["11.9.9.7, 10.0.0.2", 429],
      ["11.0.0.2", 201],
      ["2a00:1:1:1::1", 201],
      ["2a00:1:1:1::2", 429],
    ] as const;
    for (const [address, status] of visits) {
      expect([address, (await behindProxy(address).rest("POST", `${form}/runs`, {})).status]).toEqual([
        address,
        status,
      ]);
    }
    expect((await behindProxy("11.0.0.1").rest("GET", form)).body.closed).toContain("as much as one visitor may");
    expect((await visitor.rest("GET", form)).body.closed).toBeNull();
  });

  test("stops calling the model at the day's cost, which does not bind the owner", async () => {
    model.script([{ text: "A note.", usage: { input: 150, output: 50 } }]);
    const { app, settings, form, start, visit } = await publish([
      agent("first"),
      agent("second", takes({ draft: "first.note" })),
    ]);
    await owner.call("PUT", settings, { cost_per_day_usd: 0.25, visitor_cost_percent: 100 });
    expect((await visit()).run.error).toMatchObject({ code: "budget_exceeded", stage_id: "second" });
    expect((await start()).status).toBe(429);
    expect((await visitor.rest("GET", form)).body.closed).toContain("limit for today");
    expect((await owner.run(app)).status).toBe("completed");
    expect((await owner.call("GET", settings)).today).toEqual({ runs: 1, cost_usd: 0.25 });

    const alerts = async () => {
      await watchLinkLimits(server.db);
      return (await user.trpc.notices.list.query()).filter(
        ({ app_id, title }) => app_id === app && /daily/.test(title),
      );
    };
    await expect.poll(alerts).toMatchObject([{ title: expect.stringContaining("limit of cost") }]);
    expect(await alerts()).toMatchObject([{ times: 1 }]);
    await owner.call("PUT", settings, { cost_per_day_usd: 5 });
    await expect.poll(alerts).toEqual([]);
  });

  test("refuses a model with no price, which its settings name beforehand, even in a child App", async () => {
    model.script(["A note."]);
    const child = await owner.save([agent("write", { model: "unpriced" })]);
    const { settings, visit } = await publish([agent("priced", { after: ["child"] }), starts(child)]);
    expect((await owner.call("GET", settings)).unpriced).toMatchObject([{ name: "the model “unpriced”" }]);
    expect([(await visit()).run.error?.message, model.requests]).toEqual([expect.stringContaining("no price"), []]);
  });

  test("names a second model with no price, and stays open", async () => {
    const { settings, form } = await publish([agent("write", { fallback: { model: "spare" } })]);
    expect((await owner.call("GET", settings)).unpriced).toMatchObject([{ name: "the model “spare”", second: true }]);
    expect((await visitor.rest("GET", form)).body.closed).toBeNull();
  });

  test("is closed while its model has no price, unless a condition may lead around that", async () => {
    const closedWith = async (keys: object) =>
      (await visitor.rest("GET", (await publish([agent("write", { model: "unpriced", ...keys })])).form)).body.closed;
    expect(await closedWith({})).toMatch(/^This App cannot be run from its public link/);
    expect(await closedWith({ run_if: "1 > 2" })).toBeNull();
  });

  test.each([
    ["a script that fails", [failing("work")], {}, "now", undefined],
    ["a model with no price", [agent("write", { model: "unpriced" })], {}, "after_change", "price"],
    ["a stage's own limit", [agent("write", { max_cost_usd: 0.001 })], {}, "after_change", "stage"],
    ["the visitor's share", [agent("write")], { cost_per_day_usd: 0.01 }, "tomorrow", "link"],
  ])("tells a visitor when to try again after %s, and not why", async (_, stages, limits, retry, cause) => {
    const { settings, visit } = await publish([starts(await owner.save(stages))]);
    await owner.call("PUT", settings, limits);
    const { path, run } = await visit();
    const { body } = await visitor.rest("GET", path);
    expect([body.retry, run.error && budgetCauseOf(run.error)]).toEqual([retry, cause]);
    expect(JSON.stringify(body)).not.toMatch(/\$|price|budget/);
  });

  test("gives a visitor a fifth of the day's cost, with their child runs and re-runs", async () => {
    model.script([{ text: "A note.", usage: { input: 150, output: 100 } }]);
    const { settings, form, start, visit } = await publish([starts(await owner.save([agent("write")]))]);
    const { run } = await visit();
    expect((await owner.rerun(run)).status).toBe("completed");
    expect((await owner.rerun(run)).error?.message).toContain("this visitor of the public link has spent $1.00");
    expect((await start()).body.message).toContain("as much as one visitor may");
    const other = createApiClient(server.url, { "x-forwarded-for": "11.0.0.1" });
    expect((await other.rest("GET", form)).body.closed).toBeNull();
    expect(await owner.call("GET", settings)).toMatchObject({ visitor_cost_percent: 20, today: { cost_usd: 1 } });
  });

  test("believes no X-Forwarded-For from another machine, nor beyond the listed proxies", () => {
    const keys = (peer: string, trustedProxies?: string[]) =>
      new Set(
        ["11.0.0.1", "11.0.0.2"].map((claimed) =>
          visitorKey({ ...server.services, settings: { ...server.services.settings, trustedProxies } }, peer, claimed),
        ),
      ).size;
    expect([keys("::1"), keys("172.17.0.1"), keys("11.0.0.9"), keys("127.0.0.1", ["10.0.0.5"])]).toEqual([2, 1, 1, 1]);
  });

  test.each<[string, number, (app: string) => Promise<unknown>]>([
    ["being made public twice", 200, (app) => share(app, { visibility: "public" })],
    ["a replacement", 404, (app) => owner.call("POST", `/api/apps/${app}/public-link/replace`)],
    [
      "being off for a while",
      200,
      (app) => share(app, { public_link: false }).then(() => share(app, { public_link: true })),
    ],
    [
      "having another visibility for a while",
      404,
      (app) => share(app, { visibility: "private" }).then(() => share(app, { visibility: "public" })),
    ],
    ["being turned off", 404, (app) => share(app, { public_link: false })],
    ["being shared with the team too", 200, (app) => share(app, { shared_with_team: true })],
    ["a run role", 403, (app) => share(app, { run_role: "members" })],
    ["archiving", 404, (app) => owner.call("DELETE", `/api/apps/${app}`)],
  ])("after %s, the form and its runs answer %i", async (_change, status, change) => {
    const { app, form, visit } = await publish([review("wait")]);
    const { path } = await visit();
    await change(app);
    expect([await statusOf(visitor, form), await statusOf(visitor, path)]).toEqual([status, status]);
  });
});

describe("a shared run or artifact", async () => {
  const app = await owner.save(TWO_STAGES);
  const run = await owner.run(app);
  const [inner, last] = run.artifacts.map(({ id }) => id);
  const create = (keys: object, client: ApiClient = user) => client.rest("POST", "/api/shares", keys);
  const link = async (keys: object) => `/api/shares/${(await create(keys)).body.id}`;

  test.each([
    ["public", "public", 200, 200],
    ["public", "team", 200, 401],
    ["public", "private", 403, 403],
    ["team", "team", 200, 401],
    ["team", "public", 200, 401],
  ])("made while %s, now %s: a member gets %i and a stranger %i", async (then, now, ...expected) => {
    await share(app, { visibility: then });
    const path = await link({ artifact_id: inner });
    await share(app, { visibility: now });
    for (const door of [path, `${path}/artifacts/${inner}`]) {
      expect([await statusOf(member, door), await statusOf(visitor, door)]).toEqual(expected);
    }
    expect(await statusOf(user, `${path}/artifacts/${last}`)).toBe(404);
  });

  test.each([
    ["private", {}, 403],
    ["team", { audience: "anyone" }, 403],
    ["team", { expires_at: "2020-01-01T00:00:00Z" }, 422],
    ["team", { artifact_id: last }, 422],
  ])("of a %s App is refused with %j", async (visibility, keys, status) => {
    await share(app, { visibility });
    expect((await create({ execution_id: run.id, ...keys })).status).toBe(status);
  });

  test("shows its workings only to those who may read the App", async () => {
    await share(app, { visibility: "public" });
    const { id } = (await create({ execution_id: run.id })).body;
    const path = `/api/shares/${id}`;
    const trace = () => member.trpc.shares.trace.query({ id, stage_id: "inner" });
    expect((await member.rest("GET", path)).body.run).toMatchObject({ results: [{}], details: null });
    expect(await statusOf(visitor, `${path}/artifacts/${last}`)).toBe(200);
    expect(await statusOf(visitor, `${path}/artifacts/${inner}`)).toBe(404);
    await expect(trace()).rejects.toThrow("trace");

    await share(app, { visibility: "team" });
    expect(await statusOf(member, `${path}/artifacts/${inner}`)).toBe(200);
    expect((await trace()).next).toBeNull();
  });

  test("is its runner's to make and revoke, and can expire", async () => {
    await share(app, { visibility: "team" });
    const theirs = { execution_id: (await new Runner(member).run(app)).id };
    expect((await create(theirs)).status).toBe(404);
    const revoked = (await create(theirs, member)).body.id;
    const expired = (await create({ ...theirs, expires_at: "2999-01-01T00:00:00Z" }, member)).body.id;
    expect((await user.rest("DELETE", `/api/shares/${revoked}`)).status).toBe(404);
    expect((await member.trpc.shares.list.query(theirs)).links).toHaveLength(2);

    await member.trpc.shares.revoke.mutate({ id: revoked });
    await server.db
      .updateTable("shares")
      .set({ expires_at: new Date(0) })
      .where("id", "=", expired)
      .execute();
    expect((await user.rest("GET", `/api/shares/${revoked}`)).body.message).toContain("revoked");
    expect((await user.rest("GET", `/api/shares/${expired}`)).body.message).toContain("expired");
    expect((await member.trpc.shares.list.query(theirs)).links).toEqual([]);

    const log = await server.db
      .selectFrom("audit_log")
      .selectAll()
      .where("actor_id", "=", member.actor.id)
      .where("app_id", "=", app)
      .orderBy("id")
      .execute();
    expect(log.map(({ action }) => action)).toEqual(["sharing.link_made", "sharing.link_made", "sharing.link_revoked"]);
    expect(JSON.stringify(log)).not.toContain("share_");
  });
});
