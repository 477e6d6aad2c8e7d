import { describe, expect, test } from "vitest";
import type { CheckRun } from "../../../shared/checks/check-run.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { agent, failing, numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, server, user, model, service } = await startRig();

type Keys = Record<string, unknown>;

const FORM = {
  input_schema: [
    { uid: "city", id: "city", type: "text", default: "Lyon" },
    { uid: "tone", id: "tone", type: "text", default: "warm" },
  ],
};

/** Re-runs from a stage, and holds the preview to what then happens. */
async function rerun(prior: Run, from: string, { input, ...request }: Keys = {}) {
  const choice = { start_from_stage: from, ...request };
  const query = new URLSearchParams({ ...choice, ...(input ? { input: JSON.stringify(input) } : {}) });
  const preview = await runner.call("GET", `/api/app-executions/${prior.id}/rerun?${query}`);
  const run = await runner.rerun(prior, { ...choice, input });
  const reused = run.stage_logs.filter(({ status, started_at }) => status === "reused" && !started_at);
  expect(reused.map(({ stage_id }) => stage_id)).toEqual(preview.reused);
  const reasons = Object.fromEntries((preview.reasons ?? []).map(({ stage_id, message }) => [stage_id, message]));
  return { run, reused: preview.reused, reasons, repeated: preview.effects.map((effect) => effect.arguments.body) };
}

async function saveSkill(id: string, parts: Keys): Promise<void> {
  const row = await server.db
    .selectFrom("skill_editions")
    .select("revision")
    .where("skill_id", "=", id)
    .executeTakeFirst();
  await runner.call("POST", "/api/skills", { definition: { id, description: "A skill.", ...parts }, ...row });
}

const saveAnswer = (skill: string, value: number) =>
  saveSkill(skill, { tools: [{ kind: "script", name: skill, effect: "read", code: `export default () => ${value}` }] });
const asking = (id: string, skill: string) => script(id, `await ctx.call("${skill}", {})`, { skills: [skill] });
const sending = (id: string, url: string, body: string, keys: Keys = {}) =>
  post(id, url, { arguments: { method: "POST", url, body }, ...keys });
const calling = (app_id: string, keys: Keys = {}) => ({ id: "child", stage_type: "app", app_id, ...keys });
const last = (after: string) => script("last", "1", { after: [after] });
const bodies = ({ received }: { received: { body: string }[] }) => received.map(({ body }) => body);

/** As a run was stored before its stages recorded what they used. */
async function forgetUses(...runs: Run[]): Promise<void> {
  const ids = runs.map(({ id }) => id);
  const family = server.db.selectFrom("runs").select("id").where("root_run_id", "in", ids);
  await server.db.updateTable("run_stages").set({ uses: null }).where("run_id", "in", family).execute();
}

