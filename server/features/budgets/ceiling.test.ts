import { sql } from "kysely";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { chatChunk } from "../../../e2e/scripted-model/chat-stream.ts";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import type { Answer, Reply } from "../../../e2e/scripted-model/reply.ts";
import type { ModelRequest } from "../../../e2e/scripted-model/request.ts";
import type { Run } from "../../../shared/run/run.ts";
import { EMPTY_RUN_VIEW, reduceRun, runUsage } from "../../../shared/run/run-view.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, numbers, script, takes } from "../../kernel/testing/stages.ts";
import { SPENT } from "./spending.ts";

const { runner, server, model, user } = await startRig();
// So that no run pays for a trial of the model.
await user.trpc.models.test.mutate({ base_url: model.url });
/** A thousand tokens of output cost ten cents. */
await user.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 100 });
await user.trpc.models.setPrice.mutate({ model: "reader", input_usd: 100, output_usd: 0 });

afterEach(() => server.db.deleteFrom("budgets").execute());

const DOT = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const setBudget = (scope: string, subject_id: string | null, limit_usd: number) =>
  runner.call("PUT", "/api/budgets", { scope, subject_id, limit_usd });
const reservations = () => server.db.selectFrom("reservations").selectAll().where("written_off", "is", null).execute();
const costOf = async (run: Pick<Run, "id">) => (await runner.read(run)).usage.cost_usd ?? 0;
const spentOn = async (app: string) =>
  (await user.trpc.budgets.list.query()).find(({ subject_id }) => subject_id === app)?.spent_usd;
const limitOf = ({ body }: ModelRequest) => Number(body.max_tokens ?? body.max_completion_tokens ?? Infinity);
const loop = (count: number, keys = {}) => [
  numbers("load", count),
  agent("write", { ...takes({ rows: "load.out" }), for_each: { over: "rows", concurrency: 50 }, ...keys }),
];

/** A model that has this many tokens to write, and stops at the limit that it is sent. */
const writing =
  (tokens: number) =>
  (request: ModelRequest): Answer => {
    const output = Math.min(tokens, limitOf(request));
    return { text: "A note.", cutOff: output < tokens, usage: { input: 100, output } };
  };

describe("a budget is a ceiling", () => {
  test.each([
    ["a run's", {}, () => setBudget("run", null, 1)],
    ["a stage's", { max_cost_usd: 1 }, async () => undefined],
    [
      "a stage's, with short replies side by side,",
      { max_cost_usd: 1, max_output_tokens: 1000 },
      async () => undefined,
    ],
  ])("%s holds at a concurrency of 50", async (_whose, keys, prepare) => {
    await prepare();
    model.script(writing(1000));
    const run = await runner.saveAndRun(loop(50, keys));
    expect([run.error?.code, model.requests.length]).toEqual(["budget_exceeded", 10]);
    expect(run.usage.cost_usd).toBeCloseTo(1, 9);
    expect(await reservations()).toEqual([]);
  });

  test("for the runs of two workers together", async () => {
    const second = await startTestServer(server.env);
    onTestFinished(second.close);
    const app = await runner.save(loop(5, { max_output_tokens: 1000 }));
    await setBudget("app", app, 1);
    model.script(writing(1000));
    await Promise.all([1, 2, 3, 4, 5, 6].map(() => runner.run(app)));
    expect([model.requests.length, await spentOn(app)]).toEqual([10, 1]);
  });

  test("which a run that fits it exactly still reaches, with no reply cut short", async () => {
    model.script(writing(1000));
    const run = await runner.saveAndRun(loop(10, { max_cost_usd: 1 }));
    expect([run.status, model.requests.length]).toEqual(["completed", 10]);
  });

  test("under which calls run side by side while there is room", async () => {
    const hold = new Hold();
    model.script([{ text: ["A note.", hold] }]);
    const run = await runner.start(await runner.save(loop(5, { max_cost_usd: 10 })));
    await expect.poll(() => model.requests.length).toBe(5);
    hold.release();
    expect((await runner.wait(run)).status).toBe("completed");
  });

  test("whose room is waited for off the clock, and until a cancel", async () => {
    const hold = new Hold();
    model.script([{ text: ["A note.", hold] }, "Another."]);
    await setBudget("person", null, 1 + Number((await spentByRunner()).cost_usd));
    const first = await runner.start(await runner.save([agent("slow")]));
    await hold.reached;
    const app = await runner.save([agent("quick", { timeout_ms: 3000 })]);
    const [second, third] = [await runner.start(app), await runner.start(app)];
    // Outlasts the waiting stages' time limit.
    await runner.call("GET", `/api/app-executions/${second.id}?wait=4`);
    await runner.cancel(third);
    hold.release();
    const ended = await Promise.all([first, second, third].map((run) => runner.wait(run)));
    expect([...ended.map(({ status }) => status), model.requests.length]).toEqual([
      "completed",
      "completed",
      "cancelled",
      2,
    ]);
  });

  test("that counts a picture, however few bytes it has", async () => {
    model.script(["A note."]);
    const draw = script("draw", `({ name: "dot.png", mime: "image/png", bytes: new Uint8Array([${[...DOT]}]) })`, {
      artifact_defs: [{ id: "out", format: "image" }],
    });
    const look = (max_cost_usd: number) =>
      runner.saveAndRun([draw, agent("look", { model: "reader", max_cost_usd, ...takes({ picture: "draw.out" }) })]);
    expect([(await look(0.5)).error?.code, (await look(1)).status]).toEqual(["budget_exceeded", "completed"]);
  });

  test("that counts the input before it is sent, at a token for each byte of unusual text, and half that for plain words", async () => {
    model.script(["A note."]);
    const asking = (goal: string) => runner.saveAndRun([agent("read", { model: "reader", max_cost_usd: 0.5, goal })]);
    expect((await asking("語".repeat(2000))).error?.message).toContain("must be set aside");
    expect([(await asking("Say hello there. ".repeat(350))).status, model.requests.length]).toEqual(["completed", 1]);
  });
});

