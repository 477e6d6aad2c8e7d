import { expect, test } from "vitest";
import type { CheckRun } from "../../../shared/checks/check-run.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, numbers, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, model, user } = await startRig();

type Written = [artifact: string, kind: "equals" | "contains", value: string | number | (string | number)[]];
const asChecks = (checks: Written[]) => checks.map(([artifact, kind, value]) => ({ artifact, kind, value }));
const example = (input: object, ...checks: Written[]) => ({
  examples: [{ id: "one", input, checks: asChecks(checks) }],
});
const check = (app: string): Promise<CheckRun> => runner.call("POST", `/api/apps/${app}/checks/run?wait=50`);
/** An empty one is a pass. */
const reasons = async (app: string) => (await check(app)).results[0]?.checks.map(({ reason }) => reason);

async function keep(run: Run, ...checks: Written[]): Promise<string> {
  const { id } = await user.trpc.examples.save.mutate({ execution_id: run.id, name: "Kept" });
  await user.trpc.examples.update.mutate({ id, name: "Kept", checks: asChecks(checks) });
  return id;
}

test("the last round is graded, no round is reused, and a later stage is reused only for the same last round", async () => {
  const stages = (until: string) => [agent("draft", { repeat: { from: "draft", until } }), agent("sum_up")];
  const keys = example({}, ["draft.note", "equals", "Two"], ["sum_up.note", "equals", "Of two"]);
  const app = await runner.save(stages("round == 2"), keys);
  model.script(["One", "Two", "Of two"]);
  expect(await reasons(app)).toEqual(["", ""]);
  model.script(["One", "Two"]);
  expect([(await check(app)).results[0]?.reused_stages, model.requests.length]).toEqual([["sum_up"], 2]);
  await runner.update(app, stages("round == 1"), keys);
  model.script(["One", "Of one"]);
  expect(await reasons(app)).toEqual(["It is “One”.", "It is “Of one”."]);
});

test("a child App in a loop is reused round by round", async () => {
  const child = await runner.save([agent("idea")]);
  const artifact_defs = [{ id: "note", format: "markdown" }];
  const all = script("all", "[...(ctx.previous?.all.out ?? []), ctx.artifacts.note]", {
    repeat: { from: "ask", until: "round == 2" },
  });
  const stages = [{ id: "ask", stage_type: "app", app_id: child, artifact_defs }, all];
  const app = await runner.save(stages, example({}, ["all.out", "equals", ["One", "Two"]]));
  model.script(["One", "Two"]);
  expect([await reasons(app), await reasons(app), model.requests.length]).toEqual([[""], [""], 2]);
});

test("an example has only the approved round's edits and notes, also when kept from a re-run", async () => {
  const app = await runner.save([
    script("make", "'made'"),
    review("first"),
    review("second", { repeat: { from: "make" } }),
    script("notes", "1", { run_if: 'stages.second.response == "Fine" && stages.first.response == null' }),
  ]);
  let run = await runner.answer(await runner.run(app), "approved", { response: "Old", artifacts: { out: '"stale"' } });
  run = await runner.answer(run, "changes_requested", { response: "Again", artifacts: { out: '"sent back"' } });
  run = await runner.answer(run, "approved");
  run = await runner.answer(run, "approved", { response: "Fine", artifacts: { out: '"final"' } });
  for (const kept of [run, await runner.rerun(run, { start_from_stage: "notes" })]) {
    const id = await keep(
      kept,
      ["first.out", "equals", "made"],
      ["second.out", "equals", "final"],
      ["notes.out", "equals", 1],
    );
    expect(await reasons(app)).toEqual(["", "", ""]);
    await user.trpc.examples.remove.mutate({ id });
  }
});

