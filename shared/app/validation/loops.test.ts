import { expect, test } from "vitest";
import { applyFix } from "../../change/gestures/apply-fix.ts";
import { renameData } from "../../change/gestures/rename-data.ts";
import { renameField } from "../../change/rename.ts";
import type { AppDefinition } from "../definition.ts";
import { read, review } from "../testing/documents.ts";
import { validate } from "../validate.ts";

const COLUMNS = ["email", { name: "state", options: ["open", "paid"] }];
const TEAMS = {
  type: "array",
  items: { properties: { people: { type: "array", items: { properties: { age: {} } } } } },
};

function saying(human_message: string): AppDefinition {
  const input_schema = [
    { uid: "orders", id: "orders", type: "file", format: "csv", columns: COLUMNS },
    { id: "teams", type: "file", format: "json", schema: TEAMS },
    { id: "scans", type: "file", multiple: true },
    { id: "tones", type: "multiselect", options: ["warm", "dry"] },
    { id: "topic", type: "text" },
  ];
  return read({ input_schema, stages: [review("look", { human_message })] });
}

const errorsIn = (app: AppDefinition) => validate(app).filter(({ severity }) => severity === "error");
const messageOf = (app: AppDefinition): unknown => Reflect.get(app.stages[0] ?? {}, "human_message");

test("a loop goes over a table, nested JSON, a multiselect and files", () => {
  const app = saying(
    "{{#each input.orders}}{{this.email}}{{/each}}{{#each teams as |team|}}{{#each team.people}}{{this.age}}{{/each}}{{/each}}{{#each tones}}{{this}}{{/each}}{{#each scans}}{{this}}{{/each}}",
  );
  expect(errorsIn(app)).toEqual([]);
});

test.each([
  ["{{#each orders}}{{lower(this.emial)}}{{/each}}", "`this` has no `emial`. Did you mean `this.email`?"],
  ["{{#each orders as |o|}}{{email}}{{/each}}", "Did you mean `o.email`?"],
  ["{{#each orders}}{{this.region}}{{/each}}", "`this` has no `region`."],
  ["{{#each teams}}{{#each this.people}}{{this.ago}}{{/each}}{{/each}}", "Did you mean `this.age`?"],
  ["{{#each ordrs}}{{this.email}}{{/each}}", "Did you mean `orders`?"],
  ['{{#each orders}}{{#if this.state == "opne"}}!{{/if}}{{/each}}', 'Did you mean "open"?'],
  ['{{#if contains(tones, "wram")}}!{{/if}}', "not one of its options"],
])("%s is one error, which its fix mends", (template, message) => {
  const app = saying(template);
  const errors = errorsIn(app);
  expect(errors).toMatchObject([{ message: expect.stringContaining(message) }]);
  expect(errorsIn(applyFix(errors[0].fix)(app))).toEqual([]);
});

test.each([
  ["{{#each topic}}{{this}}{{/each}}", "not a table or a list"],
  ["{{#each scans}}{{this.name}}{{/each}}", "only a file's name"],
])("%s is an error", (template, message) => {
  expect(errorsIn(saying(template))).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("a loop follows the renames of its table, a column, a value and a property", () => {
  const renamed = [
    renameData("input.orders", { path: ["email"], to: "E-mail" }),
    renameData("input.orders", { path: ["state"], value: "open", to: "due" }),
    renameData("input.teams", { path: ["people", "age"], to: "years" }),
    (app: AppDefinition) => renameField(app, "orders", "sales"),
  ].reduce(
    (app, rename) => rename(app),
    saying(
      '{{#each orders}}{{#if this.state == "open"}}{{trim(this.email)}}{{/if}}{{/each}}{{#each teams}}{{#each this.people}}{{this.age}}{{/each}}{{/each}}',
    ),
  );
  expect(messageOf(renamed)).toBe(
    '{{#each sales}}{{#if this.state == "due"}}{{trim(this.[E-mail])}}{{/if}}{{/each}}{{#each teams}}{{#each this.people}}{{this.years}}{{/each}}{{/each}}',
  );
});
