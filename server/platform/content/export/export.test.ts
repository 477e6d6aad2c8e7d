import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { startRig } from "../../../kernel/testing/rig.ts";
import { readDocx } from "../reading/read-docx.ts";
import { readPdf } from "../reading/read-pdf.ts";
import { readBlocks } from "./read-blocks.ts";
import { writeExport } from "./write-export.ts";

const { runner, user } = await startRig();

const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const WORDS = ["简体报告", "臺灣", "駅で働く", "한국어", "Łódź été", "a => b", "7300000000000000123"];
const REPORT = `# 简体报告

**臺灣：**駅で働く [site](https://example.com/a) [bad](file:///etc/hosts) مرحبا ᏣᎳᎩ\0

3. 한국어
   - Łódź été

| id | n |
|---|--:|
| 7300000000000000123 | 1 |

\`\`\`js
a => b
\`\`\`

![Chart](data:image/png;base64,${DOT}) ![Logo](https://example.com/logo.png)`;

const run = await runner.saveAndRun([
  {
    id: "make",
    stage_type: "script",
    script_lang: "node",
    script_code: `export default () => (${JSON.stringify({ report: REPORT })});`,
    artifact_defs: [{ id: "report", format: "markdown" }],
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
  const { text } = (await readPdf(bytes)).value;
  for (const words of [...WORDS, "3.", "ᏣᎳᎩ", "no font for some"]) expect(text).toContain(words);
  expect(text).not.toContain("**");
  expect(bytes.toString("latin1")).toMatch(/\/Subtype \/Image[^>]*\/Width 1\n/);
  expect(new Set(bytes.toString("latin1").match(/(?<=\/URI \()[^)]+/g))).toEqual(
    new Set(["https://example.com/a", "https://example.com/logo.png"]),
  );
});

test("a DOCX holds real headings, lists, tables and its picture", async () => {
  const bytes = await download("report", "docx");
  const { text } = (await readDocx(bytes)).value;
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

test("a text past the limit is refused, with the reason", async () => {
  const request = { format: "pdf", bytes: Buffer.from("x".repeat(500_001)), title: "a", columns: [] };
  expect(await writeExport(request)).toMatchObject({
    issues: [{ message: expect.stringMatching(/more than 500,000 characters/) }],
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