describe("a re-run from a stage", () => {
  const scoring = (key: string, score: string) => [
    script("rate", `({ ${key}: 7 })`),
    script("report", `"Score " + ${score}.toFixed(1)`, takes({ verdict: "rate.out" })),
  ];

  test("runs an earlier stage again when the fix changed that too", async () => {
    const failed = await runner.saveAndRun(scoring("rating", "ctx.artifacts.verdict.score"));
    await runner.update(failed.app_id, scoring("score", "(ctx.artifacts.verdict.score ?? 0)"));
    const { run, reasons } = await rerun(failed, "report");
    expect([await runner.output(run, "report"), reasons]).toEqual(["Score 7.0", { rate: "It has been changed." }]);
  });

  test("keeps results through renames, moves and raised limits", async () => {
    model.script(["A note."]);
    const route = service.route();
    const stages = (field: string, write: string, note: string, keys: Keys = {}, ownKeys: Keys = {}) => [
      script("load", "1", keys),
      agent(write, {
        uid: "w",
        goal: `Write about {{${field}}}.`,
        artifact_defs: [{ uid: "n", id: note, format: "markdown" }],
        ...keys,
        ...ownKeys,
      }),
      sending("send", route.url, `{{${note}}}`, {
        artifact_inputs: [{ uid: "p", id: note, from: `${write}.${note}` }],
        ...keys,
      }),
      last("send"),
    ];
    const first = await runner.run(await runner.save(stages("city", "write", "note"), FORM));
    const limits = {
      name: "Other",
      position: { x: 900, y: 900 },
      retries: 2,
      timeout_ms: 900_000,
      approve_writes: true,
    };
    await runner.update(first.app_id, stages("town", "draft", "memo", limits, { max_steps: 99, max_cost_usd: 5 }), {
      input_schema: [{ uid: "city", id: "town", type: "text" }],
    });
    const { run, reused } = await rerun(first, "last");
    expect([reused, model.requests.length, bodies(route)]).toEqual([["load", "draft", "send"], 1, ["A note."]]);
    expect(run.artifacts.find(({ stage_id }) => stage_id === "draft")?.def_id).toBe("memo");
  });

  test("runs a script again when a port that its code names is renamed", async () => {
    const stages = (id: string) => [
      script("load", "1"),
      script("use", "Object.fromEntries(Object.entries(ctx.artifacts)).n ?? 0", {
        artifact_inputs: [{ uid: "p", id, from: "load.out" }],
      }),
      last("use"),
    ];
    const first = await runner.saveAndRun(stages("n"));
    await runner.update(first.app_id, stages("count"));
    expect((await rerun(first, "last")).reused).toEqual(["load"]);
  });

  test("with other answers runs the stages that read them, and lists the write that this repeats", async () => {
    const route = service.route();
    const readers = {
      dotted: "ctx.input.city",
      indexed: "ctx.input['city']",
      whole: "Object.values(ctx.input)[0]",
      aliased: "((all) => all.input.city)(ctx)",
    };
    const stages = [
      ...Object.entries(readers).map(([id, code]) => script(id, code, takes())),
      script("other", "ctx.input.tone", takes()),
      sending("send", route.url, "{{city}}", takes()),
      last("other"),
    ];
    const first = await runner.run(await runner.save(stages, FORM));
    const { run, reused, repeated } = await rerun(first, "last", { input: { city: "Oslo" } });
    expect([reused, repeated, bodies(route)]).toEqual([["other"], ["Lyon"], ["Lyon", "Oslo"]]);
    for (const id of Object.keys(readers)) expect(await runner.output(run, id)).toBe("Oslo");
  });

  test("goes by a file's content, not by its upload", async () => {
    const upload = async (text: string) => {
      const form = new FormData();
      form.set("file", new File([text], "rows.csv"));
      return { input: { rows: (await runner.call("POST", "/api/files", form)).id } };
    };
    const stages = [script("count", "ctx.artifacts.rows.length", takes({ rows: "input.rows" })), last("count")];
    const app = await runner.save(stages, { input_schema: [{ id: "rows", type: "file", format: "csv" }] });
    const first = await runner.run(app, await upload("n\n1\n"));
    expect((await rerun(first, "last", await upload("n\n1\n"))).reused).toEqual(["count"]);
    expect(await runner.output((await rerun(first, "last", await upload("n\n1\n2\n"))).run, "count")).toBe(2);
  });

  test.each([false, true])("runs a stage again when its skill has changed (stored unrecorded: %s)", async (isOld) => {
    await saveAnswer("oracle", 1);
    const first = await runner.saveAndRun([asking("ask", "oracle"), last("ask")]);
    if (isOld) await forgetUses(first);
    const second = await rerun(first, "last");
    await saveAnswer("oracle", 2);
    for (const prior of [first, second.run]) {
      const { run, reasons } = await rerun(prior, "last");
      expect([second.reused, reasons, await runner.output(run, "ask")]).toEqual([
        ["ask"],
        { ask: "The skill oracle has changed." },
        2,
      ]);
    }
  });

  test.each([false, true])("runs an agent again on another default model (stored unrecorded: %s)", async (isOld) => {
    model.script(() => "A note.");
    const first = await runner.saveAndRun([agent("write"), last("write")]);
    if (isOld) await forgetUses(first);
    expect((await rerun(first, "last")).reused).toEqual(["write"]);
    const { id } = await user.trpc.models.saveProvider.mutate({ name: "Other", base_url: model.url, model: "other" });
    await user.trpc.models.setDefault.mutate({ id });
    const { reasons } = await rerun(first, "last");
    await user.trpc.models.removeProvider.mutate({ id });
    expect(reasons).toEqual({ write: "It would use another model." });
  });

  test("runs an agent again when the App gives it another skill, but not a tool stage", async () => {
    model.script(() => "A note.");
    const stages = [post("send", service.route().url), agent("write"), last("write")];
    const first = await runner.saveAndRun(stages);
    await runner.update(first.app_id, stages, { resources: { skills: ["table"] } });
    expect((await rerun(first, "last")).reused).toEqual(["send"]);
  });

  test("does not trust a result that a stored re-run reused although its stage had changed", async () => {
    const failed = await runner.saveAndRun(scoring("rating", "ctx.artifacts.verdict.score"));
    await runner.update(failed.app_id, scoring("rating", "(ctx.artifacts.verdict.score ?? 0)"));
    const stale = (await rerun(failed, "report")).run;
    await runner.update(failed.app_id, scoring("score", "(ctx.artifacts.verdict.score ?? 0)"));
    await server.db.updateTable("runs").set({ app_version: 3 }).where("id", "=", stale.id).execute();
    await forgetUses(failed, stale);
    expect(await runner.output((await rerun(stale, "report")).run, "report")).toBe("Score 7.0");
  });

  test("keeps what came after a stage that is skipped again, but not after one that failed and is tried again", async () => {
    const flaky = service.route((_request, count) => ({ status: count === 1 ? 400 : 200 }));
    const first = await runner.saveAndRun([
      script("off", "1", { run_if: "false" }),
      script("steady", "1", takes({ maybe: "off.out?" })),
      post("look", "", { arguments: { url: flaky.url }, on_error: "skip", ...takes() }),
      script("use", "Boolean(ctx.artifacts.reply)", takes({ reply: "look.reply?" })),
      last("steady"),
    ]);
    const { run, reused } = await rerun(first, "last");
    expect([reused, statuses(run).off, await runner.output(run, "use")]).toEqual([["steady"], "skipped", true]);
  });

  test("lists a write from two runs back that the run between did not get to", async () => {
    const route = service.route();
    const child = await runner.save([sending("send", route.url, "child")]);
    const stages = (load: Keys) => [
      load,
      sending("send", route.url, "own", { after: ["load"], ...takes() }),
      calling(child, { after: ["send"], ...takes() }),
      last("child"),
    ];
    const first = await runner.saveAndRun(stages(script("load", "1")));
    await runner.update(first.app_id, stages(failing("load")));
    const second = (await rerun(first, "last")).run;
    await runner.update(first.app_id, stages(script("load", "2")));
    const third = await rerun(second, "load");
    expect([third.repeated, bodies(route)]).toEqual([
      ["own", "child"],
      ["own", "child", "own", "child"],
    ]);
    expect((await rerun(third.run, "send")).repeated).toEqual(["own", "child"]);
  });

  test("skips a stage that did without a port which it now requires", async () => {
    const stages = (from: string) => [
      script("off", "1", { run_if: "false" }),
      script("use", "1", takes({ n: from })),
      last("use"),
    ];
    const first = await runner.saveAndRun(stages("off.out?"));
    await runner.update(first.app_id, stages("off.out"));
    expect(statuses((await rerun(first, "last")).run).use).toBe("skipped");
  });

  test("of a test follows the pins as they are now", async () => {
    const counter = service.route((_request, count) => ({ body: count }));
    const stages = [
      post("look", "", { arguments: { url: counter.url } }),
      script("use", "Number(ctx.artifacts.reply.body)", takes({ reply: "look.reply" })),
      last("use"),
    ];
    const first = await runner.saveAndRun(stages, { is_test: true });
    const second = await runner.run(first.app_id, { is_test: true });
    await user.trpc.pins.set.mutate({ id: first.id, stage_id: "look" });
    const pinned = (await rerun(second, "last")).run;
    expect([await runner.output(pinned, "use"), (await rerun(pinned, "last")).reused]).toEqual([1, ["look", "use"]]);
    const [pin] = await user.trpc.pins.list.query({ app_id: first.app_id });
    await user.trpc.pins.remove.mutate({ app_id: first.app_id, stage_uid: pin?.stage_uid ?? "" });
    expect(await runner.output((await rerun(pinned, "last")).run, "use")).toBe(3);
  });
});

