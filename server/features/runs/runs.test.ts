import { describe, expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { RUN_NAMESPACE, type RunEvent } from "../../../shared/run/events.ts";
import { EMPTY_RUN_VIEW, reduceRun, stageView } from "../../../shared/run/run-view.ts";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner, statuses } from "../../kernel/testing/runner.ts";
import { agent, failing, numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, server, user, model, service } = await startRig();

const viewOf = (events: RunEvent[]) => events.reduce(reduceRun, EMPTY_RUN_VIEW);

describe("starting", () => {
  test("a blank required field, an unknown field and an unknown key are refused by name", async () => {
    const app = await runner.save([script("echo", "ctx.input")], {
      input_schema: [{ id: "city", label: "City", type: "text", required: true }],
    });
    const start = async (body: object) => (await user.rest("POST", `/api/apps/${app}/run`, body)).body;
    expect(await start({ input: { city: " " } })).toMatchObject({
      code: "required_input_missing",
      issues: [{ path: "input.city" }],
    });
    expect(await start({ input: { city: "Lyon", citty: 1 } })).toMatchObject({ issues: [{ path: "input.citty" }] });
    expect(JSON.stringify(await start({ input: { city: "Lyon" }, dryrun: true }))).toContain("dryrun");
    expect(await start({ input: { city: "Lyon" }, version: 9 })).toMatchObject({ code: "not_found" });
  });

  test("one Idempotency-Key starts one run, even when sent many times at once", async () => {
    const app = await runner.save([script("quick", "1")]);
    const start = (body: object) => user.rest("POST", `/api/apps/${app}/run`, body, { "Idempotency-Key": "once" });
    const replies = await Promise.all([1, 2, 3, 4].map(() => start({})));
    expect(new Set(replies.map(({ body }) => body.id))).toEqual(new Set([expect.stringMatching(/^run_/)]));
    expect((await start({ dry_run: true })).status).toBe(409);
  });

  test("runs are listed newest first, by status, a page at a time", async () => {
    const app = await runner.save([script("quick", "1")]);
    const ids = [(await runner.run(app)).id, (await runner.run(app)).id, (await runner.run(app)).id];
    const first = await user.rest("GET", `/api/app-executions?app_id=${app}&status=completed&limit=2`);
    const second = await user.rest("GET", /<(.*?)>/.exec(first.headers.get("link") ?? "")?.[1] ?? "");
    expect([...first.body, ...second.body].map(({ id }) => id)).toEqual(ids.toReversed());
    expect(await runner.call("GET", `/api/app-executions?app_id=${app}&status=failed`)).toEqual([]);
    expect((await user.trpc.runs.latest.query()).find(({ app_id }) => app_id === app)?.id).toBe(ids[2]);
  });
});

