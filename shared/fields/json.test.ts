import { expect, test } from "vitest";
import { cliCommand } from "../app/app-commands.ts";
import { carryAnswers, resolveInput } from "../app/form-input.ts";
import { read } from "../app/testing/documents.ts";
import { validate } from "../app/validate.ts";
import { renameAnswerData } from "../change/gestures/rename-answer-data.ts";
import { answerInJsonText, jsonTextOf } from "./json.ts";

const schema = {
  type: "object",
  properties: { order: { type: "object", properties: { id: { type: "integer" }, state: { enum: ["new", "paid"] } } } },
};
const ANSWER = { order: { id: 1, state: "new" } };

function app(goal: string, run_if = "true") {
  return read({
    input_schema: [
      { id: "payload", type: "json", schema, default: ANSWER },
      { id: "free", type: "json", show_if: "payload.order.id > 0" },
    ],
    stages: [
      {
        id: "write",
        goal: `Write a short note about ${goal}`,
        run_if,
        artifact_defs: [{ id: "note", format: "markdown" }],
      },
    ],
    examples: [{ id: "one", input: { payload: ANSWER } }],
  });
}

const { input_schema: fields } = app("it");

test("a schema says which names and values may follow the field's", () => {
  expect(validate(app("{{payload.order.id}} {{free.any.thing}}", 'payload.order.state == "paid" && free > 1'))).toEqual(
    [],
  );
  expect(validate(app("{{payload.ordr.id}}", 'payload.order.state == "payd"'))).toMatchObject([
    { message: expect.stringMatching(/Did you mean/) },
    { message: expect.stringMatching(/Did you mean/) },
  ]);
});

test("a property's new name is followed", () => {
  const before = app("{{payload.order.id}} {{input.payload.order}}", "free.order == 1");
  const after = renameAnswerData(before.input_schema[0]?.uid ?? "", { path: ["order"], to: "sale" })(before);
  expect(validate(after)).toEqual([]);
  expect(after).toMatchObject({
    input_schema: [{ default: { sale: ANSWER.order } }, { show_if: "payload.sale.id > 0" }],
    stages: [
      { goal: expect.stringContaining("{{payload.sale.id}} {{input.payload.sale}}"), run_if: "free.order == 1" },
    ],
    examples: [{ input: { payload: { sale: ANSWER.order } } }],
  });
});

test.each(['{"id":1234567890123456789}', '"5"', "5", "[]", "{ half", "hello"])(
  "the text %s comes back as it was",
  (text) => {
    expect(jsonTextOf(answerInJsonText(text))).toBe(text);
  },
);

test.each([
  ['{"a": 1,}', "Payload must be valid JSON. Line 1, column 9: a key in double quotes is missing"],
  ["[".repeat(300) + "]".repeat(300), "nested at most 200 levels deep"],
])("text that cannot be an answer is refused with its cause", (text, message) => {
  expect(resolveInput(fields, { payload: answerInJsonText(text) }, { today: "2027-03-15" })).toMatchObject({
    issues: [{ path: "input.payload", message: expect.stringContaining(message) }],
  });
});

test("an answer is carried whole to another version, whatever its keys are", () => {
  const input = { payload: { toString: 1 }, free: [] };
  expect(carryAnswers(fields, fields, input)).toEqual({ input, lost: [] });
});

test("the command that runs the App gives the answer as JSON", () => {
  const command = cliCommand({ origin: "https://example.com", app: { id: "a", input_schema: fields }, today: "" });
  expect(command).toContain(`--input 'payload={"order":{"id":1,"state":"new"}}'`);
});
