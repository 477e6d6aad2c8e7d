import { expect, test } from "vitest";
import { readDefinition } from "../app/read-definition.ts";
import { unwrap } from "../change/testing/sample-app.ts";
import { diffJson } from "../diff-json.ts";
import { NO_USAGE } from "../run/usage.ts";
import { compareResults } from "./compare-results.ts";
import { blankExamplesCsv, examplesFromCsv } from "./examples-from-csv.ts";

const app = unwrap(
  readDefinition({
    name: "Brief",
    input_schema: [
      { id: "company", type: "text", required: true },
      { id: "words", label: "Word count", type: "number" },
      { id: "formal", type: "boolean" },
      { id: "topics", type: "multiselect", options: ["price", "news"] },
    ],
    stages: [{ id: "write", goal: "Write.", artifact_defs: [{ id: "brief", format: "markdown" }] }],
  }),
);
const read = (text: string) => examplesFromCsv(app, text, "2027-03-15");

test("a CSV's columns are fields by id or label, and checks", () => {
  expect(unwrap(read('\uFEFFcompany;Word count;formal;topics;contains\n007;0;no;"price, news";Bond\n'))).toMatchObject([
    {
      name: "007",
      input: { company: "007", words: 0, formal: false, topics: ["price", "news"] },
      checks: [{ artifact: "write.brief", kind: "contains", value: "Bond" }],
    },
  ]);
  expect(unwrap(read(`${blankExamplesCsv(app)}First,Acme,,,,,It is short.`))).toMatchObject([
    { name: "First", checks: [{ kind: "rubric" }] },
  ]);
});

test.each([
  ["compny\nAcme", "Did you mean `company`?"],
  ["company,words\nAcme,many", "Row 1: Word count must be a number like 12.5, which “many” is not."],
  ["company,words\nAcme,1\n,2", "Row 2: Company is required."],
  ["company,equals:write.memo\nAcme,x", "No stage produces `write.memo`"],
  [`company\n${"Acme\n".repeat(201)}`, "room for 200"],
])("a CSV is refused with its cause (%#)", (text, cause) => {
  expect(read(text)).toMatchObject({ issues: [{ message: expect.stringContaining(cause) }] });
});

test("regressions come first, and a repeat that fails now and then is one", () => {
  const runOf = (outcomes: Record<string, string[]>) => ({
    results: Object.entries(outcomes).flatMap(([example_uid, repeats]) =>
      repeats.map((hash) => {
        const status = hash === "bad" ? "failed" : "passed";
        return {
          example_uid,
          status,
          error: hash === "bad" ? "It broke." : null,
          outputs_hash: hash,
          checks: [],
          usage: NO_USAGE,
          duration_ms: 1,
        };
      }),
    ),
  });
  const before = runOf({ steady: ["a"], changed: ["a"], fixed: ["bad"], failing: ["bad"], regressed: ["a", "a"] });
  const after = runOf({ steady: ["a"], changed: ["b"], fixed: ["a"], failing: ["bad"], regressed: ["a", "bad"] });
  const order = ["regressed", "failing", "fixed", "changed", "steady"];
  const examples = order.toReversed().map((uid) => ({ uid }));
  const compared = compareResults(examples, before, after);
  expect(compared.map(({ example, trend }) => [example.uid, trend])).toEqual(order.map((name) => [name, name]));
});

const MARKS = { "+": { passed: true }, "-": { passed: false }, "?": { passed: false, could_not_run: true } };

/** Each word is a repeat, with a mark for each check: passed, failed, or could not run. */
function marked(repeats: string) {
  const results = repeats.split(" ").map((marks) => ({
    example_uid: "one",
    status: marks.includes("-") ? "failed" : marks.includes("?") ? "could_not_run" : "passed",
    error: /^\?+$/.test(marks) ? "The budget is spent." : null,
    checks: [...marks].map((mark, index) => ({ uid: `check${index}`, kind: "contains", value: index, ...MARKS[mark] })),
    usage: NO_USAGE,
  }));
  return { results };
}

test.each([
  ["+-", "-+", "regressed"],
  ["+--", "-++", "regressed"],
  ["++", "-?", "regressed"],
  ["+- +-", "++ -+", "regressed"],
  ["++", "?? +-", "regressed"],
  ["+-", "+-", "failing"],
  ["+", "+-", "failing"],
  ["??", "+-", "failing"],
  ["++", "??", "unknown"],
  ["+-", "+?", "unknown"],
  ["++", "++ ??", "unknown"],
  ["??", "++", "steady"],
  ["-?", "++", "fixed"],
])("checks that go from %s to %s are %s", (before, after, trend) => {
  expect(compareResults([{ uid: "one" }], marked(before), marked(after))[0]?.trend).toBe(trend);
});

test("JSON differs by key, in whatever order the keys come", () => {
  expect(diffJson({ a: 1, b: { c: [1, 2] }, gone: null }, { b: { c: [1, 3, 4] }, a: 1 })).toEqual([
    { path: "b.c[1]", before: 2, after: 3 },
    { path: "b.c[2]", before: undefined, after: 4 },
    { path: "gone", before: null, after: undefined },
  ]);
});
