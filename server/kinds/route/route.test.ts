import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { script, takes } from "../../kernel/testing/stages.ts";

const { runner, model } = await startRig();

const form = { input_schema: [{ id: "size", type: "number" }] };
const sort = {
  id: "sort",
  stage_type: "route",
  routes: [{ id: "large", when: "size > 100" }, { id: "medium", when: "size > 10" }, { id: "small" }],
};
const on = (route: string) => script(route, `'${route}'`, { after: [`sort.${route}`] });
const idle = (id: string, after: string[]) => ({
  id,
  stage_type: "script",
  script_code: "export default () => null;",
  after,
  ...takes(),
});

test("the first route that fits is taken, with its reason, and a merged port takes whichever ran", async () => {
  const merge = script("merge", "[ctx.artifacts.out]", {
    artifact_inputs: [{ from: ["large.out", "medium.out", "small.out"] }],
  });
  const app = await runner.save([sort, on("large"), on("medium"), on("small"), merge], form);
  for (const [size, route] of [
    [500, "large"],
    [50, "medium"],
    [5, "small"],
  ] as const) {
    const run = await runner.run(app, { input: { size } });
    expect([await runner.output(run, "merge"), run.stage_logs[0]?.route]).toEqual([[route], route]);
    expect(Object.values(statuses(run)).filter((status) => status === "skipped")).toHaveLength(2);
    expect((await runner.trace(run))[0]).toMatchObject({ kind: "route", route, reasons: [`size is ${size}`] });
  }
});

test("what waits only for stages of a route is on it, and runs where routes meet", async () => {
  const app = await runner.save(
    [
      sort,
      idle("first", ["sort.large"]),
      idle("second", ["first"]),
      idle("other", ["sort.medium"]),
      idle("either", ["second", "other"]),
      idle("shortcut", ["second", "sort.small"]),
      idle("two_exits", ["sort.large", "sort.small"]),
      idle("strict", ["either", "sort.medium"]),
    ],
    form,
  );
  const ran = async (size: number) =>
    (await runner.run(app, { input: { size } })).stage_logs
      .flatMap(({ stage_id, status }) => (status === "completed" ? stage_id : []))
      .slice(1);
  expect(await ran(500)).toEqual(["first", "second", "either", "shortcut", "two_exits"]);
  expect(await ran(50)).toEqual(["other", "either", "strict"]);
  expect(await ran(5)).toEqual(["shortcut", "two_exits"]);
});

test("a loop and a group on a route that is not taken are skipped whole", async () => {
  const run = await runner.run(
    await runner.save(
      [
        script("list", "[1]"),
        sort,
        script("loop", "1", { after: ["sort.large"], repeat: { from: "loop", until: "out > 5" } }),
        script("group", "1", { after: ["sort.large"], for_each: { over: "out", through: "end" } }),
        script("end", "1"),
        idle("after", ["loop", "end"]),
      ],
      form,
    ),
    { input: { size: 1 } },
  );
  expect([run.status, Object.values(statuses(run)).slice(2)]).toEqual(["completed", Array(4).fill("skipped")]);
});

test("a model chooses by the descriptions, and is held to the routes", async () => {
  model.script(['{"reason": "Hm.", "route": "sales"}', '{"reason": "It asks for money back.", "route": "billing"}']);
  const routes = [
    { id: "billing", description: "Charges and refunds" },
    { id: "bug", description: "Something is broken" },
  ];
  const run = await runner.saveAndRun([
    script("mail", "'Please refund me'"),
    { id: "sort", stage_type: "route", goal: "Which team should answer this mail?", routes },
    on("billing"),
    on("bug"),
  ]);
  expect(model.requests[0]?.prompt).toMatch(/billing: Charges and refunds.*Please refund me/s);
  expect(statuses(run)).toMatchObject({ billing: "completed", bug: "skipped" });
  expect((await runner.trace(run)).find(({ kind }) => kind === "route")).toMatchObject({
    reasons: ["It asks for money back."],
  });
});

test("a model that chooses is shown the form's answers, and chooses again when they change", async () => {
  model.script(['{"reason": "Big.", "route": "large"}', '{"reason": "Tiny.", "route": "small"}']);
  const routes = [{ id: "large", description: "The size is over 500" }, { id: "small" }];
  const app = await runner.save(
    [{ id: "sort", stage_type: "route", goal: "How big is it?", routes }, on("large")],
    form,
  );
  const first = await runner.run(app, { input: { size: 777 } });
  expect(model.requests[0]?.prompt).toContain("777");
  const second = await runner.rerun(first, { start_from_stage: "large", input: { size: 3 } });
  expect(statuses(second)).toEqual({ sort: "completed", large: "skipped" });
});
