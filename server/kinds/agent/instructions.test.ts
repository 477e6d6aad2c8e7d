import { expect, it } from "vitest";
import type { JsonObject } from "../../../shared/json.ts";
import { describeShape } from "./instructions.ts";

function describeSchema(schema: JsonObject): string {
  return describeShape({ uid: "u", id: "person", format: "json", schema });
}

it("puts a flat schema in words", () => {
  const properties = { name: { type: "string" }, age: { type: "integer" } };
  expect(describeSchema({ type: "object", required: ["name"], properties })).toBe(
    'a JSON object with the keys "name" (string), "age" (integer, optional).',
  );
});

it.each<JsonObject>([
  { type: "object", properties: { age: { type: "integer", minimum: 0 } } },
  { type: "object", required: ["name"], properties: { age: { type: "integer" } } },
  { type: "array" },
])("shows the schema %j as it is, since words would leave something out", (schema) => {
  expect(describeSchema(schema)).toContain(JSON.stringify(schema));
});
