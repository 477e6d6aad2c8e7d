import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { readPdf } from "../reading/read-pdf.ts";
import { Typesetter } from "../typeset/typesetter.ts";
import { layOutSections } from "./page-layout.ts";
import { readBlocks } from "./read-blocks.ts";
import { writeDocx } from "./write-docx.ts";
import { writePdf } from "./write-pdf.ts";

const PROSE = "The parcel came late because of a strike at the port. ".repeat(15);

function valueAt(row: number, column: number): string {
  if (column === 0) return `Order ${1000 + row}`;
  return [`${column},${100 + row}.50`, `20${10 + column}-03-${10 + (row % 20)}`, `+44 20 79${column} ${row}`][
    column % 3
  ];
}

function table(columns: number, rows: number, cell = valueAt): string {
  const line = (text) => `|${Array.from({ length: columns }, (_, column) => text(column)).join("|")}|\n`;
  const body = Array.from({ length: rows }, (_, row) => line((column) => cell(row, column)));
  return `${line((column) => `Head${column}x`)}${line(() => "-")}${body.join("")}\n`;
}

function layOut(markdown: string) {
  const sections = layOutSections(readBlocks(markdown), new Typesetter(""), { usual: 9, smallest: 8, slack: 1 });
  return sections.map(({ page, blocks }) => [
    page.width > page.height ? "side" : "up",
    ...blocks.map(({ kind }) => kind),
  ]);
}

async function pdfText(markdown: string): Promise<string> {
  return (await readPdf(await writePdf(markdown, "a"))).value.text;
}

async function docxXml(markdown: string): Promise<string> {
  return strFromU8(unzipSync(await writeDocx(markdown, "a"))["word/document.xml"]);
}

test.each([
  ["6 columns stay upright", table(6, 2), [["up", "table"]]],
  ["4 columns of prose stay upright", table(4, 2, () => PROSE), [["up", "table"]]],
  ["12 columns turn the page", table(12, 2), [["side", "table"]]],
  ["20 columns become two tables", table(20, 2), [["side", "table", "table"]]],
  [
    "a title and a last line share the table's page",
    `# A\n\n${table(12, 2)}End`,
    [["side", "heading", "table", "paragraph"]],
  ],
  [
    "a heading goes with its table, and long text stays upright",
    `${PROSE}\n\n## A\n\nIntro\n\n${table(12, 2)}${PROSE}`,
    [
      ["up", "paragraph"],
      ["side", "heading", "paragraph", "table"],
      ["up", "paragraph"],
    ],
  ],
])("%s", (_, markdown, sections) => {
  expect(layOut(markdown)).toEqual(sections);
});

test.each([8, 12, 20, 60])("every value and heading of %i columns is whole on one line of the PDF", async (columns) => {
  const text = await pdfText(table(columns, 40));
  for (let column = 0; column < columns; column++) {
    expect(text).toContain(`Head${column}x`);
    for (let row = 0; row < 40; row++) expect(text).toContain(valueAt(row, column));
  }
});

test("continued columns repeat the first, and each page repeats the header", async () => {
  const text = await pdfText(table(20, 40));
  expect(text.match(/Order 1039/g)).toHaveLength(2);
  expect(text.match(/Head19x/g).length).toBeGreaterThan(1);
  expect(text).toMatch(/Columns \d+–20 of 20/);
});

test("a row taller than a page and a word longer than a line lose nothing", async () => {
  const cells = ["Order", "word ".repeat(3000), "z".repeat(900), "7300000000000000123"];
  const text = await pdfText(table(4, 1, (_, column) => cells[column]));
  expect(text.match(/word/g)).toHaveLength(3000);
  expect(text.match(/z/g)).toHaveLength(900);
  expect(text).toContain("7300000000000000123");
});

test("a heading is never left at the foot of a page, nor lost at the end", async () => {
  const text = await pdfText(`${"Line\n\n".repeat(26)}## Notes\n\n${table(2, 1, () => PROSE)}## End`);
  expect(text).toMatch(/1 \/ 2.*Notes.*Head0x.*End/s);
});

test("a DOCX turns the page for a wide table, continues its columns, and turns back", async () => {
  const xml = await docxXml(`${PROSE}\n\n${table(20, 2)}${PROSE}`);
  expect(xml.match(/(?<=w:orient=")\w+/g)).toEqual(["portrait", "landscape", "portrait"]);
  expect(xml).toContain('<w:pgSz w:w="16840" w:h="11900"');
  expect(xml.match(/Order 1001/g)).toHaveLength(2);
  expect(xml.match(/<w:tblHeader/g)).toHaveLength(2);
});

test("a DOCX marks right-to-left paragraphs, runs and tables", async () => {
  const xml = await docxXml("שלום Acme עולם\n\n| שם | סכום |\n|-|-|\n| דוד | -5 |");
  const runs = xml.match(/<w:r>.*?<\/w:r>/g).filter((run) => run.includes("<w:rtl/>"));
  expect(runs.map((run) => run.replace(/<.*?>/g, "").trim())).toEqual(["שלום", "עולם", "שם", "סכום", "דוד"]);
  expect(xml.match(/<w:bidi\/>/g)).toHaveLength(4);
  expect(xml).toContain("<w:bidiVisual/>");
});

test.each([
  "مرحبا بالعالم لا إله",
  "שָׁלוֹם עולם",
  "می\u200Cخواهم",
  "น้ำที่ปู่ป้ากตัญญู",
  "हिन्दी किताब क्षत्रिय",
  "தமிழ் கொடு",
  "ភាសាខ្មែរ",
])("%s is copied from a PDF as it was written", async (text) => {
  expect(await pdfText(text)).toBe(text);
});