test("each item keeps its own approved edit and note, in a group within a group", async () => {
  const list = { artifact_defs: [{ id: "out", format: "json", schema: { type: "array" } }] };
  const app = await runner.save([
    numbers("load", 2),
    script("pair", "[1, 2].map((n) => ctx.item.n * 10 + n)", { for_each: { over: "out", through: "noted" }, ...list }),
    script("make", "ctx.item", { for_each: { over: "out", through: "noted" } }),
    review("look", { repeat: { from: "make" } }),
    script("noted", "ctx.artifacts.out", { run_if: 'stages.look.response == "Mine"' }),
    script(
      "flat",
      "[ctx.artifacts.all.flat().join(), ctx.artifacts.noted.flat().join()]",
      takes({ all: "look.out", noted: "noted.out" }),
    ),
  ]);
  const run = await runner.run(app);
  async function answer(place: string, body: object): Promise<void> {
    const open = async () =>
      (await runner.read(run)).gates.find(
        ({ status, iteration }) => status === "pending" && iteration?.startsWith(place),
      );
    await expect.poll(open).toBeDefined();
    await runner.call("POST", `/api/app-executions/${run.id}/gates/${(await open())?.id}`, body);
  }
  await answer("pair.each#0/make.each#0", { action: "changes_requested", response: "No", artifacts: { out: "7" } });
  await answer("pair.each#1/make.each#0", { action: "approved", response: "Mine", artifacts: { out: "99" } });
  for (const [outer, inner] of ["00", "01", "11"])
    await answer(`pair.each#${outer}/make.each#${inner}`, { action: "approved" });
  await expect.poll(async () => (await runner.read(run)).status).toBe("completed");
  await keep(run, ["flat.out", "equals", ["11,12,99,22", "99"]]);
  expect(await reasons(app)).toEqual([""]);
});

test("a check on a route that was not taken names the one that was, whatever an earlier check took", async () => {
  const stages = (limit: number) => [
    { id: "sort", stage_type: "route", routes: [{ id: "big", when: `size > ${limit}` }, { id: "small" }] },
    script("ship", "'ship'", { after: ["sort.big"] }),
    script("mail", "'mail'", { after: ["sort.small"] }),
    script("done", "ctx.artifacts.out", { artifact_inputs: [{ from: ["ship.out", "mail.out"] }] }),
  ];
  const keys = {
    input_schema: [{ id: "size", type: "number" }],
    ...example({ size: 5 }, ["ship.out", "equals", "ship"], ["done.out", "equals", "ship"]),
  };
  const app = await runner.save(stages(1), keys);
  expect(await reasons(app)).toEqual(["", ""]);
  await runner.update(app, stages(9), keys);
  expect(await reasons(app)).toEqual([
    "It was not produced: Sort took the route Small, and Ship is not on it.",
    'It is "mail".',
  ]);
});

test("a check says that no item took a route", async () => {
  const routes = [{ id: "big", when: "item.n > 5" }, { id: "small" }];
  const stages = [
    numbers("load", 2),
    { id: "sort", stage_type: "route", routes, for_each: { over: "out", through: "ship" } },
    script("ship", "'ship'", { after: ["sort.big"], ...takes() }),
  ];
  expect(await reasons(await runner.save(stages, example({}, ["ship.out", "contains", "ship"])))).toEqual([
    'It does not contain "ship". Ship was skipped for every item.',
  ]);
});

test("a check does not wait, and says why a callback's event is missing", async () => {
  const stages = [
    { id: "pause", stage_type: "wait", wait_ms: 86_400_000 },
    script("ask", "ctx.callbacks.reply.length > 0"),
    { id: "reply", stage_type: "wait", callback: true },
    script("read", "ctx.artifacts.event"),
  ];
  const keys = example(
    {},
    ["ask.out", "equals", "true"],
    ["reply.event", "contains", "yes"],
    ["read.out", "contains", "yes"],
  );
  const missing = "It was not produced: a check does not wait, so no callback came to Reply.";
  expect(await reasons(await runner.save(stages, keys))).toEqual(["", missing, missing]);
});
