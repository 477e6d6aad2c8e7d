import { describe, expect, test } from "vitest";
import { startRig } from "../testing/rig.ts";
import { pendingGatePath, statuses } from "../testing/runner.ts";
import { failing, numbers, post, script, takes } from "../testing/stages.ts";

const { runner, service, user } = await startRig();

const dropsFirst = () => service.route((_request, count) => (count === 1 ? "drop" : undefined));
const callIn = (url: string) => `ctx.call("http_request", { method: "POST", url: "${url}", body: "x" })`;

describe("a write that was sent and not answered", () => {
  test("opens a gate that shows the call, even when the stage has retries", async () => {
    const route = dropsFirst();
    const run = await runner.saveAndRun([post("send", route.url, { retries: 3 })]);
    expect([run.status, run.waiting, route.received.length]).toEqual(["running", true, 1]);
    expect(run.gates).toMatchObject([
      { kind: "unknown_outcome", call: { tool: "http_request", arguments: { url: route.url } } },
    ]);
    expect((await user.rest("POST", pendingGatePath(run), { action: "approved" })).status).toBe(422);
  });

  test.each([500, 502, 504])(
    "is what an answer of %i amounts to, however many retries the stage has",
    async (status) => {
      const route = service.route(() => ({ status, body: "Out of order" }));
      const run = await runner.saveAndRun([post("send", route.url, { retries: 3 })]);
      expect(run.gates).toMatchObject([
        { kind: "unknown_outcome", message: expect.stringContaining(`answered ${status}`) },
      ]);
      expect([(await runner.answer(run, "done")).status, route.received.length]).toEqual(["completed", 1]);
    },
  );

  test("that happened has its answer asked for when a later stage uses it", async () => {
    const [route, next] = [dropsFirst(), service.route()];
    const notify = post("notify", "", {
      arguments: { method: "POST", url: next.url, body: "Order {{reply.body.id}}" },
    });
    const asked = await runner.answer(await runner.saveAndRun([post("send", route.url), notify]), "done");
    expect(asked.gates[1]).toMatchObject({ kind: "question", message: expect.stringContaining("reply.body.id") });
    const again = await runner.answer(asked, "approved", { response: '{ "number": 7 }' });
    expect([again.gates[2]?.status, next.received]).toEqual(["pending", []]);
    await runner.answer(again, "approved", { response: '{ "id": 7 }' });
    expect([route.received.length, next.received.map(({ body }) => body)]).toEqual([1, ["Order 7"]]);
  });

  test.each([
    ["json", "ctx.artifacts.reply.body?.id"],
    ["json", "ctx.artifacts.reply.id"],
    ["markdown", "JSON.parse(ctx.artifacts.reply).id"],
  ])("that happened has its %s answer asked for when a script takes it, as in %s", async (format, id) => {
    const route = dropsFirst();
    const send = post("send", route.url, { artifact_defs: [{ id: "reply", format }] });
    const confirm = script("confirm", `"Order " + ${id}`, takes({ reply: "send.reply" }));
    const asked = await runner.answer(await runner.saveAndRun([send, confirm]), "done");
    expect([asked.status, asked.gates[1]?.kind]).toEqual(["running", "question"]);
    const run = await runner.answer(asked, "approved", { response: '{ "id": 7 }' });
    expect([await runner.output(run, "confirm"), route.received.length]).toEqual(["Order 7", 1]);
  });

  test("is asked about by a re-run whose arguments have changed", async () => {
    const route = dropsFirst();
    const stopped = await runner.answer(await runner.saveAndRun([post("send", route.url)]), "rejected");
    await runner.update(stopped.app_id, [
      post("send", "", { arguments: { method: "POST", url: route.url, body: "hi" } }),
    ]);
    const rerun = await runner.rerun(stopped, { start_from_stage: "send" });
    expect(rerun.gates[0]?.message).toContain('body was "hello" and is now "hi"');
    expect(route.received).toHaveLength(1);
  });

  test("is not sent again when a person says that it happened", async () => {
    const route = dropsFirst();
    const schema = { type: "object", required: ["status"] };
    const stage = post("send", route.url, { artifact_defs: [{ id: "reply", format: "json", schema }] });
    const run = await runner.answer(await runner.saveAndRun([stage]), "done");
    expect([run.status, route.received.length]).toEqual(["completed", 1]);
    expect(await runner.effects(run)).toMatchObject([{ status: "confirmed" }]);
  });

  test("is sent again, under the same key, once for each word to retry", async () => {
    const route = service.route((_request, count) => (count < 3 ? "drop" : undefined));
    const again = await runner.answer(await runner.saveAndRun([post("send", route.url)]), "retry");
    expect([again.gates.map(({ status }) => status), route.received.length]).toEqual([["retry", "pending"], 2]);
    expect((await runner.answer(again, "retry")).status).toBe("completed");
    expect(route.received.map(({ key }) => key)).toEqual(Array(3).fill((await runner.effects(again))[0]?.key));
  });

  test("holds back the rest of a loop, and Stop ends the run even where failures are skipped", async () => {
    const [route, mail] = [service.route(() => ({ status: 502 })), service.route()];
    const loop = { for_each: { over: "out", on_error: "skip", concurrency: 1 }, on_error: "skip" };
    const child = await runner.save([
      numbers("load", 10),
      post("send", route.url, loop),
      post("mail", mail.url, { ...takes(), after: ["send"] }),
    ]);
    const start = { id: "child", stage_type: "app", app_id: child, on_error: "skip" };
    const waiting = await runner.saveAndRun([start, post("mail", mail.url)]);
    expect(waiting.gates).toHaveLength(5);
    await runner.answer(waiting, "rejected");
    await expect.poll(async () => (await runner.read(waiting)).error?.code).toBe("gate_rejected");
    expect([route.received.length, mail.received.length]).toEqual([5, 0]);
  });

  test("that is stopped ends a loop which is still at work", async () => {
    const route = service.route((_request, count) => (count === 1 ? { status: 502 } : "hang"));
    const loop = { for_each: { over: "out", concurrency: 1 } };
    const run = await runner.start(await runner.save([numbers("load", 10), post("send", route.url, loop)]));
    await expect.poll(() => route.received.length).toBe(2);
    const stopped = await runner.answer(await runner.read(run), "rejected");
    expect([stopped.error?.code, statuses(stopped).send, route.received.length]).toEqual([
      "gate_rejected",
      "failed",
      2,
    ]);
  });

  test("is asked about again by a re-run after the person stopped", async () => {
    const route = dropsFirst();
    const stopped = await runner.answer(await runner.saveAndRun([post("send", route.url, { retries: 1 })]), "rejected");
    expect(stopped.error?.code).toBe("gate_rejected");
    const rerun = await runner.rerun(stopped, { start_from_stage: "send" });
    expect([rerun.gates[0]?.kind, route.received.length]).toEqual(["unknown_outcome", 1]);
  });

  test("asks instead of failing when the stage's time ran out on it", async () => {
    const route = service.route(() => "hang");
    const run = await runner.saveAndRun([script("send", callIn(route.url), { skills: ["http"], timeout_ms: 4000 })]);
    expect([run.gates[0]?.kind, route.received.length]).toEqual(["unknown_outcome", 1]);
    expect((await runner.answer(run, "done")).status).toBe("completed");
  });

  test("cannot be swallowed by a script that catches errors", async () => {
    const route = dropsFirst();
    const run = await runner.saveAndRun([
      script("send", `${callIn(route.url)}.catch(() => "fine")`, { skills: ["http"] }),
    ]);
    expect(statuses(run)).toEqual({ send: "waiting" });
  });
});