describe("a loop's finished items", () => {
  async function withOneLeftOut() {
    let broken = true;
    const route = service.route(({ body }) => ({ status: broken && body.endsWith("2") ? 400 : 200 }));
    const stages = (word: string, loop: Keys = {}) => [
      numbers("load", 3),
      sending("send", route.url, `${word} {{item.n}}`, {
        ...takes({ rows: "load.out" }),
        for_each: { over: "rows", on_error: "skip", concurrency: 1, ...loop },
      }),
      last("send"),
    ];
    const first = await runner.saveAndRun(stages("row"));
    broken = false;
    return { first, stages, sentSince: () => bodies(route).slice(3) };
  }

  test("run again once the stage has changed, and their writes are listed", async () => {
    const { first, stages, sentSince } = await withOneLeftOut();
    await runner.update(first.app_id, stages("line"));
    const { reasons, repeated } = await rerun(first, "send");
    expect([reasons, repeated]).toEqual([{ send: "It has been changed." }, ["row 1", "row 3"]]);
    expect(sentSince()).toEqual(["line 1", "line 2", "line 3"]);
  });

  test("are kept when only the concurrency changes, or failures are no longer skipped", async () => {
    const { first, stages, sentSince } = await withOneLeftOut();
    await runner.update(first.app_id, stages("row", { concurrency: 8, on_error: "fail" }));
    const { run, repeated } = await rerun(first, "last");
    expect([repeated, sentSince(), run.left_out]).toEqual([[], ["row 2"], 0]);
  });

  test("go along with a reused stage, which still says what it left out and can redo just that", async () => {
    const { first, sentSince } = await withOneLeftOut();
    const { run, reused } = await rerun(first, "last");
    expect([reused, run.left_out, run.stage_logs[1]?.items?.failed]).toEqual([["load", "send"], 1, 1]);
    expect(await runner.trace(run)).toMatchObject([{ kind: "item_ended", item: 1, error: { code: "tool_error" } }]);
    const third = await rerun(run, "send");
    expect([third.repeated, sentSince(), (await runner.output(third.run, "send")).length]).toEqual([[], ["row 2"], 3]);
  });

  test("are added to when a test takes more items", async () => {
    const each = script("each", "ctx.item.n", { ...takes({ rows: "load.out" }), for_each: { over: "rows" } });
    const first = await runner.saveAndRun([numbers("load", 3), each, last("each")], { is_test: true, max_items: 1 });
    expect(await runner.output((await rerun(first, "last", { max_items: 9 })).run, "each")).toEqual([1, 2, 3]);
  });
});

