import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { startRig } from "../testing/rig.ts";
import { pendingGatePath, statuses } from "../testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../testing/stages.ts";

const { runner, service, model, user } = await startRig();

const each = (through: string, keys = {}) => ({
  for_each: { over: "rows", through, ...keys },
  ...takes({ rows: "load.out" }),
});

test("each item goes through all the stages, and the results are gathered in order", async () => {
  const run = await runner.saveAndRun([
    numbers("load", 5),
    script("square", "ctx.item.n ** 2", each("label")),
    script("odd", "'odd'", { ...takes(), after: ["square"], run_if: "item.n % 2 == 1" }),
    script(
      "label",
      "[ctx.item.n, ctx.artifacts.n, ctx.artifacts.odd].join(':')",
      takes({ n: "square.out", odd: "odd.out?" }),
    ),
    script(
      "report",
      "[ctx.artifacts.labels, ctx.artifacts.odd.length]",
      takes({ labels: "label.out", odd: "odd.out" }),
    ),
  ]);
  expect(await runner.output(run, "report")).toEqual([["1:1:odd", "2:4:", "3:9:odd", "4:16:", "5:25:odd"], 3]);
  expect(Object.values(statuses(run))).toEqual(Array(5).fill("completed"));
  expect(run.stage_logs[1]?.items).toEqual({ total: 5, available: 5, completed: 5, failed: 0 });
});

test("an item that is approved goes on while the others wait, and its gates are one list", async () => {
  const route = service.route();
  const run = await runner.saveAndRun([
    numbers("load", 12),
    script("make", "ctx.item.n", each("send")),
    review("check"),
    post("send", route.url, { arguments: { method: "POST", url: route.url, body: "n={{out}}" } }),
  ]);
  const similar = await runner.call("GET", `${pendingGatePath(run)}/similar`);
  expect(similar.gates.map(({ item }) => item)).toEqual([...Array(12).keys()]);
  const [{ id: fourth }] = similar.gates.splice(3, 1);
  await runner.call("POST", `/api/app-executions/${run.id}/gates/${fourth}?wait=50`, {
    action: "approved",
    artifacts: { out: "44" },
  });
  expect(route.received.map(({ body }) => body)).toEqual(["n=44"]);
  const rest = await runner.read(run);
  await runner.call("POST", `${pendingGatePath(rest)}/similar`, {
    action: "approved",
    gates: similar.gates.map(({ id }) => id),
  });
  await expect.poll(async () => (await runner.read(run)).status).toBe("completed");
  expect(route.received).toHaveLength(12);
});

test("an item that is approved goes on while another is still at work", async () => {
  const [slow, sent] = [service.route(({ path }) => (path.endsWith("1") ? "hang" : undefined)), service.route()];
  const started = await runner.start(
    await runner.save([
      numbers("load", 2),
      post("make", `${slow.url}?n={{item.n}}`, each("send")),
      review("check"),
      post("send", sent.url),
    ]),
  );
  await expect.poll(async () => (await runner.read(started)).gates.length).toBe(1);
  await runner.call("POST", pendingGatePath(await runner.read(started)), { action: "approved" });
  await expect.poll(() => sent.received.length).toBe(1);
  expect((await runner.read(started)).gates).toHaveLength(1);
  await runner.cancel(started);
});

test("a failed item fails the run, or is left out and counted once", async () => {
  const stages = (keys = {}) => [
    numbers("load", 3),
    script("first", "ctx.item.n", each("second", { concurrency: 1, ...keys })),
    script("second", "ctx.item.n === 2 ? ctx.nothing.here : ctx.item.n"),
    review("check"),
  ];
  const failed = await runner.saveAndRun(stages());
  expect(failed.error).toMatchObject({ stage_id: "second", message: expect.stringMatching(/^Item 2 of 3 failed/) });
  const waiting = await runner.saveAndRun(stages({ on_error: "skip" }));
  expect((await runner.call("GET", pendingGatePath(waiting))).failures).toMatchObject([
    { count: 1, items: [{ label: "Row 2" }] },
  ]);
  const done = await runner.answer(waiting, "approved");
  expect([await runner.output(done, "second"), done.left_out]).toEqual([[1, 3], 1]);
});

