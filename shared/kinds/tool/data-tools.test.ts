import { expect, test } from "vitest";
import { sourceType } from "../../app/port-types.ts";
import { readDefinition } from "../../app/read-definition.ts";
import { validate } from "../../app/validate.ts";
import { renameField } from "../../change/rename.ts";

const COLUMNS = [
  { name: "team", options: ["a", "b"] },
  { name: "cost", type: "number" },
  { name: "due", type: "date" },
];

function stage(id: string, tool: string, args: object, keys = {}) {
  return { id, stage_type: "tool", tool, arguments: args, artifact_defs: [{ id: "rows", format: "csv" }], ...keys };
}

function app(stages: object[], columns: unknown = COLUMNS) {
  const input_schema = [
    { id: "costs", type: "file", format: "csv", required: true, columns },
    { id: "least", type: "number" },
  ];
  const read = readDefinition({ name: "Costs", input_schema, stages });
  if (!read.ok) throw new Error(JSON.stringify(read.issues));
  return read.value;
}

test("columns follow through table tools and reviews with nothing declared", () => {
  const definition = app([
    stage("double", "table_compute", { name: "twice", formula: "item.cost * 2" }),
    { id: "check", stage_type: "human" },
    stage("pick", "table_pick", { columns: [{ column: "team", as: "Team" }, { column: "twice" }] }),
    stage("flag", "table_flag", { condition: "item.twice > least", reason: "Over {{least}}" }),
  ]);
  expect(validate(definition)).toEqual([]);
  expect(sourceType(definition, "flag.rows")?.columns).toEqual([
    { name: "Team", options: ["a", "b"] },
    { name: "twice", type: "number" },
    { name: "flag" },
  ]);
  expect(renameField(definition, definition.input_schema[1]?.uid ?? "", "limit").stages[3]).toMatchObject({
    arguments: { condition: "item.twice > limit", reason: "Over {{limit}}" },
  });
});

test.each<[string, object, string, object?]>([
  [
    "table_sort",
    { by: [{ column: "cots" }] },
    "uses the column `cots`, which `costs` does not have. Did you mean `cost`?",
  ],
  ["table_filter", { condition: "item.price > 1" }, "uses `item.price`, but `item` has no `price`"],
  ["table_filter", {}, "needs a condition"],
  ["table_filter", { condition: "item.cost >" }, "cannot be read"],
  ["table_filter", { condition: "true", table: "{{least}}" }, "must name one of its tables"],
  ["table_join", { on: [{ column: "team" }] }, "needs a second table"],
  ["table_group", { measures: [{ kind: "sum", column: "due" }] }, "needs numbers in `due`, which is a date"],
  ["table_group", { measures: [{ kind: "median" }] }, "`measures[0].kind`"],
  ["table_pick", { columns: [{ column: "cost", as: "team" }, { column: "team" }] }, "two columns `team`"],
  ["table_dedupe", {}, "works on a whole table", { for_each: { over: "costs" } }],
  ["chart", { labels: "team", values: ["cost"] }, "produces image, but `rows` has the format csv"],
])("%s %j is an error", (tool, args, message, keys) => {
  expect(validate(app([stage("step", tool, args, keys)]))).toMatchObject([
    { severity: "error", message: expect.stringContaining(message) },
  ]);
});

test("a table with no declared columns leaves them to the run", () => {
  const definition = app(
    [stage("flag", "table_flag", { condition: "item.any > 1" }), stage("count", "table_group", { by: ["other"] })],
    [],
  );
  expect(validate(definition)).toEqual([]);
  expect(sourceType(definition, "flag.rows")).toEqual({ format: "csv" });
  expect(sourceType(definition, "count.rows")?.columns).toEqual([{ name: "other" }, { name: "count", type: "number" }]);
});

test("a cycle of table tools is reported as one", () => {
  const from = (id: string) => ({ artifact_inputs: [{ from: `${id}.rows` }] });
  const definition = app([stage("a", "table_dedupe", {}, from("b")), stage("b", "table_dedupe", {}, from("a"))]);
  expect(validate(definition).map(({ code }) => code)).toContain("cycle");
});
