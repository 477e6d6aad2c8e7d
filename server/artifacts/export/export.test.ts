import { strFromU8, unzipSync } from "fflate";
import readXlsxFile from "read-excel-file/node";
import { extractLinks, extractText, getDocumentProxy } from "unpdf";
import { expect, test } from "vitest";
import { startRig } from "../../engine/testing/rig.ts";
import { readDocx } from "../reading/read-docx.ts";
import { readBlocks } from "./read-blocks.ts";
import { writeExport } from "./write-export.ts";

const { runner, user } = await startRig();

const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const WORDS = ["简体报告", "臺灣", "駅で働く", "한국어", "Łódź été", "a => b", "7300000000000000123"];
const REPORT = `# 简体报告

**臺灣：**駅で働く [site](https://example.com/a) [bad](file:///etc/hosts) مرحبا\0

3. 한국어
   - Łódź été

| id | n |
|---|--:|
| 7300000000000000123 | 1 |

\`\`\`js
a => b
\`\`\`

![Chart](data:image/png;base64,${DOT}) ![Logo](https://example.com/logo.png)`;
const ORDERS = `zip,id,total,due,paid,sum,change,ref
00742,7300000000000000123,3.50,2027-03-15,yes,=SUM(A1:A9),-5,12
10001,1,,1850-01-01,no,"季報
two",2,13`;

const columns = Object.entries({ total: "number", due: "date", paid: "boolean", ref: "string" });
const run = await runner.saveAndRun([
  {
    id: "make",
    stage_type: "script",
    script_lang: "node",
    script_code: `export default () => (${JSON.stringify({ report: REPORT, orders: ORDERS })});`,
    artifact_defs: [
      { id: "report", format: "markdown" },
      { id: "orders", format: "csv", columns: columns.map(([name, type]) => ({ name, type })) },
    ],
  },
]);

async function download(defId: string, format: string): Promise<Buffer> {
  const artifact = run.artifacts.find(({ def_id }) => def_id === defId);
  const response = await user.fetch(`/api/artifacts/${artifact?.id}/download?format=${format}`);
  expect(response.headers.get("content-disposition")).toContain(`filename="${defId}.${format}"`);
  return Buffer.from(await response.arrayBuffer());
}

test("a PDF holds the text in every script, its picture and its links, and says what it could not draw", async () => {
  const bytes = await download("report", "pdf");
  const text = (await extractText(new Uint8Array(bytes))).text.join("");
  for (const words of [...WORDS, "3.", "□□□□□", "no font for some"]) expect(text).toContain(words);
  expect(text).not.toContain("**");
  const pdf = await getDocumentProxy(new Uint8Array(bytes));
  expect(bytes.toString("latin1")).toMatch(/\/Subtype \/Image[^>]*\/Width 1\n/);
  expect(new Set((await extractLinks(pdf)).links)).toEqual(
    new Set(["https://example.com/a", "https://example.com/logo.png"]),
  );
});

test("a DOCX holds real headings, lists, tables and its picture", async () => {
  const bytes = await download("report", "docx");
  const text = await readDocx(bytes);
  for (const words of ["# 简体报告", "**臺灣：**駅で働く", "[site](https://example.com/a) bad مرحبا", "- Łódź été"]) {
    expect(text).toContain(words);
  }
  expect(text).toMatch(/\| 7300000000000000123 +\| 1 +\|/);
  const parts = unzipSync(bytes);
  expect(strFromU8(parts["word/numbering.xml"])).toContain('<w:start w:val="3"/>');
  expect(Object.values(parts).map((part) => Buffer.from(part).toString("base64"))).toContain(DOT);
});

test.each([
  ["a table", `| Item | Photo |\n|---|---|\n| Lamp | ![Lamp](data:image/png;base64,${DOT}) |`],
  ["a heading", `# Lamp ![Lamp](data:image/png;base64,${DOT})`],
])("a picture in %s is in the PDF and in the DOCX", async (_, text) => {
  const request = { bytes: Buffer.from(text), title: "a", columns: [] };
  const [pdf, docx] = [
    await writeExport({ ...request, format: "pdf" }),
    await writeExport({ ...request, format: "docx" }),
  ];
  expect(Buffer.from(pdf.value).toString("latin1")).toMatch(/\/Subtype \/Image[^>]*\/Width 1\n/);
  expect(strFromU8(unzipSync(docx.value)["word/document.xml"])).toContain('descr="Lamp"');
});

test("in a workbook, typed columns have their types, and codes, long ids and formulas stay text", async () => {
  const bytes = await download("orders", "xlsx");
  const [{ data }] = await readXlsxFile(bytes);
  expect(data.slice(1)).toEqual([
    ["00742", "7300000000000000123", 3.5, new Date("2027-03-15"), true, "=SUM(A1:A9)", -5, "12"],
    ["10001", "1", null, "1850-01-01", false, "季報\ntwo", 2, "13"],
  ]);
  expect(strFromU8(unzipSync(bytes)["xl/worksheets/sheet1.xml"])).not.toContain("<f>");
});

test("a column of amounts shows its cents in a spreadsheet, and stays numbers", async () => {
  const request = { format: "xlsx", bytes: Buffer.from("total\r\n464.1\r\n646.92\r\n"), title: "a", columns: [] };
  const { value } = await writeExport(request);
  expect((await readXlsxFile(Buffer.from(value)))[0].data).toEqual([["total"], [464.1], [646.92]]);
  expect(strFromU8(unzipSync(value)["xl/styles.xml"])).toContain('formatCode="0.00"');
});

test.each([
  ["xlsx", `a\r\n${"x".repeat(32_768)}\r\n`, /Row 1, column "a" is longer/],
  ["xlsx", `${",".repeat(999)}\r\n`.repeat(2002), /more than 2,000,000 cells/],
  ["pdf", "x".repeat(500_001), /more than 500,000 characters/],
] as const)("%s refuses what it cannot hold, with the reason (%#)", async (format, text, reason) => {
  expect(await writeExport({ format, bytes: Buffer.from(text), title: "a", columns: [] })).toMatchObject({
    issues: [{ message: expect.stringMatching(reason) }],
  });
});

test.each([
  ["![Chart](data:image/png;base64,AAAA)", [{ text: "[Chart]" }]],
  ["[a][ref]\n\n[ref]: https://example.com/", [{ text: "a", link: "https://example.com/" }]],
  ["a<br>b", [{ text: "a" }, { text: "\n" }, { text: "b" }]],
  ["<script>alert(1)</script>", [{ text: "<script>alert(1)</script>" }]],
])("%j is set as text", (markdown, spans) => {
  expect(readBlocks(markdown)).toMatchObject([{ spans }]);
});
