import { Ajv } from "ajv";
import { expect, test } from "vitest";
import explainer from "../../e2e/fixtures/apps/explainer.json" with { type: "json" };
import outreach from "../../e2e/fixtures/apps/outreach.json" with { type: "json" };
import { definitionJsonSchema } from "./definition-json-schema.ts";
import { exportText } from "./export-text.ts";
import { readDefinition } from "./read-definition.ts";
import { read } from "./testing/documents.ts";
import { FLOW_APP } from "./testing/flow-app.ts";

const fits = new Ajv({ strict: false }).compile(definitionJsonSchema());
const stored = readDefinition(outreach);
const withStage = (stage: object) => ({ name: "One", stages: [{ id: "one", ...stage }] });

test.each([
  ["the plain form", explainer, true],
  ["a pipeline", outreach, true],
  ["a pulled file", stored.ok && { $schema: "app.schema.json", id: "app_1", version: 2, ...stored.value }, true],
  ["loops, routes, waits and groups", FLOW_APP, true],
  ["the same as exported", JSON.parse(exportText(read(FLOW_APP))), true],
  ["a misspelt key of a route", withStage({ stage_type: "route", routes: [{ id: "a", wen: "" }] }), false],
  ["columns by name", withStage({ artifact_defs: [{ id: "rows", format: "csv", columns: ["a"] }] }), true],
  ["a review with a goal", withStage({ stage_type: "human", goal: "Look." }), true],
  ["a misspelt key", withStage({ gaol: "Write." }), false],
  ["a key of another kind of stage", withStage({ script_code: "" }), false],
  ["no name", { stages: [] }, false],
])("the JSON Schema and the reader agree on %s", (_title, document, isTaken) => {
  expect([fits(document), readDefinition(document).ok]).toEqual([isTaken, isTaken]);
});
