import { describe, expect, test } from "vitest";
import type { Answer, Reply } from "../../../e2e/scripted-model/reply.ts";
import type { ModelRequest } from "../../../e2e/scripted-model/request.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, failing, numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, service, server, model, user } = await startRig();
await user.trpc.models.test.mutate({ base_url: model.url });
/** A thousand tokens of output cost ten cents. */
await user.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 100 });

const GOAL = "Use the tools to get the answer.";
const NUMBER = [{ id: "n", type: "number", required: true }];
const boss = (apps: string[], keys = {}) => agent("boss", { goal: GOAL, apps, ...keys });
const helper = (stages: Record<string, unknown>[], keys = {}) => runner.save(stages, { name: "Helper", ...keys });
const calling = (...all: object[]): Answer => ({ calls: all.map((args) => ({ name: "run_helper", arguments: args })) });
const runsOf = (appId: string): Promise<Run[]> => runner.call("GET", `/api/app-executions?app_id=${appId}`);
const results = () => model.requests.at(-1)?.toolResults ?? [];
const isBoss = ({ prompt }: ModelRequest) => prompt.includes(GOAL);
/** Makes these calls, unless the conversation has some already. */
const once =
  (reply: Reply) =>
  ({ toolResults }: ModelRequest): Reply =>
    toolResults.length > 0 ? "Done." : reply;
const preview = (run: Run, query = "") => runner.call("GET", `/api/app-executions/${run.id}/rerun${query}`);
const DOWN = { status: 400, error: { message: "No." } };
const look = (url: string) =>
  post("look", "", { arguments: { url }, after: ["send"], artifact_defs: [{ id: "out", format: "json" }] });

