import { zipSync } from "fflate";
import iconv from "iconv-lite";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { Column, DataType } from "../../../../shared/app/data-type.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import type { Reading } from "../../../../shared/table/reading.ts";
import { workbook } from "../testing/office-files.ts";
import { readFile } from "./read-file.ts";

type Source = string | Uint8Array;

/** A table as its header and rows, text as itself, and a refusal as `{ refused }`. */
async function read(source: Source, type: DataType, reading: Reading = {}): Promise<unknown> {
  const result = await readFile({ bytes: Buffer.from(source), type, reading });
  if (result.kind === "content") return "text" in result.content ? result.content.text : result.content;
  const issues = result.kind === "table" ? result.found.issues : result.issues;
  if (result.kind === "unreadable" || issues.length > 0)
    return { refused: issues.map((issue) => issue.message).join("\n") };
  return [result.found.table.columns, ...result.found.table.rows];
}

function table(source: Source, columns?: Column[], reading?: Reading): Promise<unknown> {
  return read(source, { format: "csv", columns }, reading);
}

function refusal(pattern: RegExp): unknown {
  return { refused: expect.stringMatching(pattern) };
}

const TOTAL: Column[] = [{ name: "total", type: "number" }];
const DUE: Column[] = [{ name: "due", type: "date" }];

describe("a table as people save it", () => {
  const clean = "name,email,total\nAnn,a@example.com,5\nBo,b@example.com,7\n";
  const rows = [
    ["name", "email", "total"],
    ["Ann", "a@example.com", "5"],
    ["Bo", "b@example.com", "7"],
  ];

  test.each([
    ["a BOM", `\uFEFF${clean}`],
    ["semicolons", clean.replaceAll(",", ";")],
    ["tabs", clean.replaceAll(",", "\t")],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["mixed line endings", clean.replace("\n", "\r\n")],
    ["empty rows", `\n${clean.replace("\nBo", "\n,,\n  \nBo")}\n\n`],
    ["a title", `Orders\n${clean}`],
    ["a padded title and a gap", `Orders,,\nExported:,1 March,\n,,\n${clean}`],
    ["a title with commas over semicolons", `Orders, March, all\n${clean.replaceAll(",", ";")}`],
    ["grouped headings", `,Contact,\n${clean}`],
    ["a separator line", `sep=;\n${clean.replaceAll(",", ";")}`],
    ["a trailing separator", clean.replaceAll("\n", ",\n")],
    ["a space after each comma", clean.replaceAll(",", ", ")],
    ["a code fence", `\`\`\`csv\n${clean}\`\`\`\n`],
    ["a total row", `${clean}Total,,12\n`],
  ])("reads the same with %s, declared or not", async (_, text) => {
    expect(await table(text, [{ name: "email" }, ...TOTAL])).toEqual(rows);
    expect(await table(text)).toEqual(rows);
  });

  test("matches a heading whatever its case and spaces", async () => {
    expect(await table(" Email ,Order No\na,1", [{ name: "email" }, { name: "order_no" }])).toEqual([
      ["email", "order_no"],
      ["a", "1"],
    ]);
  });

  test("does not choose between two headings that both match", async () => {
    expect(await table("Email,EMAIL\na,b", [{ name: "email" }])).toEqual(refusal(/"Email", "EMAIL" could each be/));
  });

  test("leaves text cells exactly as they are", async () => {
    const text = 'zip,land,id,note\r\n00742,NA,7300000000000000123,"one\r\ntwo"\r\n';
    expect(await table(text)).toEqual([
      ["zip", "land", "id", "note"],
      ["00742", "NA", "7300000000000000123", "one\r\ntwo"],
    ]);
  });

  test("loses no value under a repeated or blank heading", async () => {
    expect(await table("a,a,,a_2\nw,x,y,z")).toEqual([
      ["a", "a_3", "column_3", "a_2"],
      ["w", "x", "y", "z"],
    ]);
    expect(await table("name,\nAnn,Oslo")).toEqual([
      ["name", "column_2"],
      ["Ann", "Oslo"],
    ]);
  });

  test("keeps the commas of a single column in its cells", async () => {
    expect(await table("total\n3,50\n4,25", TOTAL)).toEqual([["total"], ["3.5"], ["4.25"]]);
    expect(await table("name\nAcme, Inc.\nBorealis")).toEqual([["name"], ["Acme, Inc."], ["Borealis"]]);
  });

  test("keeps a row called Total that is not the sum, or that the person asks for", async () => {
    expect(await table(`${clean}Total,t@example.com,3`)).toHaveLength(4);
    expect(await table(`${clean}Total,,12`, [], { total_row: "keep" })).toHaveLength(4);
  });

  test.each([
    ["a shifted row", "a,b\n1,2\n3,4\nAcme, Inc.,5", /Row 4 has 3 cells and the header has 2/],
    ["an open quote", 'a,b\n1,2\n"3,4\n5,6', /Row 3 has a quotation mark/],
    ["one very wide row", `a${",a".repeat(30_000)}\n${"b\n".repeat(30_000)}`, /not a table/],
    ["JSON", '[{"a": 1}]', /not a table/],
    [
      "an image",
      Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex"),
      /not a table/,
    ],
    ["an old Excel file", Buffer.from("d0cf11e0a1b11ae1", "hex"), /Save it as \.xlsx/],
    ["a workbook that was cut short", workbook({ A: [["a"]] }).slice(0, 200), /damaged/],
  ])("says what is wrong with %s", async (_, source, message) => {
    expect(await table(source)).toEqual(refusal(message));
  });

  test("names a bad cell by its row in the file", async () => {
    expect(await table("Orders\n\nid,total\n1,5\n\n2,n/a", TOTAL)).toEqual({
      refused: 'Row 6, column "total": expected a number, got "n/a".',
    });
  });

  test("follows corrections to the header row and the matching", async () => {
    const reading = { header_row: 2, matches: [{ column: "total", heading: "Amount" }] };
    expect(await table("x,y\ntotal,Amount\nno,5", TOTAL, reading)).toEqual([
      ["total_2", "total"],
      ["no", "5"],
    ]);
  });

  test("refuses one row more than the limit", async () => {
    expect(await table(`a\n${"x\n".repeat(LIMITS.tableRows + 1)}`)).toEqual(refusal(/more than 1,000,000 rows/));
  });
});

