import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJsonText } from "../json.ts";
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
  at: "31 March 2027, 2:00 pm",
  price: "$1,200.50",
  parcel: parseJsonText("8412630095517730451"),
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
  ['price > 1000 && price == 1200.5 && price == "1200.50" && price * 2 == 2401 && price > "$950"', true],
  ['at <= "2027-03-31" && at == "2027-03-31" && at > "2027-03-31 13:59" && at >= "2027-03" && at < "2028"', true],
  ['at > "2027-03-31" || at < "2027-03-31"', false],
  ['"2027-03-31T23:00:00-05:00" > "2027-04-01T01:00:00Z" && "9:30" < "14:00"', true],
  ['"1.1" == "1.10" || "$5" == "€5" || "1,234" == "1,2340" || item.blank < day', false],
  ["parcel == 8412630095517730451 && parcel != 8412630095517730452 && parcel > 8412630095517730450", true],
  ['parcel == "8412630095517730451" && parcel % 10 == 1', true],
  ['tone < "x" && price < "M" && (tone == "warm" || tone > 1)', true],
  ["none", false],
  ["zero == false || zero == null || item.blank == 0", false],
  ['missing == null && missing == false && missing == ""', true],
  ["missing < 1 || missing >= 0 || item.gap <= 0", false],
  ["constructor || verdict.constructor || verdict.__proto__", false],
  ["  ", true],
])("%s is %s", (source, expected) => {
  expect(evaluateCondition(source, { values }).value).toBe(expected);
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
  const answers = ["x == null", "null == x", "!(x != null)", "!x", "!(x || false)"].map(
    (source) => evaluateCondition(source, scope).value,
  );
  expect(new Set([...answers, renderTemplate("{{#if x}}full{{/if}}", scope) === ""])).toEqual(new Set([isEmpty]));
});

test.each([
  ["tone > 7", 'tone: expected a number, got "warm".'],
  ["tone + 1 == 2", 'tone: expected a number, got "warm".'],
  ["topics > 1", 'topics: expected a number, got "pricing".'],
  ["day > tone", 'tone: expected a date, got "warm".'],
  ['day < "2027-02-31"', 'expected a date such as 2027-03-15, got "2027-02-31"'],
  ['day < "03/04/2027"', "could be 2027-04-03 or 2027-03-04"],
  ['price > "€5"', "an amount in € does not go with one in $"],
])("%s cannot be decided, and says why", (source, cause) => {
  expect(evaluateCondition(source, { values })).toMatchObject({
    issues: [{ message: expect.stringContaining(cause) }],
  });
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
  ["tone.trim()", "as in trim(name)"],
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
    expect(evaluateCondition(renamed, { values: { moved: values } }).value).toBe(
      evaluateCondition(source, { values }).value,
    );
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 8 }), check), { seed: 1, numRuns: 3000 });
});