function spentByRunner() {
  return server.db
    .selectFrom(SPENT.as("spending"))
    .select(sql<string>`coalesce(sum(cost_usd), 0)`.as("cost_usd"))
    .where("scope", "=", "person")
    .executeTakeFirstOrThrow();
}

describe("the limit on output", () => {
  const write = (max_cost_usd?: number) => runner.saveAndRun([agent("write", { max_cost_usd })]);
  const refusal = (message: string): Reply => ({ status: 400, error: { message } });

  test("is not sent, and nothing is reserved, without a budget", async () => {
    model.script(async () => String((await reservations()).length));
    expect([String(await runner.output(await write(), "write")), model.requests.map(limitOf)]).toEqual([
      "0",
      [Infinity],
    ]);
  });

  test("is what the budget has left, and a reply that it cuts off fails for that reason", async () => {
    model.script(writing(9000));
    const run = await write(0.5);
    expect([run.error?.code, run.usage.cost_usd, model.requests.map(limitOf)]).toEqual([
      "budget_exceeded",
      0.5,
      [5000],
    ]);
  });

  test("is raised for a long reply that fits the budget", async () => {
    model.script(writing(30_000));
    expect([(await write(100)).status, model.requests.map(limitOf)]).toEqual(["completed", [16_384, 128_000]]);
  });

  test("goes under its other name to a server that refuses the first", async () => {
    const unsupported = "Unsupported parameter: 'max_tokens' is not supported with this model.";
    model.script((request) => (request.body.max_tokens ? refusal(unsupported) : writing(9000)(request)));
    expect([(await write(0.5)).usage.cost_usd, model.requests[1]?.body.max_completion_tokens]).toEqual([0.5, 5000]);
  });

  test.each([
    "max_tokens is too large: 16384. This model supports at most 4096 completion tokens.",
    "This model's maximum context length is 8192 tokens. However, you requested 16900 tokens.",
  ])("is left to a server that says “%s”", async (message) => {
    model.script((request) => (request.body.max_tokens ? refusal(message) : "A note."));
    expect([(await write(100)).status, model.requests.map(limitOf)]).toEqual(["completed", [16_384, Infinity]]);
  });
});

