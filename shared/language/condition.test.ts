import fc from "fast-check";
import { expect, test } from "vitest";
import { conditionReferences, describeValues, evaluateCondition, rewriteCondition } from "./condition.ts";
import { renderTemplate } from "./template.ts";

const values = {
  on: true,
  zero: 0,
  tone: "warm",
  verdict: { score: 7 },
  topics: ["pricing"],
  none: [],
  day: "2027-03-15",
  item: { "Order No": "0042", blank: "", gap: null },
};

test.each([
  ["on == true", true],
  ['verdict.score >= 7 && tone != "sales"', true],
  ["verdict.score > 7 || !on", false],
  ["(verdict.score + 1) * 2 == 16 && -1 < zero", true],
  ['item["Order No"] == 42 && item.[Order No] > 9', true],
  ['item["Order No"] == "42"', false],
  ['day >= "2027-01-01"', true],
  ['topics.includes("pricing") && tone.includes("arm") && topics.length == 1', true],
  ["none", false],
  ["zero == false || zero == null || item.blank == 0", false],
  ['missing == null && missing == false && missing == ""', true],
  ["missing < 1 || missing >= 0 || item.gap <= 0", false],
  ["constructor || verdict.constructor || verdict.__proto__", false],
  ["  ", true],
])("%s is %s", (source, expected) => {
  expect(evaluateCondition(source, { values })).toBe(expected);
});

test.each([
  [undefined, true],
  [null, true],
  ["", true],
  [" \n\t", true],
  [[], true],
  [{}, true],
  ["0", false],
  [[null], false],
  [[{}], false],
  [{ length: 0 }, false],
])("whether %j is empty is %s, however it is asked", (x, isEmpty) => {
  const scope = { values: { x } };
  const answers = ["x == null", "null == x", "!(x != null)", "!x", "!(x || false)"].map((source) =>
    evaluateCondition(source, scope),
  );
  expect(new Set([...answers, renderTemplate("{{#if x}}full{{/if}}", scope) === ""])).toEqual(new Set([isEmpty]));
});

test("a condition's values are told once each, and briefly however large they are", () => {
  const large = {
    rows: Array.from({ length: 5000 }, () => ({ name: "Ada" })),
    text: "a".repeat(100_000),
    scan: { name: "scan.pdf", mime: "application/pdf", base64: "AAAA" },
  };
  const source = "rows && text && scan && none || none || topics && missing && verdict.score > 1";
  expect(describeValues(source, { values: { ...values, ...large } })).toEqual([
    "rows has 5000 rows",
    `text is "${"a".repeat(199)}…`,
    'scan is the file "scan.pdf"',
    "none is empty",
    'topics is ["pricing"]',
    "missing is missing",
    "verdict.score is 7",
  ]);
});

test.each([
  ["tone = 1", "== to compare"],
  ["{{on}}", "no braces"],
  ["on and zero", "&&"],
  ["zero | 1", "| is not supported"],
  ["tone.trim()", "only function"],
  ["item[tone]", "in quotes"],
  ["(item).blank", "Write it like"],
  ["on ? 1 : 2", "Write it like"],
  ["(".repeat(5000), "up to 4000"],
])("a condition outside the language is refused with advice (%#)", (source, advice) => {
  expect(conditionReferences(source)).toMatchObject({ issues: [{ message: expect.stringContaining(advice) }] });
});

test("a rename leaves quoted text and longer names alone", () => {
  const source = `'region' != region&&region_code == "region" || item.region`;
  expect(rewriteCondition(source, ([head]) => (head === "region" ? ["area"] : undefined))).toBe(
    `'region' != area&&region_code == "region" || item.region`,
  );
});

test("whatever is accepted can be evaluated, and means the same after a rename", () => {
  const piece = fc.constantFrom(
    "on",
    "zero",
    "item",
    ".[Order No]",
    '["blank"]',
    '"on"',
    "1e1",
    "==",
    "<",
    "&&",
    "!",
    "(",
    ")",
    " ",
    ".includes(",
  );
  const check = (pieces: string[]): void => {
    const source = pieces.join("");
    if (!conditionReferences(source).ok) return;
    const renamed = rewriteCondition(source, (path) => ["moved", ...path]);
    expect(evaluateCondition(renamed, { values: { moved: values } })).toBe(evaluateCondition(source, { values }));
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 8 }), check), { seed: 1, numRuns: 3000 });
});