describe("watching", () => {
  async function watch(client: typeof user | ReturnType<typeof createApiClient>, run_id: string, events: RunEvent[]) {
    const socket = await client.socket(RUN_NAMESPACE);
    socket.on("events", (batch) => events.push(...batch.events));
    return { socket, answer: await socket.emitWithAck("watch", { run_id, after: events.at(-1)?.seq ?? 0 }) };
  }

  test("a viewer whose web process stops goes on through another with no gap or repeat, and ends as a late one does", async () => {
    const hold = new Hold();
    model.script([{ text: ["Hello ", hold, "world"] }]);
    const run = await runner.start(await runner.save([numbers("load", 2), agent("write")]));
    const web = await startTestServer(server.env, { worker: false });
    const live: RunEvent[] = [];
    const first = await watch(createApiClient(web.url, { authorization: `Bearer ${user.token}` }), run.id, live);
    await expect.poll(() => stageView(viewOf(live), "write").writing[0]?.text).toMatch(/^Hello/);
    await web.close();
    first.socket.close();

    hold.release();
    const second = await watch(user, run.id, live);
    await expect.poll(() => live.at(-1)?.type).toBe("done");
    second.socket.close();
    const late = await runner.events(run);
    const lasting = live.filter((event) => event.type !== "trace" || event.kind !== "delta");
    expect(lasting).toEqual(late);
    expect(viewOf(live)).toEqual(viewOf(late));
  });

  test("the stream honours Last-Event-ID, and has nothing after the end", async () => {
    const run = await runner.saveAndRun([script("quick", "1")]);
    const all = await runner.events(run);
    expect(all.map(({ type }) => type)).toEqual([
      "status",
      "status",
      "stage_log",
      "artifact",
      "stage_log",
      "status",
      "done",
    ]);
    expect([await runner.events(run, all[2]?.seq), await runner.events(run, all.at(-1)?.seq)]).toEqual([
      all.slice(3),
      [],
    ]);
  });

  test("a stream ends when its token is revoked", async () => {
    const run = await runner.saveAndRun([review("check")]);
    const { id, token } = await user.trpc.tokens.create.mutate({ name: "Watcher" });
    const stream = await user.fetch(`/api/app-executions/${run.id}/stream`, {
      headers: { authorization: `Bearer ${token}` },
    });
    const text = stream.text().catch(() => "cut short");
    await user.trpc.tokens.revoke.mutate({ id });
    expect([stream.status, await text]).toEqual([200, "cut short"]);
  });

  test("a wait that is open when its token is revoked tells nothing of the run", async () => {
    const hold = new Hold();
    model.script([{ text: ["For the ", hold, "runner only."] }]);
    const { id, token } = await user.trpc.tokens.create.mutate({ name: "Waiter" });
    const path = `/api/apps/${await runner.save([agent("work")])}/run?wait=50`;
    const reply = user.rest("POST", path, {}, { authorization: `Bearer ${token}` });
    await hold.reached;
    await user.trpc.tokens.revoke.mutate({ id });
    hold.release();
    expect(await reply).toMatchObject({ status: 401, body: { code: "unauthorized" } });
  });

  test("a run's data is its runner's: the App's owner sees an outline, and a stranger nothing", async () => {
    const app = await runner.save([script("echo", "ctx.input.word"), failing("last")], {
      input_schema: [{ id: "word", type: "text" }],
    });
    await runner.call("PUT", `/api/apps/${app}/access`, { visibility: "team" });
    const run = await new Runner(await server.addUser()).run(app, { input: { word: "private" } });
    const stranger = await server.addUser();
    const base = `/api/app-executions/${run.id}`;

    const outline = await runner.read(run);
    expect([outline.status, await runner.call("GET", `/api/app-executions?app_id=${app}`)]).toMatchObject([
      "failed",
      [{ id: run.id }],
    ]);
    expect(JSON.stringify(outline)).not.toMatch(/private|on purpose|art_/);
    expect([
      (await stranger.rest("GET", base)).status,
      (await stranger.rest("GET", `/api/app-executions?app_id=${app}`)).body,
    ]).toEqual([404, []]);
    for (const other of [user, stranger]) {
      const reads = ["/stream", "/artifacts", "/effects", "/rerun"].map((tail) => other.rest("GET", base + tail));
      const replies = await Promise.all([
        ...reads,
        other.rest("GET", `/api/artifacts/${run.artifacts[0]?.id}/download`),
        other.rest("POST", `${base}/cancel`),
        other.rest("POST", `/api/apps/${app}/run`, { prior_execution_id: run.id }),
      ]);
      expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([404]));
      const { socket, answer } = await watch(other, run.id, []);
      socket.close();
      expect(answer).toEqual({ ok: false });
    }
  });
});

describe("test runs", () => {
  async function counterApp() {
    const route = service.route((_request, count) => ({ body: count }));
    const app = await runner.save([
      post("fetch", "", { arguments: { url: route.url } }),
      script("use", "ctx.artifacts.reply.body"),
      script("other", "1", takes()),
    ]);
    return { app, route };
  }

  test("run the draft, for editors only", async () => {
    const { app } = await counterApp();
    expect(await runner.run(app, { is_test: true })).toMatchObject({
      app_version: null,
      is_test: true,
      status: "completed",
    });
    await runner.call("PUT", `/api/apps/${app}/access`, { visibility: "team" });
    expect((await (await server.addUser()).rest("POST", `/api/apps/${app}/run`, { is_test: true })).status).toBe(403);
  });

  test("use a pin, marked as one, which a real run never does", async () => {
    const { app } = await counterApp();
    await user.trpc.pins.set.mutate({ id: (await runner.run(app, { is_test: true })).id, stage_id: "fetch" });
    const test = await runner.run(app, { is_test: true });
    expect([await runner.output(test, "use"), test.stage_logs[0]]).toMatchObject([
      1,
      { status: "reused", pinned: true },
    ]);
    expect(await runner.output(await runner.run(app), "use")).toBe(2);

    const [pin] = await user.trpc.pins.list.query({ app_id: app });
    await user.trpc.pins.remove.mutate({ app_id: app, stage_uid: pin?.stage_uid ?? "" });
    expect(await runner.output(await runner.run(app, { is_test: true }), "use")).toBe(3);
  });

  test("of one stage run its sources only until they have a last result", async () => {
    const { app, route } = await counterApp();
    const only = { is_test: true, only_stage: "use" };
    expect(statuses(await runner.run(app, only))).toEqual({ fetch: "completed", use: "completed", other: "skipped" });
    expect(statuses(await runner.run(app, only))).toEqual({ fetch: "reused", use: "completed", other: "skipped" });
    expect(route.received).toHaveLength(1);
  });
});
