import { expect, test } from "vitest";
import { faultOf } from "./grade-case.ts";

const table = (...rows: string[][]) => ({
  content: { format: "csv", table: { columns: ["company", "fit"], rows } },
  type: { format: "csv", columns: [{ name: "company" }, { name: "fit", type: "number" }] },
});
const ARTIFACTS = {
  text: { content: { format: "markdown", text: "Dear Acme,\r\nHello.\n" }, type: { format: "markdown" } },
  json: { content: { format: "json", value: { score: 7, say: 'a "b"' } }, type: { format: "json" } },
  table: table(['The "A" Co', "9"], ["Cobalt", "3"]),
  empty: table(),
  bytes: {
    content: { format: "file", name: "a.pdf", mime: "application/pdf", bytes: Buffer.of(1) },
    type: { format: "file" },
  },
};

test.each([
  ["text", "equals", "Dear Acme,\nHello.", undefined],
  ["text", "equals", "Dear Acme", "It is “Dear Acme,\r\nHello.”."],
  ["text", "contains", "acme", 'It does not contain "acme".'],
  ["text", "not_contains", "Acme", 'It contains "Acme".'],
  ["text", "condition", "out.length < 30 && out.includes(input.company)", undefined],
  ["json", "equals", { say: 'a "b"', score: 7 }, undefined],
  ["json", "equals", '{"score": 7, "say": "a \\"b\\""}', undefined],
  ["json", "contains", 'a "b"', undefined],
  ["json", "condition", "score == 7 && out.score >= 7", undefined],
  ["json", "condition", "out.scor > 8", "It does not hold: out.scor is missing."],
  ["table", "equals", 'company,fit\n"The ""A"" Co",9\nCobalt,3', undefined],
  ["table", "equals", 'company,fit\n"The ""A"" Co",9\nCobalt,4', "Row 2 is “Cobalt,3”."],
  ["table", "equals", 'company,fit\n"The ""A"" Co",9', "Its row count is 2, not 1."],
  ["table", "not_contains", '"A"', 'It contains "\\"A\\"".'],
  ["table", "condition", "row_count == 2 && out.length == 2 && out[0].fit == 9", undefined],
  ["table", "condition", "row.fit >= 5", "It fails for 1 of 2 rows. In row 2, row.fit is 3."],
  ["empty", "condition", "row.fit >= 5", "It does not hold: row.fit is missing."],
  ["bytes", "not_contains", "x", "It is not text. Check it with a rubric or a condition."],
])("%s %s %j", async (artifact, kind, value, fault) => {
  const judged = { ...ARTIFACTS[artifact], input: { company: "Acme" } };
  expect(await faultOf({ artifact: "stage.out", kind, value }, judged)).toBe(fault);
});
