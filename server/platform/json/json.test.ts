import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { JsonReader } from "./json-reader.ts";
import { jsonParts } from "./json-writer.ts";

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, -1.5, new ExactNumber("8412630095517730451")),
    fc.string({ unit: fc.constantFrom(...'a"\\\n,]}:🙂\u0001\uFEFF', "\ud83d") }),
    fc.array(tie("value"), { maxLength: 5 }),
    fc.array(tie("member"), { maxLength: 5 }).map(Object.fromEntries),
  ),
  member: fc.tuple(fc.constantFrom("a", "b", "2", "1", "__proto__", '"', ""), tie("value")),
}));

function read(text: string, slice: number, chunk: number) {
  const reader = new JsonReader(undefined, slice);
  for (let at = 0; at < text.length; at += chunk) reader.add(text.slice(at, at + chunk));
  return reader.end();
}

function outcome(parse: () => unknown) {
  try {
    return stringifyJson(parse());
  } catch (error) {
    return error instanceof SyntaxError ? "not JSON" : error;
  }
}

const size = fc.integer({ min: 1, max: 30 });

test("text that is read in slices gives what it gives when read whole, be it JSON or not", () => {
  const damage = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom("", ...',:"[]{}0a\\ '));
  fc.assert(
    fc.property(
      value,
      fc.nat(2),
      size,
      size,
      fc.array(damage, { maxLength: 2 }),
      (whole, indent, slice, chunk, cuts) => {
        let text = stringifyJson(whole, null, indent);
        for (const [place, taken, put] of cuts) {
          const at = place % (text.length + 1);
          text = text.slice(0, at) + put + text.slice(at + taken);
        }
        expect(outcome(() => read(text, slice, chunk))).toBe(outcome(() => parseJsonText(text)));
      },
    ),
    { seed: 1, numRuns: 5000 },
  );
});

test("a value that is written in parts gives the bytes that it gives when written whole", () => {
  fc.assert(
    fc.property(value, fc.nat(2), fc.integer({ min: 17, max: 150 }), (whole, indent, part) => {
      const bytes = [...jsonParts(whole, indent, part)].map((text) => Buffer.from(text));
      expect(Buffer.concat(bytes).toString()).toBe(stringifyJson(whole, null, indent));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
