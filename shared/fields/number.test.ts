import fc from "fast-check";
import { expect, test } from "vitest";
import { readTypedNumber } from "./number.ts";

test.each([
  ["12.5", "12.5"],
  [" 12,5 ", "12.5"],
  ["-,5", "-0.5"],
  ["+007.", "7"],
  ["0,125", "0.125"],
  ["1234,567", "1234.567"],
  ["1,234.5", "1234.5"],
  ["1.234,5", "1234.5"],
  ["1,234,567", "1234567"],
  ["12,34,567", "1234567"],
  ["1\u202f234,5", "1234.5"],
  ["1'234", "1234"],
  ["−１２．５", "-12.5"],
  ["1e3", "1e3"],
])("%j is %s, wherever its typist lives", (typed, digits) => {
  for (const mark of [".", ","]) expect(readTypedNumber(typed, mark)).toEqual({ digits });
});

test.each(["1e", "-", ".", "1.2.3", "1,2,3", "12 5", "1,234,5", "0x10", "Infinity", "10²", "5%", "$5", "1-2"])(
  "%j is no number",
  (typed) => {
    expect(readTypedNumber(typed, ".")).toEqual({ expected: `a number like 12.5, which “${typed}” is not` });
  },
);

test("one mark before three digits is read only as the typist's own decimal mark", () => {
  expect(readTypedNumber("1.500", ".")).toEqual({ digits: "1.500" });
  expect(readTypedNumber("1,500", ",")).toEqual({ digits: "1.500" });
  expect(readTypedNumber("1,500", ".")).toEqual({ expected: expect.stringContaining("write 1500 or 1.500") });
  expect(readTypedNumber("1.500", ",")).toEqual({ expected: expect.stringContaining("write 1500 or 1,500") });
});

test("a number that is written as its typist's country does is refused or read as meant, never as another", () => {
  const locales = fc.constantFrom(["en-US", "."], ["en-IN", "."], ["de-CH", "."], ["de-DE", ","], ["fr-FR", ","]);
  const property = fc.property(fc.integer(), fc.constantFrom(1, 10, 1000), locales, (whole, scale, [locale, mark]) => {
    const typed = (whole / scale).toLocaleString(locale);
    const reading = readTypedNumber(typed, mark);
    if ("digits" in reading) expect(Number(reading.digits)).toBe(whole / scale);
    else expect(typed).toMatch(/^-?\d{1,3}[.,]\d{3}$/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