describe("numbers and dates", () => {
  test("a decimal comma is read, and settles the cells that read two ways", async () => {
    expect(await table("id;total\na;3,50\nb;1.234", TOTAL)).toEqual([
      ["id", "total"],
      ["a", "3.5"],
      ["b", "1234"],
    ]);
  });

  test("a number that nothing settles is refused until the person chooses", async () => {
    expect(await table("id;total\na;1.234", TOTAL)).toEqual(refusal(/"total": "1.234" could be 1234 or 1.234/));
    expect(await table("id;total\na;1.234", TOTAL, { decimal_mark: "comma" })).toContainEqual(["a", "1234"]);
    expect(await table("id,total\na,1.234", TOTAL)).toContainEqual(["a", "1.234"]);
  });

  test("a date that no row settles is refused until the person chooses", async () => {
    expect(await table("due\n03/04/2027", DUE)).toEqual(
      refusal(/"due": "03\/04\/2027" could be 2027-04-03 or 2027-03-04/),
    );
    expect(await table("due\n03/04/2027", DUE, { date_order: "month_first" })).toEqual([["due"], ["2027-03-04"]]);
  });

  test("one row settles the order of its column, unless another contradicts it", async () => {
    expect(await table("due\n03/04/2027\n25/04/2027", DUE)).toEqual([["due"], ["2027-04-03"], ["2027-04-25"]]);
    expect(await table("due\n03/04/2027\n25/04/2027\n04/25/2027", DUE)).toEqual(refusal(/^Row 2/));
  });
});

describe("encodings", () => {
  test.each([
    ["big5", "臺北市信義區的客戶訂單已經出貨"],
    ["gbk", "北京市朝阳区的客户订单已经发货"],
    ["shift_jis", "東京都のお客様の注文は発送されました"],
    ["windows-1252", "La commande a été expédiée à Genève – coût réglé 20 €"],
    ["utf-16", "季報 été 🙂"],
  ])("%s gives the same text", async (encoding, text) => {
    expect(await table(iconv.encode(`id,note\n1,${text}\n`, encoding))).toEqual([
      ["id", "note"],
      ["1", text],
    ]);
    expect(await read(iconv.encode(text, encoding), { format: "markdown" })).toBe(text);
  });

  test("the person's choice overrules the detection", async () => {
    expect(await table(iconv.encode("a\né", "macintosh"), [], { encoding: "macintosh" })).toEqual([["a"], ["é"]]);
  });
});

describe("workbooks", () => {
  afterEach(() => void vi.unstubAllEnvs());

  test.each(["America/Los_Angeles", "UTC", "Pacific/Kiritimati"])(
    "a date cell is its calendar day in %s",
    async (zone) => {
      vi.stubEnv("TZ", zone);
      const file = workbook({
        A: [
          ["due", "at"],
          [{ date: 46461 }, { date: 46461.75 }],
        ],
      });
      expect(await table(file, DUE)).toEqual([
        ["due", "at"],
        ["2027-03-15", "2027-03-15 18:00"],
      ]);
    },
  );

  test("cells read as the spreadsheet shows them", async () => {
    const file = workbook({
      A: [
        ["zip", "sum", "ratio"],
        ["00742", 0.1 + 0.2, { error: "#DIV/0!" }],
      ],
    });
    expect(await table(file)).toContainEqual(["00742", "0.3", "#DIV/0!"]);
  });

  test("the sheet with the declared columns is read, unless another is chosen", async () => {
    const file = workbook({ Cover: [["Report"]], May: [["total"], [1]], June: [["sum"], [2]] });
    expect(await table(file, TOTAL)).toEqual([["total"], ["1"]]);
    expect(await table(file, [], { sheet: "June" })).toEqual([["sum"], ["2"]]);
  });

  test("an archive that unpacks far larger is not opened", async () => {
    expect(await table(zipSync({ "xl/workbook.xml": new Uint8Array(21 * 1024 * 1024) }, { level: 1 }))).toEqual(
      refusal(/far more than its size/),
    );
  });
});

describe("JSON", () => {
  test("is read with a BOM, CRLF and UTF-16", async () => {
    const bytes = iconv.encode('{\r\n"zip": "00742 é"\r\n}', "utf-16le", { addBOM: true });
    expect(await read(bytes, { format: "json" })).toEqual({ format: "json", value: { zip: "00742 é" } });
  });

  test.each([
    ['{\n"a": 1,\n}', /Line 3, column 1: .*a comma too many/],
    ['{\n"a": NaN\n}', /Line 2, column 6: this is not a value/],
    ["// exported\n{}", /Line 1, column 1: JSON has no comments/],
  ])("%j is refused with its line and cause", async (text, cause) => {
    expect(await read(text, { format: "json" })).toEqual(refusal(cause));
  });
});
