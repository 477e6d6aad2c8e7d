import { expect, test } from "vitest";
import { dataRows } from "../../../e2e/scripted-model/data-rows.ts";
import { startRig } from "../testing/rig.ts";
import { agent, numbers, script, takes } from "../testing/stages.ts";

const { runner, model } = await startRig();

const table = (columns: unknown[]) => ({ artifact_defs: [{ id: "out", format: "csv", columns }] });
const each = (loop: object) => ({ ...takes({ rows: "load.out" }), for_each: { over: "rows", ...loop } });
const tag = (loop: object) =>
  agent("tag", { ...each({ keep_columns: ["n"], ...loop }), ...table([{ name: "kind", options: ["odd", "even"] }]) });
const kindOf = (n: unknown) => (Number(n) % 2 ? "odd" : "even");
const csv = (lines: string[]) => ["row_key,kind", ...lines].join("\n");
const lines = async (run: Parameters<typeof runner.output>[0], stage: string) =>
  (await runner.output(run, stage)).trim().split("\r\n");

test.each<[string, (good: string[]) => string, number]>([
  ["is right", csv, 1],
  ["reorders rows", (good) => csv(good.toReversed()), 1],
  ["adds and repeats rows", (good) => csv(["zz1,odd", ...good, ...good]), 1],
  ["has the input's own id in place of the key", () => "n,kind\n3,odd\n2,Even\n1,odd", 1],
  ["loses a row", (good) => csv(good.slice(1)), 2],
  ["gives one row two answers", (good) => csv([...good, String(good[0]).replace("odd", "even")]), 2],
  ["has no keys", () => "kind\neven\nodd\nodd", 2],
  ["leaves the options", (good) => csv(good).replace("odd", "prime"), 2],
])("a reply to a batch that %s ends as one right row for each", async (_, first, calls) => {
  model.script((request) => {
    const good = dataRows(request).map(([key, n]) => `${key},${kindOf(n)}`);
    if (request.turn === 0) return first(good);
    // Asked for some rows by key, it sends those alone.
    const asked = good.filter((line) => request.last.includes(line.slice(0, 3)));
    return csv(asked.length > 0 ? asked : good);
  });
  const run = await runner.saveAndRun([numbers("load", 3), tag({ batch_size: 3 })]);
  expect([await lines(run, "tag"), model.requests.length]).toEqual([["n,kind", "1,odd", "2,even", "3,odd"], calls]);
});

test("a batch that stays short fails by its rows, and the others are kept", async () => {
  model.script((request) => csv(dataRows(request).flatMap(([key, n]) => (n === "3" ? [] : `${key},${kindOf(n)}`))));
  const run = await runner.saveAndRun([numbers("load", 5), tag({ batch_size: 2, on_error: "skip" })]);
  expect(await lines(run, "tag")).toEqual(["n,kind", "1,odd", "2,even", "5,odd"]);
  expect((await runner.trace(run)).filter((line) => line.kind === "item_ended" && line.error)).toMatchObject([
    { label: "Rows 3 to 4", error: { message: expect.stringContaining("1 of the 2 rows") } },
  ]);
});

test("JSON results of a batch are matched to its elements", async () => {
  model.script(({ prompt }) => {
    const given: { row_key: string; item: number }[] = JSON.parse(/\[.*]/s.exec(prompt)?.[0] ?? "");
    return JSON.stringify(given.map(({ row_key, item }) => ({ row_key, result: item * 2 })).toReversed());
  });
  const artifact_defs = [{ id: "out", format: "json", schema: { type: "number" } }];
  const run = await runner.saveAndRun([
    script("load", "[1, 2, 3]"),
    agent("double", { ...each({ batch_size: 2 }), goal: "Double each of {{item}}", artifact_defs }),
  ]);
  expect(await runner.output(run, "double")).toEqual([2, 4, 6]);
});

test("kept columns go into every row of an item, are not asked of the model, and type the edge", async () => {
  model.script(["word\na\nb"]);
  const needsNumber = { artifact_inputs: [{ from: "words.out", columns: [{ name: "n", type: "number" }] }] };
  const run = await runner.saveAndRun([
    numbers("load", 2),
    agent("words", { ...each({ keep_columns: ["n"] }), ...table(["word"]) }),
    script("sum", "ctx.artifacts.out.reduce((sum, { n }) => sum + n, 0)", needsNumber),
  ]);
  expect([await lines(run, "words"), await runner.output(run, "sum")]).toEqual([
    ["n,word", "1,a", "1,b", "2,a", "2,b"],
    6,
  ]);
  expect(model.requests[0]?.system).toMatch(/header row:\nword$/);
});

test.each([
  ["ctx.item.map(({ n }) => ({ m: -n }))", ["n"], ["n,m", "1,-1", "2,-2", "3,-3"]],
  ["ctx.item.slice(1).map(({ n }) => ({ n, m: -n }))", ["n"], ["n,m", "2,-2", "3,-3"]],
  ["[{ m: 0 }]", ["n"], /1 rows for a batch of 3/],
  ["[]", ["id"], /keeps the column "id", which rows does not have/],
])("a script's batch %s keeps %j", async (code, keep_columns, expected) => {
  const stage = script("work", code, { ...each({ batch_size: 3, keep_columns }), ...table(["m"]) });
  const run = await runner.saveAndRun([numbers("load", 3), stage]);
  if (expected instanceof RegExp) expect(run.error?.message).toMatch(expected);
  else expect(await lines(run, "work")).toEqual(expected);
});
