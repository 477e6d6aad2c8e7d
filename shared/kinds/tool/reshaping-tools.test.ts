import { expect, test } from "vitest";
import type { AppDefinition } from "../../app/definition.ts";
import { sourceType } from "../../app/port-types.ts";
import { readDefinition } from "../../app/read-definition.ts";
import { validate } from "../../app/validate.ts";
import { diffDefinitions } from "../../change/diff.ts";
import { applyFix } from "../../change/gestures/apply-fix.ts";
import { renameData } from "../../change/gestures/rename-data.ts";

const COST = { name: "cost", type: "number" };
const NORTH = [{ name: "team", options: ["a", "b"] }, COST];

function app(south: unknown[], ...tools: [tool: string, args: object][]): AppDefinition {
  const file = { type: "file", format: "csv", required: true };
  const read = readDefinition({
    name: "Costs",
    input_schema: [
      { id: "north", ...file, columns: NORTH },
      { id: "south", ...file, columns: south },
    ],
    stages: [["table_append", {}], ...tools].map(([tool, args], at) => ({
      id: `step_${at}`,
      stage_type: "tool",
      tool,
      arguments: args,
      artifact_defs: [{ id: "rows", format: "csv" }],
    })),
  });
  return read.ok ? read.value : expect.unreachable(JSON.stringify(read.issues));
}

function fixed(definition: AppDefinition, message: string): AppDefinition {
  const problems = validate(definition);
  expect(problems).toMatchObject([{ severity: "error", message: expect.stringContaining(message) }]);
  return applyFix(problems[0]?.fix ?? expect.unreachable())(definition);
}

const PIVOT = { column: "team", measure: { kind: "max", column: "cost" } };

test("columns follow through an append, a split and a pivot", () => {
  const definition = app(
    [{ name: "Team", options: ["c"] }, "who"],
    ["table_split", { column: "who", names: ["first", "last"] }],
    ["table_pivot", { ...PIVOT, by: ["last"] }],
  );
  expect(validate(definition)).toEqual([]);
  expect(sourceType(definition, "step_2.rows")?.columns).toEqual([
    { name: "last" },
    ...["a", "b", "c"].map((name) => ({ name, type: "number" })),
  ]);
});

test("a pivot on free text leaves its columns to the run", () => {
  expect(sourceType(app(["team"], ["table_pivot", PIVOT]), "step_1.rows")).toEqual({ format: "csv" });
});

test("columns whose types clash are an error that one click mends", () => {
  expect(validate(fixed(app(["cost"]), "it is a number in `north`, and text in `south`"))).toEqual([]);
});

test("a misspelled column is mended in one click", () => {
  expect(validate(fixed(app(NORTH, ["table_first", { per: ["taem"] }]), "Did you mean `team`?"))).toEqual([]);
});

test.each<[string, object, string]>([
  ["table_split", { column: "team", names: ["x", "cost"] }, "its new column `cost`"],
  ["table_split", { column: "team" }, "names for two or more columns"],
  ["table_first", { count: "many" }, "needs a number of rows"],
  ["table_first", { count: "{{top}}" }, "`top`"],
  ["table_pivot", { ...PIVOT, values: ["z"] }, 'lists "z", which is not one of the options'],
  ["table_append", {}, "needs a second table"],
])("%s %j is an error", (tool, args, message) => {
  expect(validate(app(NORTH, [tool, args]))).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("a column that is renamed in one table stays together with the other's", () => {
  const before = app(NORTH, ["table_pivot", PIVOT]);
  const once = renameData("input.north", { path: ["cost"], to: "price" })(before);
  expect(validate(once)).toEqual([]);
  expect(once.stages).toMatchObject([
    { arguments: { same: [{ column: "cost", as: "price" }] } },
    { arguments: { measure: { column: "price" } } },
  ]);
  const twice = renameData("input.south", { path: ["cost"], to: "price" })(once);
  expect(twice.stages[0]).toMatchObject({ arguments: { same: [] } });
});

test("the order of the tables that are appended is a change", () => {
  const before = app(NORTH);
  const stages = before.stages.map((stage) => ({ ...stage, artifact_inputs: stage.artifact_inputs.toReversed() }));
  expect(diffDefinitions(before, { ...before, stages })).toMatchObject([
    { label: "Order of tables", words: { before: "north, south", after: "south, north" } },
  ]);
});