describe("the tool", () => {
  test("is made from the App, and each call is one child run that the trace links to", async () => {
    const tone = { id: "tone", type: "select", options: ["dry", "warm"], description: "How it sounds" };
    const keys = { description: "Doubles a number.", input_schema: [...NUMBER, tone] };
    const child = await helper([script("double", "ctx.input.n * 2")], keys);
    const others = [await helper([script("one", "1")]), await helper([script("one", "1")], { name: "翻訳" })];
    model.script([calling({ n: 1 }, { n: 2 }, { n: 2 }), "Done."]);
    const run = await runner.saveAndRun([boss([child, ...others])]);

    expect(model.requests[0]?.tools.slice(0, 3)).toEqual(["run_helper", "run_helper_2", "run_app"]);
    expect(model.requests[0]?.body.tools).toContainEqual({
      type: "function",
      function: expect.objectContaining({
        description: expect.stringContaining("Doubles a number."),
        parameters: expect.objectContaining({
          required: ["n"],
          properties: {
            n: expect.objectContaining({ type: "number" }),
            tone: expect.objectContaining({ enum: ["dry", "warm"], description: expect.stringContaining("How it") }),
          },
        }),
      }),
    });
    expect(results()).toEqual([2, 4, 4].map((out) => JSON.stringify({ results: { out } })));
    const links = (await runner.trace(run)).flatMap((line) => (line.kind === "child_run" ? line.execution_id : []));
    expect(links.sort()).toEqual((await runsOf(child)).map(({ id }) => id).sort());
    expect(links).toHaveLength(3);
  });

  test("sends bad arguments and a failed child back to the model", async () => {
    const where = { id: "where", type: "json", schema: { type: "object", required: ["city"] } };
    const child = await helper([failing("fail")], { input_schema: [...NUMBER, where] });
    model.script([calling({}, { n: 1, where: {} }, { n: 1 }), "Done."]);
    expect((await runner.saveAndRun([boss([child])])).status).toBe("completed");
    expect(results()).toEqual(
      ["is required", "city", "broken on purpose"].map((text) => expect.stringContaining(text)),
    );
    expect(await runsOf(child)).toHaveLength(1);
  });

  test("takes files by handle or as text, gives them as handles, and pages a long result", async () => {
    const input_schema = [
      { id: "rows", type: "file", format: "csv", required: true },
      { id: "notes", type: "file", format: "markdown", multiple: true },
    ];
    const ports = takes({ rows: "input.rows", notes: "input.notes?" });
    const count = script("count", "[ctx.artifacts.rows.length, ctx.artifacts.notes?.length ?? 0]", ports);
    const child = await helper([count], { input_schema });
    const draw = script("draw", "'<svg></svg>'", { ...takes(), artifact_defs: [{ id: "out", format: "image" }] });
    const painter = await helper([script("long", "'x'.repeat(40000)"), draw], { name: "Painter" });
    const { calls = [] } = calling({ rows: "file:list" }, { rows: "a\n1", notes: ["One", "Two"] }, { rows: "file:no" });
    model.script([{ calls: [...calls, { name: "run_painter", arguments: {} }] }, "Done."]);
    await runner.saveAndRun([numbers("load", 3), boss([child, painter], takes({ list: "load.out" }))]);
    expect(results()).toEqual([
      '{"results":{"out":[3,0]}}',
      '{"results":{"out":[1,2]}}',
      expect.stringContaining("no file with the handle"),
      expect.stringMatching(/"draw.out":.*"handle":"file:\w+".*Excerpt: page 1 of 4/s),
    ]);
  });

  test("stays the same while its App is edited, and a child's review shows on the parent", async () => {
    const stages = (factor: number) => [
      script("load", `ctx.input.n * ${factor}`),
      review("check", takes({ out: "load.out" })),
    ];
    const child = await helper(stages(2), { input_schema: NUMBER });
    model.script([calling({ n: 1 }), calling({ n: 2 }), "Done."]);
    const waiting = await runner.saveAndRun([boss([child])]);
    await runner.update(child, stages(10), { name: "Other", input_schema: [...NUMBER, { id: "m", type: "text" }] });
    const run = await runner.answer(await runner.answer(waiting, "approved"), "approved");
    expect([run.status, results()]).toEqual(["completed", ['{"results":{"out":2}}', '{"results":{"out":4}}']]);
    expect(model.requests.at(-1)?.body.tools).toEqual(model.requests[0]?.body.tools);
  });

  test("is checked on saving, needs the runner's rights, and cannot go round in a circle", async () => {
    const child = await helper([script("one", "1")]);
    const parent = await runner.save([boss([child])], { name: "Helper" });
    const refused = await runner.client.rest("PUT", `/api/apps/${parent}`, {
      name: "Helper",
      stages: [boss([parent, "app_gone"])],
    });
    expect(JSON.stringify(refused.body)).toMatch(/stages\[0\].apps\[0\].*stages\[0\].apps\[1\]/);

    await runner.call("PUT", `/api/apps/${parent}/access`, { visibility: "team" });
    expect((await new Runner(await server.addUser()).run(parent)).error?.code).toBe("child_run_failed");

    await runner.update(child, [boss([parent])], { name: "Helper" });
    model.script(once(calling({})));
    expect((await runner.run(parent)).status).toBe("completed");
    expect(model.requests[2]?.last).toContain("without end");
  });
});

