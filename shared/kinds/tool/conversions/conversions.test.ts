import { expect, test } from "vitest";
import { learnReplySchema } from "../../../app/learn-schema.ts";
import { sourceType } from "../../../app/port-types.ts";
import { readDefinition } from "../../../app/read-definition.ts";
import { isError, validate } from "../../../app/validate.ts";
import { parseJsonText } from "../../../json.ts";

const BODY = `{ "total": 2, "tags": ["a"], "by_day": { "2027-01-01": 1 },
  "items": [{ "id": 1234567890123456789, "price": 3, "paid": true, "user": { "name": "Ada" } }, { "user": null, "note": "x" }] }`;
const REPLY = learnReplySchema([{ status: 200, headers: { etag: "1" }, body: parseJsonText(BODY) }]);

function app(tool: string, args: object, artifact: object = {}, keys: object = {}) {
  const format = tool.startsWith("table") ? "csv" : "json";
  const read = readDefinition({
    name: "Glue",
    input_schema: [
      { id: "limit", type: "number", required: true },
      { id: "topic", type: "text" },
      { id: "many", type: "file", multiple: true },
    ],
    stages: [
      {
        id: "get",
        stage_type: "tool",
        tool: "http_request",
        arguments: { url: "https://example.com/{{limit}}" },
        artifact_defs: [{ id: "reply", format: "json", schema: REPLY }],
      },
      {
        id: "make",
        stage_type: "tool",
        tool,
        arguments: args,
        artifact_defs: [{ id: "out", format, ...artifact }],
        ...keys,
      },
    ],
  });
  if (!read.ok) return expect.unreachable(JSON.stringify(read.issues));
  const errors = validate(read.value)
    .filter(isError)
    .map(({ message }) => message);
  return { errors, type: sourceType(read.value, "make.out") };
}

const rows = "{{reply.body.items}}";

test("a table's columns are typed from its source's schema, and a long id is text", () => {
  const columns = [
    { name: "id" },
    { name: "price", type: "number" },
    { name: "paid", type: "boolean" },
    { name: "user.name" },
    { name: "note" },
  ];
  expect(app("table_from_json", { rows })).toEqual({ errors: [], type: { format: "csv", columns } });
});

test("picked columns keep their source's type, unless they or the artifact state one", () => {
  const columns = [{ path: "price", as: "Cost" }, { path: "note", type: "date" }, { path: "paid" }];
  expect(app("table_from_json", { rows, columns }, { columns: ["Paid"] }).type?.columns).toEqual([
    { name: "Cost", type: "number" },
    { name: "note", type: "date" },
    { name: "Paid" },
  ]);
});

test("an object's schema follows from its values, and requires only what cannot be missing", () => {
  const values = {
    n: "{{limit}}",
    about: "{{topic}}",
    code: "{{reply.status}}",
    more: { line: "Of {{topic}}", total: "{{reply.body.total}}" },
  };
  const more = {
    type: "object",
    properties: { line: { type: "string" }, total: { type: ["number", "null"] } },
    required: ["line"],
  };
  expect(app("json_object", { values }).type?.schema).toEqual({
    type: "object",
    properties: { n: { type: "number" }, about: { type: "string" }, code: { type: "integer" }, more },
    required: ["n", "code", "more"],
  });
});

test("headers, and objects keyed by their data, take any name", () => {
  expect(
    app("json_object", { values: { a: "{{reply.headers.link}}", b: "{{reply.body.by_day.[2030-01-01]}}" } }).errors,
  ).toEqual([]);
});

test("naming a list changes a shape in which the element came once", () => {
  const schema = { type: "object", properties: { a: { type: "object", properties: { b: { type: "string" } } } } };
  expect(app("xml_to_json", { lists: ["a/b"] }, { schema }).type?.schema).toMatchObject({
    properties: { a: { properties: { b: { type: "array", items: { type: "string" } } } } },
  });
});

test.each([
  ["table_from_json", {}, "needs a list to make rows of"],
  ["table_from_json", { rows: "{{reply.body.total}}" }, "`{{reply.body.total}}` is a number"],
  ["table_from_json", { rows: "{{topic}}" }, "is text"],
  ["table_from_json", { rows: "{{reply.body}}" }, "Did you mean `reply.body.items`"],
  ["table_from_json", { rows: "{{reply.body.tags}}" }, "each element of `{{reply.body.tags}}` is text"],
  ["table_from_json", { rows: "{{reply.body.itmes}}" }, "has no `itmes`"],
  ["table_from_json", { rows, columns: [{ path: "user.nme" }] }, "Did you mean `user.name`"],
  ["table_from_json", { rows, columns: [{ path: "id" }, { path: "note", as: "id" }] }, "two columns `id`"],
  ["xml_to_json", { lists: ["<item>"] }, "cannot make a list of"],
  ["table_from_page", { selector: "a[href" }, "It is not CSS"],
  ["table_from_page", { selector: "ul >" }, "Something must follow"],
  ["table_from_page", { selector: "//div" }, "XPath"],
  ["table_from_page", { selector: "li:nth-child(x)" }, "takes a number"],
  ["table_from_page", { selector: "li", columns: [{ as: "a", selector: "a::text" }] }, "::text is not an element"],
  ["table_from_page", { selector: "li:not(.md:flex)" }, ":flex is not supported"],
])("%s with %j is an error on the canvas", (tool, args, message) => {
  expect(app(tool, args).errors).toEqual([expect.stringContaining(message)]);
});

test("many files are read one at a time", () => {
  const artifact_inputs = [{ from: "input.many" }];
  expect(app("xml_to_json", {}, {}, { artifact_inputs }).errors).toEqual([expect.stringContaining("once for each")]);
  expect(app("xml_to_json", {}, {}, { artifact_inputs, for_each: { over: "many" } }).errors).toEqual([]);
});
