import { expect, test } from "vitest";
import { applyFix } from "../../change/gestures/apply-fix.ts";
import { renameData } from "../../change/gestures/rename-data.ts";
import { rewriteStoredCondition } from "../../kinds/tool/store/stored-condition.ts";
import { parsed } from "../../language/syntax.ts";
import type { Capabilities, TableDescription } from "../capabilities.ts";
import type { AppDefinition } from "../definition.ts";
import { readDefinition } from "../read-definition.ts";
import { validate } from "../validate.ts";

const LEADS: TableDescription = {
  id: "tbl_leads",
  name: "Leads",
  columns: [{ name: "email" }, { name: "score", type: "number" }],
  key: ["email"],
  visibility: "team",
  team_writes: true,
  visitors: "read",
  can: { write: true },
};
const tools = ["store_find", "store_upsert", "store_delete"].map((name) => ({ name, description: "", parameters: {} }));
const SERVER: Capabilities = {
  script_langs: [],
  skills: [{ id: "stored-tables", description: "", tools }],
  tables: [LEADS],
};

function app(
  tool: string,
  args: object,
  given: unknown[] = LEADS.columns,
  made: object = { format: "json" },
): AppDefinition {
  const field = { id: "rows", label: "Rows", type: "file", format: "csv", columns: given };
  const stage = {
    id: "use",
    stage_type: "tool",
    tool,
    arguments: { table: LEADS.id, ...args },
    artifact_defs: [{ id: "out", ...made }],
  };
  return parsed(readDefinition({ name: "Test", input_schema: [field], stages: [stage] }));
}

const problemsOf = (definition: AppDefinition, facts = {}) =>
  validate(definition, { ...SERVER, ...facts }).filter(({ place }) => place.stage);

test.each([
  ["a misspelt column in a condition", app("store_find", { condition: "row.scor > 1" })],
  ["a bare one", app("store_delete", { condition: 'emial == "a"' })],
  ["a misspelt name in braces", app("store_find", { condition: "score == {{rws.length}}" })],
  ["a sort by a column that is gone", app("store_find", { sort: [{ column: "age" }] })],
  ["an output with a column that is gone", app("store_find", {}, undefined, { format: "csv", columns: ["age"] })],
  ["an output that lacks a new column", app("store_find", {}, undefined, { format: "csv", columns: ["email"] })],
  ["rows with a column too many", app("store_upsert", { rows: "{{rows}}" }, ["email", "city"])],
  ["rows whose key has another name", app("store_upsert", { rows: "{{rows}}" }, ["emails"])],
  ["rows with another type", app("store_upsert", { rows: "{{rows}}" }, ["email", { name: "score", type: "date" }])],
  ["a written row with a column too many", app("store_upsert", { rows: [{ email: "a", city: "b" }] })],
])("%s is one problem, which its fix mends", (_what, definition) => {
  const [{ fix } = { fix: undefined }, ...others] = problemsOf(definition);
  expect([fix && problemsOf(applyFix(fix)(definition)), others]).toEqual([[], []]);
});

test("a column that is renamed upstream is still stored under the table's name", () => {
  const renamed = renameData("input.rows", { path: ["email"], to: "address" })(
    app("store_upsert", { rows: "{{rows}}" }),
  );
  expect(renamed.stages).toMatchObject([
    { arguments: { columns: [{ column: "address", as: "email" }, { column: "score" }] } },
  ]);
  expect(problemsOf(renamed)).toEqual([]);
});

test.each([
  ['email == "{{email}}"', 'email == "{{to}}"'],
  ["row.email == email", "row.email == to"],
  ["owner == email || email == {{ email }}", "owner == to || email == {{ to }}"],
])("renaming the field email in %s leaves the column alone", (before, after) => {
  expect(rewriteStoredCondition(before, ([head]) => (head === "email" ? ["to"] : undefined))).toBe(after);
});
