import { expect, test } from "vitest";
import type { Json } from "../../json.ts";
import { requestFindings } from "./rules.ts";

function messages(type: string | undefined, body: Json, method = "POST") {
  const headers: Json = type ? { "content-Type": type } : {};
  return [...requestFindings("Send", { method, headers, body })].map(({ message }) => message);
}

test.each<[string | undefined, Json, string]>([
  ["application/json", '{"a": "{{a}}",}', "It is not valid JSON. Line 1"],
  ["application/xml", { a: "{{a}}" }, "cannot be sent as XML"],
  ["multipart/form-data", "a={{a}}", "A form is sent as named values"],
  [undefined, '{"a": "{{a}}"}', "looks like JSON, but is sent as plain text"],
])("under %s, the body %j is reported before it runs", (type, body, message) => {
  expect(messages(type, body)).toEqual([expect.stringContaining(message)]);
});

test("a GET with a body is reported", () => {
  expect(messages(undefined, { a: 1 }, "GET")).toEqual([expect.stringContaining("Choose POST")]);
});

test.each<[string, Json]>([
  ["application/json", "{{payload}}"],
  ["application/json", '{"a": -{{a}}{{#if b}}, "b": {{b}}{{/if}}}'],
  ["multipart/form-data", "{{doc}}"],
  ["{{type}}", "{"],
])("under %s, the body %j may be right", (type, body) => {
  expect(messages(type, body)).toEqual([]);
});