test("a failed item takes its open gate along", async () => {
  const run = await runner.saveAndRun([
    numbers("load", 1),
    script("first", "1", each("last", { on_error: "skip" })),
    review("slow"),
    review("quick", takes({ out: "first.out" })),
    script("last", "1", takes({ a: "slow.out", b: "quick.out" })),
  ]);
  const done = await runner.answer(run, "rejected");
  expect([done.status, done.left_out, done.gates.map(({ status }) => status).sort()]).toEqual([
    "completed",
    1,
    ["cancelled", "rejected"],
  ]);
});

test("each item has its own loop, and its own route", async () => {
  model.script(({ prompt }) => (prompt.includes("Longer") ? "long" : "short"));
  const route = service.route();
  let run = await runner.saveAndRun([
    numbers("load", 3),
    { id: "sort", stage_type: "route", routes: [{ id: "big", when: "item.n > 1" }, { id: "small" }], ...each("check") },
    post("tell", route.url, { ...takes(), after: ["sort.small"] }),
    agent("draft", { ...takes(), after: ["sort.big"] }),
    review("check", { repeat: { from: "draft" } }),
  ]);
  const open = (item: number) => run.gates.find((gate) => gate.status === "pending" && gate.item === item);
  const answer = (item: number, body: object) =>
    runner.call("POST", `/api/app-executions/${run.id}/gates/${open(item)?.id}?wait=50`, body);
  run = await answer(2, { action: "changes_requested", response: "Longer" });
  expect([open(1)?.round, open(2)?.round, route.received.length]).toEqual([1, 2, 1]);
  run = await answer(2, { action: "approved" });
  run = await answer(1, { action: "approved" });
  expect(await runner.output(run, "check")).toBe("short\n\nlong");
});

test("groups nest three deep, and what an inner one leaves out is counted", async () => {
  const list = { artifact_defs: [{ id: "out", format: "json", schema: { type: "array" } }] };
  const over = (source: string, keys = {}) => ({
    for_each: { over: "list", through: "leaf", ...keys },
    ...takes({ list: source }),
  });
  const run = await runner.saveAndRun([
    numbers("load", 2),
    script("a", "[1, 2].map((n) => ctx.item.n * 10 + n)", { ...each("leaf"), ...list }),
    script("b", "[1, 2].map((n) => ctx.item * 10 + n)", { ...over("a.out"), ...list }),
    script("leaf", "ctx.item === 221 ? ctx.nothing.here : ctx.item", over("b.out", { on_error: "skip" })),
  ]);
  expect([await runner.output(run, "leaf"), run.left_out]).toEqual([
    [
      [
        [111, 112],
        [121, 122],
      ],
      [[211, 212], [222]],
    ],
    1,
  ]);
});

test("no items give empty results, kept columns reach every table, and files come as one zip", async () => {
  const stages = (count: number) => [
    numbers("load", count),
    script("file", "'page ' + ctx.item.n", {
      ...each("table", { keep_columns: ["n"] }),
      artifact_defs: [{ id: "out", format: "file" }],
    }),
    script("table", "[{ twice: ctx.item.n * 2 }]", {
      artifact_defs: [{ id: "out", format: "csv", columns: ["twice"] }],
    }),
    script("all", "ctx.artifacts.out"),
  ];
  expect(await runner.output(await runner.saveAndRun(stages(0)), "all")).toEqual([]);
  const run = await runner.saveAndRun(stages(2));
  expect(await runner.output(run, "all")).toEqual([
    { n: 1, twice: "2" },
    { n: 2, twice: "4" },
  ]);
  const zip = await user.fetch(
    `/api/artifacts/${run.artifacts.find(({ stage_id }) => stage_id === "file")?.id}/download`,
  );
  const files = Object.values(unzipSync(new Uint8Array(await zip.arrayBuffer())));
  expect(files.map((bytes) => Buffer.from(bytes).toString())).toEqual(["page 1", "page 2"]);
});