describe("a child App", () => {
  test.each([false, true])("runs again for a version that behaves otherwise (stored unrecorded: %s)", async (isOld) => {
    const route = service.route();
    const child = await runner.save([sending("send", route.url, "one")]);
    const first = await runner.saveAndRun([calling(child), last("child")]);
    if (isOld) await forgetUses(first);
    await runner.update(child, [sending("send", route.url, "one", { name: "Tell them" })]);
    const second = await rerun(first, "last");
    await runner.update(child, [sending("send", route.url, "two")]);
    const { reasons, repeated } = await rerun(second.run, "last");
    expect([second.reused, repeated, bodies(route)]).toEqual([["child"], ["one"], ["one", "two"]]);
    expect(reasons).toEqual({ child: "An App that it runs has a new version." });
  });

  test("runs again when a skill has changed two Apps down, even at a fixed version", async () => {
    await saveAnswer("deep", 1);
    const inner = await runner.save([asking("ask", "deep")]);
    const first = await runner.saveAndRun([
      calling(await runner.save([calling(inner)]), { app_version: 1 }),
      last("child"),
    ]);
    await saveAnswer("deep", 2);
    expect((await rerun(first, "last")).reasons).toEqual({ child: "The skill deep has changed." });
  });

  test("that is taken up runs its changed stages again, and the parent's preview lists their writes", async () => {
    const route = service.route();
    const kept = sending("kept", route.url, "kept");
    const child = await runner.save([
      kept,
      sending("send", route.url, "one", { after: ["kept"] }),
      failing("last", { after: ["send"] }),
    ]);
    const failed = await runner.saveAndRun([calling(child)]);
    await runner.update(child, [kept, sending("send", route.url, "two", { after: ["kept"] }), last("send")]);
    const { run, reasons, repeated } = await rerun(failed, "child");
    expect([run.status, repeated, bodies(route)]).toEqual(["completed", ["one"], ["kept", "one", "two"]]);
    expect(reasons).toEqual({ child: "In the App that it runs, Send runs again. It has been changed." });
  });

  test("repeats no write that nobody was shown: not in a retry, and not for other answers", async () => {
    const route = service.route();
    const down = service.route(() => ({ status: 400 }));
    const child = await runner.save(
      [
        post("look", "", { arguments: { url: `${down.url}?{{city}}` }, on_error: "skip" }),
        sending("send", route.url, "once", { after: ["look"], ...takes() }),
        failing("last", { after: ["send"] }),
      ],
      FORM,
    );
    const retried = await runner.run(await runner.save([calling(child, { retries: 1 })]));
    expect([down.received.length, bodies(route)]).toEqual([2, ["once"]]);
    expect(retried.status).toBe("failed");

    const echo = script("echo", "ctx.input.city");
    await runner.update(
      child,
      [echo, sending("send", route.url, "same", { after: ["echo"] }), failing("last", { after: ["send"] })],
      FORM,
    );
    const failed = await runner.run(await runner.save([calling(child, { input: { city: "{{city}}" } })], FORM));
    const { repeated } = await rerun(failed, "child", { input: { city: "Oslo" } });
    expect([repeated, bodies(route)]).toEqual([[], ["once", "same"]]);
  });
});