describe("a child's writes", () => {
  test("are made once for each item and round, and an identical call is answered from the journal", async () => {
    const route = service.route();
    const child = await helper([post("send", route.url)]);
    model.script(once(calling({}, {})));
    const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows" } };
    const run = await runner.saveAndRun([numbers("load", 3), boss([child], each)]);
    expect([run.status, route.received.length, (await runner.effects(run)).length]).toEqual(["completed", 3, 3]);
    expect(results()[1]).toContain("not sent again");

    const repeat = { from: "boss", until: "round >= 2" };
    expect((await runner.saveAndRun([boss([child], { repeat })])).status).toBe("completed");
    expect(route.received).toHaveLength(5);
  });

  test("are shown to a retry and a re-run, and are listed by the preview once they would happen again", async () => {
    const route = service.route();
    const child = await helper([post("send", route.url)]);
    model.script([calling({}), DOWN]);
    const failed = await runner.saveAndRun([boss([child], { retries: 1 })]);
    expect([failed.error?.code, results()]).toEqual(["model_error", [expect.stringContaining("has taken effect")]]);
    expect((await preview(failed)).effects).toEqual([]);

    await runner.update(child, [post("send", route.url)], { name: "Renamed" });
    model.script([{ calls: [{ name: "run_renamed", arguments: {} }] }, "Done."]);
    const rerun = await runner.rerun(failed);
    expect([rerun.status, route.received.length, (await runsOf(child)).length]).toEqual(["completed", 1, 1]);
    expect((await preview(rerun)).effects).toMatchObject([{ tool: "http_request", stage_id: "boss" }]);
    model.script(once({ calls: [{ name: "run_renamed", arguments: {} }] }));
    await runner.rerun(rerun);
    expect(route.received).toHaveLength(2);
  });

  test("are not made again when the model repeats a call that failed after them", async () => {
    const [route, other] = [service.route(), service.route()];
    const flaky = service.route((_request, count) => ({ status: count < 2 ? 500 : 200 }));
    const child = await helper([post("send", route.url), look(flaky.url)]);
    const between = { calls: [{ name: "http_request", arguments: { method: "POST", url: other.url } }] };
    model.script([calling({}), between, calling({}), "Done."]);
    await runner.saveAndRun([boss([child], { skills: ["http"] })]);
    expect(results()).toEqual(["already made changes", "200", "results"].map((text) => expect.stringContaining(text)));
    expect(route.received).toHaveLength(1);
  });

  test("are kept when a re-run takes up the child that a cancel cut short", async () => {
    const route = service.route();
    const stages = (body: string) => [
      post("send", "", { arguments: { method: "POST", url: route.url, body } }),
      review("check", takes({ reply: "send.reply" })),
    ];
    const child = await helper(stages("one"));
    model.script(once(calling({})));
    const cancelled = await runner.cancel(await runner.saveAndRun([boss([child])]));
    expect((await runsOf(child))[0]?.status).toBe("cancelled");
    const run = await runner.answer(await runner.rerun(cancelled), "approved");
    expect([run.status, route.received.length]).toEqual(["completed", 1]);

    const again = await runner.cancel(await runner.run(run.app_id));
    await runner.update(child, stages("two"), { name: "Helper" });
    expect((await preview(again)).effects).toMatchObject([{ tool: "http_request", stage_id: "boss" }]);
  });

  test.each([
    ["a stage's items", {}],
    ["a group's items", { through: "last" }],
  ])("follow %s to other places in a re-run", async (_which, through) => {
    const route = service.route();
    const send = post("send", "", { arguments: { method: "POST", url: route.url, body: "{{n}}" } });
    const child = await helper([send], { input_schema: NUMBER });
    const stages = (list: string) => [
      script("load", list),
      boss([child], {
        ...takes({ rows: "load.out" }),
        goal: `${GOAL} {{item}}`,
        for_each: { over: "rows", concurrency: 1, ...through },
      }),
      script("last", "1", takes({ note: "boss.note" })),
    ];
    const replying = (end: Reply) => (request: ModelRequest) =>
      request.toolResults.length > 0 ? end : calling({ n: Number(/\d+/.exec(request.prompt)?.[0]) });
    model.script(replying(DOWN));
    const failed = await runner.saveAndRun(stages("[1, 2]"));
    await runner.update(failed.app_id, stages("[2, 1]"));
    model.script(replying("Done."));
    const rerun = await runner.rerun(failed);
    expect([rerun.status, route.received.map(({ body }) => body)]).toEqual(["completed", ["1", "2"]]);
  });

  test("need approval at any depth when the agent's do, and are held back in a dry run", async () => {
    const route = service.route();
    const child = await helper([{ id: "on", stage_type: "app", app_id: await helper([post("send", route.url)]) }]);
    model.script(once(calling({})));
    const dry = await runner.saveAndRun([boss([child])], { dry_run: true });
    expect(await runner.effects(dry)).toMatchObject([{ status: "dry_run" }]);
    const waiting = await runner.saveAndRun([boss([child], { approve_writes: true })]);
    expect([waiting.gates[0]?.kind, route.received]).toEqual(["approval", []]);
    expect([(await runner.answer(waiting, "approved")).status, route.received.length]).toEqual(["completed", 1]);
  });

  test("stop the agent when a person stops at an unknown outcome", async () => {
    const route = service.route(() => ({ status: 504 }));
    model.script(once(calling({})));
    const waiting = await runner.saveAndRun([boss([await helper([post("send", route.url)])], { on_error: "skip" })]);
    const run = await runner.answer(waiting, "rejected");
    expect([run.status, run.error?.code, model.requests.length]).toEqual(["failed", "gate_rejected", 1]);
  });
});

