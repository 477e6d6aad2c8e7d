import fc from "fast-check";
import { expect, test } from "vitest";
import type { Field } from "./field.ts";
import { carryAnswers, defaultInput, resolveInput, visibleFields } from "./form-input.ts";
import { read } from "./testing/documents.ts";

const today = "2028-03-01";

function form(...fields: Record<string, unknown>[]): Field[] {
  return read({ input_schema: fields }).input_schema;
}

test("0 and false are answers, and beat a default", () => {
  const fields = form(
    { id: "count", type: "number", required: true, default: 10 },
    { id: "agree", type: "boolean", required: true, default: true },
  );
  expect(resolveInput(fields, { count: 0, agree: false }, { today })).toEqual({
    ok: true,
    value: { count: 0, agree: false },
  });
  expect(resolveInput(fields, { count: null }, { today })).toEqual({ ok: true, value: { count: 10, agree: true } });
});

test.each([undefined, null, "", " \n", []])("%j does not answer a required field", (answer) => {
  expect(
    resolveInput(
      form({ id: "constructor", label: "Term", type: "text", required: true }),
      answer === undefined ? {} : { constructor: answer },
      { today },
    ),
  ).toEqual({
    ok: false,
    issues: [{ path: "input.constructor", message: "Term is required.", missing: true }],
  });
});

test("a cleared answer does not fall back to the default", () => {
  expect(resolveInput(form({ id: "n", type: "number", default: 3 }), { n: "" }, { today })).toEqual({
    ok: true,
    value: {},
  });
});

test("a key that names no field is refused, with the nearest field", () => {
  expect(resolveInput(form({ id: "topic", type: "text" }), { topc: "x" }, { today })).toMatchObject({
    issues: [{ path: "input.topc", message: "The form has no field `topc`. Did you mean `topic`?" }],
  });
});

test.each<[Record<string, unknown>, unknown, string]>([
  [{ type: "text" }, 1.5, "text"],
  [{ type: "number" }, "5", "a number"],
  [{ type: "slider", min: 1 }, 0, "at least 1"],
  [{ type: "number", max: 9 }, 10, "at most 9"],
  [{ type: "select", options: ["a", "b"] }, "c", "one of: a, b"],
  [{ type: "multiselect", options: ["a"] }, ["a", "c"], "a list chosen from: a"],
  [{ type: "boolean" }, "true", "true or false"],
  [{ type: "date" }, "2027-02-29", "a real date"],
  [{ type: "date" }, "2027-13-01", "a real date"],
  [{ type: "date" }, "2027-03-15T00:00:00Z", "a real date"],
  [{ type: "daterange" }, { from: "2027-03-15", to: "" }, "two real dates"],
  [{ type: "daterange" }, { from: "2027-03-15", to: "2027-03-14" }, "does not end before it starts"],
  [{ type: "file" }, { name: "a.csv" }, "the id of an uploaded file"],
])("the field %j refuses %j", (field, answer, expected) => {
  expect(resolveInput(form({ id: "x", ...field }), { x: answer }, { today })).toMatchObject({
    issues: [{ message: expect.stringContaining(expected), missing: false }],
  });
});

test.each([
  ["date", "today", "2028-03-01"],
  ["date", "yesterday", "2028-02-29"],
  ["daterange", "last7days", { from: "2028-02-24", to: "2028-03-01" }],
  ["daterange", "last30days", { from: "2028-02-01", to: "2028-03-01" }],
  ["daterange", "thisMonth", { from: "2028-03-01", to: "2028-03-31" }],
  ["daterange", "lastMonth", { from: "2028-02-01", to: "2028-02-29" }],
])("a %s that defaults to %s counts from today", (type, dynamic_default, x) => {
  expect(defaultInput(form({ id: "x", type, dynamic_default }), today)).toEqual({ x });
});

const chained = form(
  { id: "street", type: "text", required: true, show_if: 'input.kind == "post"' },
  { id: "send", type: "boolean" },
  { id: "kind", type: "select", options: ["post", "email"], default: "post", show_if: "send == true" },
);

test("a hidden field is not required, has no value, and hides those that depend on it", () => {
  expect(resolveInput(chained, { send: false, kind: "post", street: 5 }, { today })).toEqual({
    ok: true,
    value: { send: false },
  });
  expect(resolveInput(chained, { send: true }, { today })).toMatchObject({ issues: [{ path: "input.street" }] });
});

test("an unfinished form can still be shown", () => {
  const fields = form({ id: "a", type: "text", show_if: "b ==" }, { id: "b", type: "text", show_if: "b" });
  expect(visibleFields(fields, { b: "x" })).toHaveLength(2);
});

test("an accepted input is accepted again unchanged", () => {
  const answer = fc.oneof(fc.jsonValue(), fc.boolean(), fc.constantFrom("post", "email"));
  const check = (raw: unknown): void => {
    const result = resolveInput(chained, raw, { today });
    // A cleared default leaves no key, and so would come back.
    if (result.ok && (result.value.kind || !result.value.send))
      expect(resolveInput(chained, result.value, { today })).toEqual(result);
  };
  const raw = fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom("street", "send", "kind"), answer));
  fc.assert(fc.property(raw, check), { seed: 1, numRuns: 500 });
});

test("a box that must be ticked takes only a yes, and only while it shows", () => {
  const fields = form(
    { id: "paid", type: "boolean" },
    { id: "terms", type: "boolean", must_be_ticked: true, show_if: "paid == true" },
  );
  for (const terms of [false, undefined, ""]) {
    expect(resolveInput(fields, { paid: true, terms }, { today })).toEqual({
      ok: false,
      issues: [{ path: "input.terms", message: "Terms must be ticked.", missing: true }],
    });
  }
  expect(resolveInput(fields, { paid: true, terms: true }, { today }).ok).toBe(true);
  expect(resolveInput(fields, { paid: false }, { today }).ok).toBe(true);
});

test("answers follow their fields into another version, and those that cannot are named", () => {
  const before = form(
    { id: "town", type: "text" },
    { id: "count", type: "number" },
    { id: "tone", type: "select", options: ["Plain", "Formal"] },
    { id: "tags", type: "multiselect", options: ["a", "b"] },
    { id: "when", type: "text" },
    { id: "gone", type: "text" },
    { id: "empty", type: "text" },
  );
  const uids = before.map(({ uid }) => uid);
  const after = form(
    { uid: uids[0], id: "city", type: "textarea" },
    { uid: uids[1], id: "count", type: "number", max: 5 },
    { uid: uids[2], id: "tone", type: "select", options: ["Plain"], default: "Plain" },
    { uid: uids[3], id: "tags", type: "multiselect", options: ["b"] },
    { uid: uids[4], id: "when", type: "date" },
  );
  const answers = { town: "Oslo", count: 9, tone: "Formal", tags: ["a", "b"], when: "soon", gone: "x", empty: "" };
  expect(carryAnswers(before, after, answers)).toEqual({
    input: { city: "Oslo", count: 9, tone: "", tags: ["b"] },
    lost: ["Tone", "Tags", "When", "Gone"],
  });
});
