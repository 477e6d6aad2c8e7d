import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { DataType } from "../../../shared/app/data-type.ts";
import type { Result } from "../../../shared/result.ts";
import type { Content } from "./content.ts";
import { decodeContent, encodeContent } from "./content.ts";
import { conform, contentFromText, contentFromValue } from "./parse-content.ts";
import { contentToText, contentToValue } from "./show-content.ts";

const LEADS: DataType = {
  format: "csv",
  columns: [
    { name: "company" },
    { name: "fit", type: "number" },
    { name: "tier", options: ["Gold", "Silver"], required: false },
  ],
};

function accepted(result: Result<Content>): Content {
  if (!result.ok) throw new Error(JSON.stringify(result.issues));
  return result.value;
}

function reasons(result: Result<Content>): string[] {
  return result.ok ? [] : result.issues.map((issue) => issue.message);
}

function stored(content: Content): Content {
  return decodeContent({ format: content.format, ...encodeContent(content, "out") });
}

describe("a model's or a reviewer's CSV", () => {
  test("is put in standard spelling, and keeps undeclared columns", async () => {
    const content = accepted(
      await contentFromText("Here it is:\n\nCompany,fit,tier,zip\nAcme, 7.50 ,gold,00742\nBo,,,\n", LEADS),
    );
    expect(contentToText(content)).toBe("company,fit,tier,zip\nAcme,7.5,Gold,00742\nBo,,,\n");
  });

  test("has each fault named by row, column and value", async () => {
    expect(reasons(await contentFromText("company,fit,tier\nAcme,high,Gold\nBo,3,Tin", LEADS))).toEqual([
      'Row 1, column "fit": expected a number, got "high".',
      'Row 2, column "tier": expected one of "Gold", "Silver", got "Tin".',
    ]);
    expect(reasons(await contentFromText("company,score\nAcme,1", LEADS))).toEqual([
      'The column "fit" is missing. Found: "company", "score".',
    ]);
    expect(reasons(await contentFromText("company,fit\nAcme, Inc.,1\nBo", LEADS))).toEqual([
      expect.stringMatching(/^Row 1 has 3 cells.*quotes/),
      expect.stringMatching(/^Row 2 has 1 cell /),
    ]);
  });

  test("gets ten messages and a count, however much is wrong", async () => {
    const messages = reasons(await contentFromText(`company,fit\n${`a,${"x".repeat(500)}\n`.repeat(2000)}`, LEADS));
    expect(messages.slice(10)).toEqual(["And 1,990 more problems."]);
    expect(messages.join("").length).toBeLessThan(1500);
  });

  test("with one decimal comma does not change what the other cells mean", async () => {
    expect(contentToText(accepted(await contentFromText('company,fit\na,"3,50"\nb,1.234', LEADS)))).toBe(
      "company,fit\na,3.5\nb,1.234\n",
    );
  });
});

describe("a script's rows", () => {
  test("keep the declared columns when there are none", async () => {
    expect(contentToText(stored(accepted(await contentFromValue([], LEADS))))).toBe("company,fit,tier\n");
  });

  test("come back typed, with null for an empty typed cell", async () => {
    const rows: object[] = [
      { company: "007", fit: 0, constructor: "c" },
      { company: "", fit: null, ["__proto__"]: "p" },
    ];
    expect(JSON.stringify(contentToValue(stored(accepted(await contentFromValue(rows, LEADS))), LEADS))).toBe(
      '[{"company":"007","fit":0,"constructor":"c","__proto__":""},{"company":"","fit":null,"constructor":"","__proto__":"p"}]',
    );
  });

  test("are refused when each has a key of its own", async () => {
    const rows = Array.from({ length: 50_000 }, (_, n) => ({ [`customer ${n}`]: n }));
    expect(reasons(await contentFromValue(rows, { format: "csv" }))[0]).toMatch(/50000 different keys/);
  });

  test("must be a list of objects", async () => {
    expect(reasons(await contentFromValue({ company: "a" }, LEADS))).toEqual([
      "Expected a list of rows, got an object.",
    ]);
    expect(reasons(await contentFromValue([["a", 1]], LEADS))[0]).toMatch(/^Row 1 is not an object/);
  });
});

describe("JSON", () => {
  const verdict: DataType = {
    format: "json",
    schema: {
      type: "object",
      required: ["score", "why"],
      properties: { score: { type: "integer" }, tags: { items: { enum: ["a"] } } },
    },
  };

  test("has each fault named by place and value", async () => {
    expect(reasons(await contentFromText('{"score":"9","tags":["a","b"]}', verdict))).toEqual([
      'The value lacks the property "why".',
      'score must be integer, got "9".',
      'tags[1] must be one of ["a"], got "b".',
    ]);
  });

  test("that is broken, or has a broken schema, is refused with the reason", async () => {
    expect(reasons(await contentFromText("{", verdict))[0]).toMatch(/not valid JSON/);
    expect(reasons(await contentFromText("1", { format: "json", schema: { type: "whole" } }))[0]).toMatch(
      /schema cannot be used/,
    );
  });
});

describe("a port", async () => {
  const content = accepted(await contentFromText("company,fit\nAcme,3.0", { format: "csv" }));

  test("checks a table whose source declared nothing", async () => {
    expect(contentToValue(accepted(await conform(content, LEADS)), LEADS)).toEqual([{ company: "Acme", fit: 3 }]);
    expect(reasons(await conform(content, { format: "json" }))).toEqual(["Expected json, got csv."]);
  });

  test("of format file takes anything, as its stored bytes", async () => {
    expect(contentToValue(accepted(await conform(content, { format: "file" })), { format: "file" }, "leads")).toEqual({
      name: "leads.csv",
      mime: "text/csv",
      bytes: Buffer.from("company,fit\r\nAcme,3.0\r\n"),
    });
  });
});

describe("storing", () => {
  test("any table comes back exactly", () => {
    const cell = fc.string({
      unit: fc.constantFrom("a", ",", '"', "\r", "\n", " ", ";", "\0", "\uFEFF", "🙂"),
      maxLength: 4,
    });
    const tables = fc
      .uniqueArray(cell, { minLength: 1, maxLength: 3 })
      .chain((columns) =>
        fc
          .array(fc.array(cell, { minLength: columns.length, maxLength: columns.length }))
          .map((rows) => ({ columns, rows })),
      );
    fc.assert(
      fc.property(tables, (table) => void expect(stored({ format: "csv", table })).toEqual({ format: "csv", table })),
      { seed: 1, numRuns: 1000 },
    );
  });

  test("a single column keeps its empty cells, also through a reviewer's text", async () => {
    const content: Content = { format: "csv", table: { columns: ["a"], rows: [[""], ["x"], [""]] } };
    const text = Buffer.from(encodeContent(content, "out").bytes).toString();
    expect(text).toBe('a\r\n""\r\nx\r\n""\r\n');
    expect(accepted(await contentFromText(text, { format: "csv" }))).toEqual(content);
  });

  test("NUL and half a surrogate pair break neither content, names nor messages", async () => {
    expect(stored({ format: "markdown", text: "a\0\ud83d" })).toEqual({ format: "markdown", text: "a\0\uFFFD" });
    expect(
      accepted(await contentFromValue({ name: "../a\0\ud83d.txt", mime: "x\r\ny", bytes: "" }, { format: "file" })),
    ).toMatchObject({
      name: "a.txt",
      mime: "application/octet-stream",
    });
    expect(reasons(await contentFromValue([{ company: "", fit: "\0\ud83d" }], LEADS))[0]).toContain("\\u0000\\ud83d");
  });
});