test("a child run in a group is one for each item", async () => {
  const child = await runner.save([script("echo", "ctx.input.n + 1")], { input_schema: [{ id: "n", type: "number" }] });
  const run = await runner.saveAndRun([
    numbers("load", 3),
    {
      id: "call",
      stage_type: "app",
      app_id: child,
      input: { n: "{{item.n}}" },
      artifact_defs: [{ id: "out", format: "json" }],
      ...each("last"),
    },
    script("last", "ctx.artifacts.out * 2"),
  ]);
  expect(await runner.output(run, "last")).toEqual([4, 6, 8]);
});

test("a test takes the first items, a test of one stage takes it alone, and a group is pinned whole", async () => {
  const route = service.route();
  const app = await runner.save([
    numbers("load", 5),
    script("make", "ctx.item.n", each("send")),
    script("more", "ctx.artifacts.out + 1"),
    post("send", route.url),
  ]);
  const alone = await runner.run(app, { is_test: true, only_stage: "more", max_items: 2 });
  expect([await runner.output(alone, "more"), statuses(alone).send, route.received.length]).toEqual([
    [2, 3],
    "skipped",
    0,
  ]);
  const whole = await runner.run(app, { is_test: true, max_items: 3 });
  await runner.call("POST", `/api/app-executions/${whole.id}/stages/more/pin`);
  const pinned = await runner.run(app, { is_test: true });
  expect([await runner.output(pinned, "more"), route.received.length]).toEqual([[2, 3, 4], 3]);
});

const size = {
  id: "size",
  stage_type: "route",
  ...takes(),
  routes: [{ id: "large", when: "amount > 5" }, { id: "small" }],
};

test.each([
  ["a route outside it", 2, {}, { after: ["size.large"] }],
  ["a route outside it, with no items", 0, {}, { after: ["size.large"] }],
  ["a condition on the form", 2, { run_if: "amount > 5" }, {}],
  ["a condition on the form, with no items", 0, { run_if: "amount > 5" }, {}],
  ["a condition on a stage outside it", 2, {}, { run_if: "stages.size.route == 'large'", after: ["size"] }],
])("a stage of a group that %s rules out is skipped, and so is what needs it", async (_what, count, first, last) => {
  const app = await runner.save(
    [
      numbers("load", count),
      size,
      script("a", "1", { ...each("b"), ...first }),
      script("b", "2", { ...takes({ x: "a.out" }), ...last }),
      script("other", "[7]", { ...takes(), after: ["size.small"] }),
      script("only", "1", takes({ y: "b.out" })),
      script("meet", "ctx.artifacts.v", { artifact_inputs: [{ id: "v", from: ["b.out", "other.out"] }] }),
    ],
    { input_schema: [{ id: "amount", type: "number" }] },
  );
  const small = await runner.run(app, { input: { amount: 1 } });
  expect([statuses(small).only, await runner.output(small, "meet")]).toEqual(["skipped", [7]]);
  const large = await runner.run(app, { input: { amount: 9 } });
  expect([statuses(large).only, await runner.output(large, "meet")]).toEqual(["completed", Array(count).fill(2)]);
});

test("a stage that no item happened to reach gives an empty result", async () => {
  const run = await runner.saveAndRun([
    numbers("load", 2),
    script("a", "1", { ...each("b"), run_if: "item.n > 5" }),
    script("b", "2", { ...takes({ x: "a.out" }), run_if: "true" }),
    script("report", "ctx.artifacts.y.length", takes({ y: "b.out" })),
  ]);
  expect(await runner.output(run, "report")).toBe(0);
});