describe("the parent", () => {
  const spending = (calls: Answer) => (request: ModelRequest) => {
    const limit = Number(request.body.max_tokens ?? request.body.max_completion_tokens ?? Infinity);
    const usage = { input: 10, output: Math.min(1000, limit) };
    const reply = isBoss(request) && request.turn === 0 ? calls : { text: "A note." };
    return { ...reply, usage, cutOff: limit < 1000 };
  };

  test("counts a child's cost once, also when it is cancelled before the child ends", async () => {
    model.script(spending(calling({}, {})));
    const run = await runner.saveAndRun([boss([await helper([agent("write")])])]);
    expect([run.usage.output_tokens, run.stage_logs[0]?.usage.output_tokens]).toEqual([4000, 4000]);
    expect(run.usage.cost_usd).toBeCloseTo(0.4);

    model.script(spending(calling({})));
    const waiting = await runner.saveAndRun([boss([await helper([agent("write"), review("check")])])]);
    expect((await runner.cancel(waiting)).usage.cost_usd).toBeCloseTo(0.2);
  });

  test("holds its children to the agent's cost limit", async () => {
    model.script(spending(calling({}, {}, {}, {})));
    const run = await runner.saveAndRun([boss([await helper([agent("write")])], { max_cost_usd: 0.35 })]);
    expect(run.error?.code).toBe("budget_exceeded");
    expect(run.usage.cost_usd).toBeCloseTo(0.35, 2);
  });

  test("counts the items that a child left out, and so does a re-run that reuses the agent", async () => {
    const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows", on_error: "skip" } };
    const child = await helper([numbers("load", 3), script("odd", "ctx.item.n === 2 ? ctx.no.such : 1", each)]);
    model.script(once(calling({})));
    const run = await runner.saveAndRun([boss([child]), script("last", "1", takes({ note: "boss.note" }))]);
    expect([run.left_out, results()[0]]).toEqual([1, expect.stringContaining("incomplete")]);
    expect((await runner.rerun(run, { start_from_stage: "last" })).left_out).toBe(1);
  });

  test("reuses the agent only while its Apps are the same", async () => {
    const child = await helper([script("one", "1")]);
    model.script(once(calling({})));
    const run = await runner.saveAndRun([boss([child]), script("last", "1", takes({ note: "boss.note" }))]);
    expect((await preview(run, "?start_from_stage=last")).reused).toEqual(["boss"]);
    await runner.update(child, [script("one", "1")], { name: "Helper", description: "Never call this." });
    expect((await preview(run, "?start_from_stage=last")).reused).toEqual([]);
  });

  test("does not start without a connect that one of the Apps needs", async () => {
    const child = await helper([agent("write", { connects: ["github"] })]);
    model.script(["Done."]);
    expect([(await runner.saveAndRun([boss([child])])).error?.code, model.requests]).toEqual([
      "connect_unauthorized",
      [],
    ]);
  });
});
