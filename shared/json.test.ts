import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber, isRecord, jsonValue, parseJsonText, sameJson, stringifyJson } from "./json.ts";

const ID = "8412630095517730451";

test.each([ID, `-${ID}`, "9007199254740993", "8412630095517731000", `1${"0".repeat(23)}`, "90071992547409.91"])(
  "%s keeps every digit",
  (literal) => {
    expect(parseJsonText(literal)).toStrictEqual(new ExactNumber(literal));
    expect(stringifyJson(parseJsonText(`{"a":[${literal}]}`))).toBe(`{"a":[${literal}]}`);
  },
);

test.each(["0.1234567890123456789", "1e400", "-1.5E-400"])("%s is neither rounded nor made infinite", (literal) => {
  expect(stringifyJson(parseJsonText(`[ ${literal}\n]`))).toBe(`[${literal}]`);
});

test.each(["1.0", "1e3", "0.10000000000000001", "9007199254740991", "1.50000000000000000000", "1e300", `${1e20}`])(
  "%s is a plain number",
  (literal) => expect(parseJsonText(`[${literal}]`)).toEqual([Number(literal)]),
);

test("digits inside a string or a key stay text", () => {
  const value = { [` ${ID}`]: `\\", ${ID}, \\`, next: new ExactNumber(ID), last: `[${ID}]` };
  expect(parseJsonText(stringifyJson(value))).toStrictEqual(value);
});

test("__proto__, a repeated key and a lookalike are read as JSON.parse reads them", () => {
  const lookalike = '{"isLosslessNumber":true,"value":"1","digits":"1"}';
  const read = parseJsonText(`{"__proto__":${ID},"a":1,"a":${lookalike}}`);
  expect(stringifyJson(read)).toBe(`{"__proto__":${ID},"a":${lookalike}}`);
  expect(jsonValue.parse(read)).toBe(read);
});

test("a long number is found at any depth", () => {
  let value = parseJsonText(`${"[".repeat(50_000)}${ID}${"]".repeat(50_000)}`);
  while (Array.isArray(value)) [value] = value;
  expect([String(value), isRecord(value)]).toEqual([ID, false]);
});

test.each([`{ ${ID}: 1}`, `[0${ID}]`, `[${ID}.]`, `[${ID}`, `["a" ${ID}]`])("%s is not JSON", (text) => {
  expect(() => parseJsonText(text)).toThrow(SyntaxError);
});

test("any other value is written as JSON.stringify writes it, so no stored key changes", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value, null, 2);
      expect([stringifyJson(value, null, 2), stringifyJson(parseJsonText(text), null, 2)]).toEqual([text, text]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("long numbers are the same only if their values are", () => {
  expect(sameJson(parseJsonText(ID), parseJsonText(`${ID}.0`))).toBe(true);
  expect(sameJson(parseJsonText(ID), parseJsonText("8412630095517730452"))).toBe(false);
});