test.each([
  ["an idempotent call", { idempotent: true }, "POST"],
  ["a read", {}, "GET"],
])("%s with no answer is sent again without asking", async (_name, keys, method) => {
  const route = dropsFirst();
  const run = await runner.saveAndRun([post("send", "", { ...keys, arguments: { method, url: route.url } })]);
  expect([run.status, run.gates, route.received.length]).toEqual(["completed", [], 2]);
  expect(route.received[0]?.key).toBe(route.received[1]?.key);
});

test("a stage retry does not repeat a write that succeeded, while a script's loop means it", async () => {
  const route = service.route();
  const flaky = service.route((_request, count) => ({ status: count === 1 ? 500 : 200 }));
  const body = `[await ${callIn(route.url)}, await ${callIn(route.url)}, await ctx.call("http_request", { url: "${flaky.url}" })]`;
  const run = await runner.saveAndRun([script("send", body, { skills: ["http"], retries: 1 })]);
  const outcomes = (await runner.trace(run)).flatMap((entry) => (entry.kind === "tool" ? entry.outcome : []));
  expect(outcomes).toEqual(["ok", "ok", "error", "repeat", "repeat", "ok"]);
  expect(new Set(route.received.map(({ key }) => key)).size).toBe(route.received.length);
  expect(route.received).toHaveLength(2);
});

test("an idempotent write stays in doubt when a later try is refused", async () => {
  const route = service.route((_request, count) => ({ status: count === 1 ? 502 : 409 }));
  const run = await runner.saveAndRun([post("send", route.url, { idempotent: true })]);
  expect([run.status, (await runner.effects(run))[0]?.status]).toEqual(["failed", "sent"]);
});