describe("a reply that never finishes is charged", () => {
  /** A thousand tokens, by estimate. */
  const HALF = "word".repeat(1000);

  const stall = () => model.script([{ text: [HALF, new Hold()] }]);

  async function heard(run: Pick<Run, "id">): Promise<void> {
    const deltas = server.db.selectFrom("run_events").select("seq").where("delta_of", "is not", null);
    const ofTree = deltas.innerJoin("runs", "runs.id", "run_id").where("root_run_id", "=", run.id);
    await expect.poll(() => ofTree.execute(), { timeout: 20_000 }).not.toEqual([]);
  }

  test("when it times out", async () => {
    stall();
    const run = await runner.saveAndRun([agent("write", { timeout_ms: 4000 })]);
    expect([run.error?.code, run.usage.cost_usd]).toEqual(["stage_timeout", 0.1]);
  });

  test("when it breaks off, in a tool's arguments too, though an error status is free", async () => {
    const call = { index: 0, id: "call", function: { name: "write_artifact", arguments: HALF } };
    model.script([
      { chunks: [chatChunk({ tool_calls: [call] })], end: "close" },
      { status: 503, error: { message: "Busy" } },
      { text: "A note.", usage: { input: 1, output: 0 } },
    ]);
    expect(await runner.saveAndRun([agent("write")])).toMatchObject({ status: "completed", usage: { cost_usd: 0.1 } });
  });

  test.each([
    ["with", true],
    ["without", false],
  ])("when its run is cancelled %s a budget, up to the parent", async (_with, hasBudget) => {
    const child = await runner.save([agent("first"), agent("write", { ...takes(), after: ["first"] })]);
    model.script([{ text: "A note.", usage: { input: 1, output: 1000 } }, { text: [HALF, new Hold()] }]);
    const app = await runner.save([{ id: "child", stage_type: "app", app_id: child }]);
    if (hasBudget) await setBudget("app", app, 5);
    const run = await runner.start(app);
    await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBe(2);
    await heard(run);
    await runner.cancel(run);
    await expect.poll(() => costOf(run)).toBe(0.2);
    const events = await runner.events(run);
    expect([runUsage(events.reduce(reduceRun, EMPTY_RUN_VIEW)).cost_usd, events.at(-1)?.type]).toEqual([0.2, "done"]);
    await setBudget("app", app, 5);
    expect([await spentOn(app), await reservations()]).toEqual([0.2, []]);
  });

  test("when it is handed over to another worker", async () => {
    const web = await startTestServer({ OPENAI_BASE_URL: model.url }, { worker: false });
    onTestFinished(web.close);
    const admin = await web.addUser("Admin", "admin");
    await admin.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 100 });
    model.script([{ text: [HALF, new Hold()] }, { text: "A note.", usage: { input: 1, output: 1000 } }]);
    const leaving = await startTestServer(web.env);
    const owner = new Runner(admin);
    const run = await owner.start(await owner.save([agent("write", { max_cost_usd: 1 })]));
    await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBe(1);
    await leaving.close();
    const next = await startTestServer(web.env);
    onTestFinished(next.close);
    expect(await owner.wait(run)).toMatchObject({ status: "completed", usage: { cost_usd: 0.2 } });
    expect(model.requests.map(limitOf)).toEqual([10_000, 9000]);
  });

  test("when its chat is stopped", async () => {
    stall();
    const person = await server.addUser();
    await setBudget("person", person.actor.id, 5);
    const { id } = await person.trpc.chats.create.mutate({});
    await person.trpc.chats.send.mutate({ id, text: "Hello" });
    const deltas = server.db.selectFrom("chat_messages").select("body").where("role", "=", "delta");
    await expect.poll(async () => JSON.stringify(await deltas.execute()), { timeout: 20_000 }).toContain(HALF);
    await person.trpc.chats.stop.mutate({ id });
    await expect.poll(() => spentOn(person.actor.id)).toBe(0.1);
    expect((await person.rest("GET", `/api/chats/${id}`)).body.usage.cost_usd).toBe(0.1);
  });

  test("when its worker falls silent, which frees its room, and only once if that worker wakes", async () => {
    const hold = new Hold();
    model.script([
      { text: ["A note.", hold], usage: { input: 1, output: 5000 } },
      { text: "Free.", usage: { input: 1, output: 0 } },
    ]);
    const app = await runner.save([agent("write")]);
    await setBudget("app", app, 1);
    const silent = await runner.start(app);
    await hold.reached;
    const blocked = await runner.start(app);
    // The holder lives and renews it, so it is aged until a sweep finds it so.
    await expect
      .poll(
        async () => {
          const then = new Date(Date.now() - 60_000);
          await server.db
            .updateTable("reservations")
            .set({ created_at: then, renewed_at: then })
            .where("amount_usd", "=", 1)
            .execute();
          return costOf(silent);
        },
        { timeout: 30_000 },
      )
      .toBe(0.02);
    expect((await runner.wait(blocked)).status).toBe("completed");
    hold.release();
    expect([(await runner.wait(silent)).usage.cost_usd, await spentOn(app)]).toEqual([0.5, 0.5]);
  });
});
