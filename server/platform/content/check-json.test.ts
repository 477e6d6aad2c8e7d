import fc from "fast-check";
import { expect, test } from "vitest";
import type { Json, JsonObject } from "../../../shared/json.ts";
import { checkJson, schemaFault } from "./check-json.ts";
import { compileSchema } from "./json-schema.ts";

const NEARLY = `${"a".repeat(64)}!`;

async function reasons(value: Json, schema: JsonObject): Promise<string[]> {
  const checked = await checkJson(value, schema);
  return checked.ok ? [] : checked.issues.map(({ message }) => message);
}

test("a pattern that would backtrack for ever gives its true answer", async () => {
  expect(await reasons(NEARLY, { pattern: "^(a+)+$" })).toEqual([expect.stringContaining("must match pattern")]);
  expect(await reasons(NEARLY, { pattern: "^(a+)+$|!" })).toEqual([]);
  const schema = { patternProperties: { "^(a|a)*$": { type: "number" }, "!$": { type: "boolean" } } };
  expect(await reasons({ [NEARLY]: true, aa: 1 }, schema)).toEqual([]);
});

test("a pattern means what it does in ECMAScript", () => {
  const atom = fc.constantFrom(
    ...String.raw`a b . \s \S \d \w \W \p{L} \P{Lu} \p{Script=Greek} [^a] [^] [] [\s\d] [^\S] [\b] [[:a:] [a-c\-] é 😀 \u{1F600} \u00e9 \x41 \cJ \0 \n \/ \. (a|b) (?<n>a)\k<n> (.)\1`.split(
      " ",
    ),
  );
  const repeated = fc
    .tuple(atom, fc.constantFrom("", "", "*", "+?", "?", "{2}", "{1,1001}"))
    .map((parts) => parts.join(""));
  const between = fc.constantFrom("^", "$", "|", "\\b", "(?=a)", "(?!\\.)", "(?<=a)", "(?<!b)");
  const pattern = fc
    .uniqueArray(fc.oneof(repeated, repeated, between), { maxLength: 4 })
    .map((parts) => parts.join(""));
  const text = fc.string({
    unit: fc.constantFrom(..."aabA1 .-/:[éλ😀\n\r\v\b\0\u00a0\u2028\ufeff", "\ud83d"),
    maxLength: 5,
  });
  fc.assert(
    fc.property(pattern, fc.array(text, { minLength: 20, maxLength: 20 }), (source, texts) => {
      fc.pre(source.split("(?<n>").length <= 2);
      const [validator, native] = [compileSchema({ pattern: source }), new RegExp(source, "u")];
      expect(texts.filter((each) => validator(each).length === 0)).toEqual(texts.filter((each) => native.test(each)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

const doubling = Array.from({ length: 61 }, (_, n) => [
  `s${n}`,
  n === 60 ? { type: "string" } : { allOf: Array(2).fill({ $ref: `#/$defs/s${n + 1}` }) },
]);

test.each([
  ["a lookahead before nested repetitions", { pattern: "^(?!b)(a+)+$" }],
  ["references that double the work at each step", { $ref: "#/$defs/s0", $defs: Object.fromEntries(doubling) }],
])("a check of %s is stopped, and other work goes on meanwhile", async (_, schema) => {
  expect(await schemaFault(schema)).toBeUndefined();
  const slow = reasons(NEARLY, schema);
  const meanwhile = new Promise((resolve) => setImmediate(resolve, "other work"));
  expect(await Promise.race([slow, meanwhile])).toBe("other work");
  expect(await slow).toEqual([expect.stringContaining("was stopped")]);
});

test("a long list is checked whole, for lookaheads and for repeats in any order of keys", async () => {
  const schema = { uniqueItems: true, items: { properties: { id: { pattern: "^(?!\\.)" } } } };
  const rows = Array.from({ length: 30_000 }, (_, n) => ({ id: `row.${n}`, n }));
  expect(await reasons(rows, schema)).toEqual([]);
  expect(await reasons([...rows, { n: 7, id: "row.7" }, { id: ".x" }], schema)).toEqual([
    expect.stringContaining("[30001].id must match pattern"),
    "The value may not have duplicate items, but [7] and [30000] are the same.",
  ]);
  expect(await reasons([1, "1", [1], { a: 1 }, { a: "1" }], { uniqueItems: true })).toEqual([]);
  expect(await reasons([1, 1], { uniqueItems: false })).toEqual([]);
});

test("a fault is found in a long schema as in a short one", async () => {
  const properties = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`key${n}`, { type: "string" }]));
  expect(await schemaFault({ properties })).toBeUndefined();
  for (const more of [{}, properties]) {
    expect(await schemaFault({ properties: { ...more, bad: { pattern: "(" } } })).toMatch(/Invalid regular expression/);
  }
});
