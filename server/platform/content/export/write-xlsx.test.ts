import { decodeXML } from "entities";
import { strFromU8, unzipSync } from "fflate";
import { DOMParser } from "linkedom";
import { format as show } from "numfmt";
import readXlsxFile from "read-excel-file/node";
import { expect, test } from "vitest";
import { writeCsv } from "../../../../shared/table/stored-csv.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { writeExport } from "./write-export.ts";

const { runner, user } = await startRig();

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
    script_code: `export default () => (${JSON.stringify({ orders: ORDERS })});`,
    artifact_defs: [{ id: "orders", format: "csv", columns: columns.map(([name, type]) => ({ name, type })) }],
  },
]);

async function download(defId: string, format: string): Promise<Buffer> {
  const artifact = run.artifacts.find(({ def_id }) => def_id === defId);
  const response = await user.fetch(`/api/artifacts/${artifact?.id}/download?format=${format}`);
  expect(response.headers.get("content-disposition")).toContain(`filename="${defId}.${format}"`);
  return Buffer.from(await response.arrayBuffer());
}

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

/** Each cell of a column with no declared type: the number in it, if it is one, and what its format shows. */
async function exported(cells) {
  const bytes = Buffer.from(writeCsv({ columns: ["a"], rows: cells.map((cell) => [cell]) }));
  const parts = unzipSync((await writeExport({ format: "xlsx", bytes, title: "a", columns: [] })).value);
  const [sheet, styles] = ["xl/worksheets/sheet1.xml", "xl/styles.xml"].map((name) =>
    new DOMParser().parseFromString(strFromU8(parts[name]), "text/xml"),
  );
  return [...sheet.querySelectorAll("c")].slice(1).map((cell) => {
    if (cell.getAttribute("t") === "s") return "text";
    const id = styles.querySelectorAll("cellXfs xf")[cell.getAttribute("s")]?.getAttribute("numFmtId");
    const code = styles.querySelector(`numFmt[numFmtId="${id}"]`)?.getAttribute("formatCode");
    const value = Number(cell.textContent);
    return [Number(value.toFixed(4)), show(decodeXML(code ?? "General"), value)];
  });
}

test.each([
  [
    ["+120", "-80", "1500000000000"],
    [
      [120, "120"],
      [-80, "-80"],
      [1500000000000, "1500000000000"],
    ],
  ],
  [
    ["1840.00", "612.50", "n/a"],
    [[1840, "1840.00"], [612.5, "612.50"], "text"],
  ],
  [
    ["$1,200.00", "-$5.00", "($3)"],
    [
      [1200, "$1,200.00"],
      [-5, "-$5.00"],
      [-3, "($3)"],
    ],
  ],
  [
    ["1.200,50 €", "950 €"],
    [
      [1200.5, "1,200.50 €"],
      [950, "950 €"],
    ],
  ],
  [["7.50%"], [[0.075, "7.50%"]]],
  [
    ["2026-11-03", "31.03.2027 14:00"],
    [
      [46329, "2026-11-03"],
      [46477.5833, "2027-03-31 14:00"],
    ],
  ],
  [["2027-03-31T14:00:05+02:00"], [[46477.5834, "2027-03-31 14:00:05+02:00"]]],
  [
    ["09:30", "36:15"],
    [
      [0.3958, "09:30"],
      [1.5104, "36:15"],
    ],
  ],
  [
    ["03/04/2027", "1,200", "2011-12"],
    ["text", "text", "text"],
  ],
  [
    ["+44", "+1", "7"],
    ["text", "text", "text"],
  ],
  [
    ["555 123 456", "12"],
    ["text", "text"],
  ],
])("with no declared type, %j can be added up where that is sure, and looks as it did", async (cells, expected) => {
  expect(await exported(cells)).toEqual(expected);
});

test.each([
  ["xlsx", `a\r\n${"x".repeat(32_768)}\r\n`, /Row 1, column "a" is longer/],
  ["xlsx", `${",".repeat(999)}\r\n`.repeat(2002), /more than 2,000,000 cells/],
] as const)("%s refuses what it cannot hold, with the reason (%#)", async (format, text, reason) => {
  expect(await writeExport({ format, bytes: Buffer.from(text), title: "a", columns: [] })).toMatchObject({
    issues: [{ message: expect.stringMatching(reason) }],
  });
});