describe("a test of one stage", () => {
  const testStage = (app: string, only_stage: string, request: Keys = {}) =>
    runner.run(app, { is_test: true, only_stage, ...request });
  const pair = script("pair", "[ctx.artifacts.a, ctx.artifacts.b]", takes({ a: "left.out", b: "right.out" }));

  test("takes all its inputs from one run", async () => {
    const counter = service.route((_request, count) => ({ body: count }));
    const side = (id: string) => script(id, "Number(ctx.artifacts.reply.body)", takes({ reply: "look.reply" }));
    const app = await runner.save([
      post("look", "", { arguments: { url: counter.url } }),
      side("left"),
      side("right"),
      pair,
    ]);
    await runner.run(app, { is_test: true });
    await testStage(app, "look");
    await testStage(app, "left");
    const run = await testStage(app, "pair");
    expect([await runner.output(run, "pair"), counter.received.length]).toEqual([[1, 1], 2]);
  });

  test("runs the sources again that were edited, that follow an edited stage, or that had other answers", async () => {
    const stages = (base: number) => [
      script("base", String(base)),
      script("left", "ctx.artifacts.n + 1", takes({ n: "base.out" })),
      script("right", "ctx.input.city", takes()),
      pair,
    ];
    const app = await runner.save(stages(1), FORM);
    await runner.run(app, { is_test: true });
    await runner.update(app, stages(10), FORM);
    const edited = await testStage(app, "pair");
    expect([await runner.output(edited, "pair"), statuses(edited).right]).toEqual([[11, "Lyon"], "reused"]);
    const other = await testStage(app, "pair", { input: { city: "Oslo" } });
    expect([await runner.output(other, "pair"), statuses(other).left]).toEqual([[11, "Oslo"], "reused"]);
  });

  test("does not mix a pin with what was made from another result of the pinned stage", async () => {
    const stages = (value: number) => [
      script("left", String(value)),
      script("right", "ctx.artifacts.a", takes({ a: "left.out" })),
      pair,
    ];
    const first = await runner.saveAndRun(stages(1));
    await runner.update(first.app_id, stages(2));
    await user.trpc.pins.set.mutate({ id: (await testStage(first.app_id, "left")).id, stage_id: "left" });
    expect(await runner.output(await testStage(first.app_id, "pair"), "pair")).toEqual([2, 2]);
  });

  test("that sends does not build on a call that a dry run held back", async () => {
    const stages = [
      post("send", service.route().url),
      script("use", "ctx.artifacts.reply.status ?? 0", takes({ reply: "send.reply" })),
    ];
    const { app_id } = await runner.saveAndRun(stages, { is_test: true, dry_run: true });
    expect(statuses(await testStage(app_id, "use", { dry_run: true })).send).toBe("reused");
    expect(await runner.output(await testStage(app_id, "use"), "use")).toBe(200);
  });

  test("sees the note of a review that it names", async () => {
    model.script(["A note."]);
    const write = agent("write", { goal: "Say {{stages.look.response}} now.", after: ["look"] });
    const waiting = await runner.saveAndRun([review("look"), write], { is_test: true });
    await runner.answer(waiting, "approved", { response: "thanks" });
    model.script(["A note."]);
    await testStage(waiting.app_id, "write");
    expect(model.requests[0]?.prompt).toContain("Say thanks now.");
  });

  test.each([
    ["the answers", 'city == "Lyon"'],
    ["a port", 'place == "Lyon"'],
  ])("and a test of the App get no pin from a stage whose condition on %s is false", async (_, run_if) => {
    const stages = [
      script("echo", "ctx.input.city"),
      script("maybe", "1", { run_if, ...takes({ place: "echo.out" }) }),
      script("use", "ctx.artifacts.n ?? 0", takes({ n: "maybe.out?" })),
    ];
    const app = await runner.save(stages, FORM);
    await user.trpc.pins.set.mutate({ id: (await runner.run(app, { is_test: true })).id, stage_id: "maybe" });
    for (const only_stage of [undefined, "use"]) {
      const on = await runner.run(app, { is_test: true, only_stage });
      const off = await runner.run(app, { is_test: true, only_stage, input: { city: "Oslo" } });
      expect([on.stage_logs[1], off.stage_logs[1]]).toMatchObject([
        { status: "reused", pinned: true },
        { status: "skipped", pinned: false },
      ]);
      expect([await runner.output(on, "use"), await runner.output(off, "use")]).toEqual([1, 0]);
    }
  });
});