test("arguments that break the tool's schema, or a tool that the stage lacks, never reach the service", async () => {
  const route = service.route();
  const caught = (call: string) => `await ${call}.catch((error) => error.message)`;
  const wrong = caught(`ctx.call("http_request", { url: "${route.url}", method: 7 })`);
  const run = await runner.saveAndRun([
    script("wrong", wrong, { skills: ["http"] }),
    script("lacking", caught(callIn(route.url))),
  ]);
  expect(await runner.output(run, "wrong")).toMatch(/do not fit http_request.*method/);
  expect(await runner.output(run, "lacking")).toMatch(/no tool called http_request/);
  expect(route.received).toEqual([]);
});

test("a dry run reads, and records what it would have sent", async () => {
  const route = service.route();
  const schema = { type: "object", required: ["status"] };
  const run = await runner.saveAndRun(
    [
      post("look", "", { arguments: { url: route.url } }),
      post("send", route.url, { artifact_defs: [{ id: "receipt", format: "json", schema }] }),
      script("last", "ctx.artifacts.receipt"),
    ],
    { dry_run: true },
  );
  const request = { method: "POST", url: route.url, body: "hello" };
  expect(route.received.map(({ method }) => method)).toEqual(["GET"]);
  expect(await runner.output(run, "last")).toEqual({ dry_run: true, request });
  expect(await runner.effects(run)).toMatchObject([{ stage_id: "send", status: "dry_run", arguments: request }]);
});

describe("a re-run", () => {
  const preview = (id: string, query = "") => runner.call("GET", `/api/app-executions/${id}/rerun${query}`);

  test("from the stage that failed posts once, on the mended version", async () => {
    const route = service.route();
    const app = await runner.save([post("send", route.url), failing("report")]);
    const failed = await runner.run(app);
    await runner.update(app, [post("send", route.url), script("report", "ctx.artifacts.reply.status")]);
    expect(await preview(failed.id, "?start_from_stage=report")).toEqual({
      reused: ["send"],
      rerun: ["report"],
      effects: [],
      misfits: [],
    });

    const rerun = await runner.rerun(failed, { start_from_stage_index: 1 });
    expect([rerun.app_version, rerun.prior_execution_id, statuses(rerun)]).toEqual([
      2,
      failed.id,
      { send: "reused", report: "completed" },
    ]);
    expect([await runner.output(rerun, "report"), route.received.length]).toEqual([200, 1]);
  });

  test("from the start says which effects will happen again, and they do, under new keys", async () => {
    const route = service.route();
    const first = await runner.saveAndRun([post("send", route.url)]);
    expect((await preview(first.id)).effects).toMatchObject([{ stage_id: "send", tool: "http_request" }]);
    await runner.rerun(first);
    expect(new Set(route.received.map(({ key }) => key)).size).toBe(2);
  });

  test("inherits the finished effects of a stage that had not finished, however often it is tried", async () => {
    const route = service.route();
    const flaky = service.route((_request, count) => ({ status: count < 3 ? 500 : 200 }));
    const body = `[await ${callIn(route.url)}, await ctx.call("http_request", { url: "${flaky.url}" })]`;
    const first = await runner.saveAndRun([script("send", body, { skills: ["http"] })]);
    const third = await runner.rerun(await runner.rerun(first), { start_from_stage: "send" });
    expect([third.status, route.received.length]).toEqual(["completed", 1]);
    expect(await runner.effects(third)).toMatchObject([{ status: "succeeded", inherited: true }]);
  });

  test("follows a renamed field, and runs on an old version when asked", async () => {
    const app = await runner.save([script("echo", "ctx.input")], {
      input_schema: [{ uid: "f", id: "city", type: "text" }],
    });
    const first = await runner.run(app, { input: { city: "Lyon" } });
    await runner.update(app, [script("echo", "ctx.input")], { input_schema: [{ uid: "f", id: "town", type: "text" }] });
    const second = await runner.rerun(first);
    expect([second.input, (await runner.rerun(second, { version: 1 })).input]).toEqual([
      { town: "Lyon" },
      { city: "Lyon" },
    ]);
  });

  test("that is real cannot build on a dry run", async () => {
    const route = service.route();
    const dry = await runner.saveAndRun([post("send", route.url), script("last", "1")], { dry_run: true });
    const request = { prior_execution_id: dry.id, start_from_stage: "last", dry_run: false };
    expect((await user.rest("POST", `/api/apps/${dry.app_id}/run`, request)).status).toBe(422);
    await runner.rerun(dry, { dry_run: false });
    expect(route.received).toHaveLength(1);
  });
});