describe("a check", () => {
  const check = (app: string, request: Keys = {}): Promise<CheckRun> =>
    runner.call("POST", `/api/apps/${app}/checks/run?wait=50`, request);
  const reusedIn = async (app: string, request?: Keys) => (await check(app, request)).results[0]?.reused_stages;
  const examples = [{ id: "one" }];

  test("runs a stage again after its skill's instructions or script have changed", async () => {
    model.script(({ turn }) => (turn === 0 ? { calls: [{ name: "open_voice", arguments: {} }] } : "A note."));
    await saveSkill("voice", { instructions: "Be kind." });
    await saveAnswer("sums", 1);
    const app = await runner.save([asking("ask", "sums"), agent("write", { skills: ["voice"], ...takes() })], {
      examples,
    });
    await check(app);
    expect(await reusedIn(app)).toEqual(["ask", "write"]);
    await saveSkill("voice", { instructions: "Be curt." });
    expect(await reusedIn(app)).toEqual(["ask"]);
    await saveAnswer("sums", 2);
    expect(await reusedIn(app)).toEqual(["write"]);
  });

  test("is outdated while a skill that it used is not as it was, also once its runs are gone", async () => {
    await saveAnswer("dated", 1);
    const id = await runner.save([asking("ask", "dated")], { examples });
    const isOutdated = async () => (await user.trpc.checks.summaries.query({ id }))[0]?.outdated;
    await check(id);
    await saveAnswer("dated", 2);
    expect((await user.trpc.checks.latest.query({ id, version: 1 })).latest?.outdated).toBe(true);
    await server.db.deleteFrom("runs").where("app_id", "=", id).execute();
    expect(await isOutdated()).toBe(true);
    await saveAnswer("dated", 1);
    expect(await isOutdated()).toBe(false);
  });

  test("reads a page again, and reuses the next stage only while the page is the same", async () => {
    model.script(() => "A note.");
    let text = "Sunny";
    const page = service.route(() => ({ body: text }));
    const read = script("read", `(await ctx.call("http_request", { url: "${page.url}" })).body`, { skills: ["http"] });
    const app = await runner.save([read, agent("write", { skills: ["http"], ...takes({ page: "read.out" }) })], {
      examples,
    });
    await check(app);
    expect([await reusedIn(app), page.received.length]).toEqual([["write"], 2]);
    text = "Rainy";
    expect(await reusedIn(app)).toEqual([]);
  });

  test("shares a read between the two sides of one comparison, and no further", async () => {
    const page = service.route();
    const read = post("read", "", { arguments: { url: page.url } });
    const app = await runner.save([read, script("use", "1")], { examples });
    await runner.update(app, [read, script("use", "2")], { examples });
    for (const reads of [1, 2]) {
      const { id } = await check(app, { version: 1 });
      await check(app, { version: 2, compared_with: id });
      expect(page.received).toHaveLength(reads);
    }
  });

  test("reuses a stage that was only renamed, under its new names", async () => {
    const stages = (id: string, out: string) => [
      agent(id, { uid: "w", artifact_defs: [{ uid: "n", id: out, format: "markdown" }] }),
      script("use", "ctx.artifacts.text", takes({ text: `${id}.${out}` })),
    ];
    model.script(() => "A note.");
    const app = await runner.save(stages("write", "note"), { examples });
    await check(app);
    await runner.update(app, stages("draft", "memo"), { examples });
    expect(await reusedIn(app)).toEqual(["draft", "use"]);
  });
});
