import { describe, expect, test } from "vitest";
import type { Column } from "../../../../shared/app/data-type.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import type { Reading } from "../../../../shared/table/reading.ts";
import { type WorkbookCell, type WorkbookSheet, workbook } from "../testing/office-files.ts";
import { readWorkbookTable, readWorkbookText } from "./read-workbook.ts";
import { addressOf } from "./workbook/scan-sheet.ts";

/** The header and the rows, each joined by commas, or the messages of a refusal. */
async function table(file: Uint8Array, declared: Column[] = [], reading: Reading = {}) {
  const read = await readWorkbookTable(file, declared, reading);
  const issues = read.ok ? read.value.issues : read.issues;
  if (!read.ok || issues.length > 0) return issues.map(({ message }) => message).join("\n");
  return [read.value.table.columns, ...read.value.table.rows].map((row) => row.join(","));
}

async function text(file: Uint8Array) {
  const read = await readWorkbookText(file);
  return read.ok ? read.value.text : read.issues.map(({ message }) => message).join("\n");
}

/** A cell as a document shows it, and as a table keeps it. */
async function both(cell: WorkbookCell, extras?: Parameters<typeof workbook>[1]) {
  const file = workbook(
    {
      A: [
        ["id", "value"],
        ["a", cell],
      ],
    },
    extras,
  );
  return [/\| a \| (.*) \|$/.exec(await text(file))?.[1], (await table(file))[1]?.slice(2)];
}

function sheet(rows: WorkbookCell[][], rest: Omit<WorkbookSheet, "rows"> = {}) {
  return workbook({ A: { rows, ...rest } });
}

function rawSheet(xml: string) {
  return workbook({ A: [] }, { parts: { "xl/worksheets/0.xml": xml } });
}

function relationships(targets: Record<string, string>) {
  const listed = Object.entries(targets).map(([type, target]) => {
    const mode = target.startsWith("https:") ? "External" : "Internal";
    return `<Relationship Id="${type}" Type="http://example.com/${type}" Target="${target}" TargetMode="${mode}"/>`;
  });
  return `<Relationships>${listed.join("")}</Relationships>`;
}

const SOLD: Column[] = [{ name: "sold", type: "number" }];
const MARCH_31 = 46477;

describe("number formats", () => {
  test.each([
    [0.075, 10, "7.50%", "7.50%"],
    [1.2, 10, "120.00%", "120.00%"],
    [0.07525, "0%", "8%", "7.525%"],
    [-0.07, "0.0%;(0.0%)", "(7.0%)", "-7.0%"],
    [7.5, '0.0"%"', "7.5%", "7.5%"],
    [742, "00000", "00742", "00742"],
    [742.5, "00000", "00743", "00742.5"],
    [78051120, "000\\-00\\-0000", "078-05-1120", "078-05-1120"],
    [2025550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(202) 555-0100", "(202) 555-0100"],
    [612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78", "06 12 34 56 78"],
    [42, '"INV-"0', "INV-42", "INV-42"],
    [42, '"PO"0000', "PO0042", "PO0042"],
    [1200.505, '"$"#,##0.00', "$1,200.51", "1200.505"],
    [-1200.5, 44, "$(1,200.50)", "-1200.5"],
    [0, 43, "-", "0"],
    [1234, "#,##0\\ [$€-407]", "1,234 €", "1234"],
    [12, '"CHF "0', "CHF 12", "12"],
    [1234567, "##\\,##\\,##0", "12,34,567", "1234567"],
    [1234567, "#\\ ###\\ ##0", "1 234 567", "1234567"],
    [1234567, '0.0,,"M"', "1.2M", "1234567"],
    [2.5, '0.0" kg"', "2.5 kg", "2.5"],
    [1.5, 12, "1 1/2", "1.5"],
    [12345.678, 11, "1.23E+04", "12345.678"],
    [123456789012345, 0, "123456789012345", "123456789012345"],
    [0.00000012, 0, "0.00000012", "0.00000012"],
    [1, '"Yes";;"No"', "Yes", "Yes"],
    [2, '[=1]"Open";[=2]"Closed";General', "Closed", "Closed"],
    [5, ";;;", "", ""],
    [3, "0.00 USD", "3", "3"],
    ["Lee", '"Dr "@', "Dr Lee", "Dr Lee"],
    ["n/a", 44, "n/a", "n/a"],
    [MARCH_31, 14, "2027-03-31", "2027-03-31"],
    [MARCH_31 + 14 / 24, 14, "2027-03-31", "2027-03-31 14:00"],
    [MARCH_31 + 14 / 24, 22, "2027-03-31 14:00", "2027-03-31 14:00"],
    [MARCH_31, 22, "2027-03-31 00:00", "2027-03-31 00:00"],
    [MARCH_31 + 50405 / 86400, "d mmm yyyy h:mm AM/PM", "31 Mar 2027 2:00 PM", "2027-03-31 14:00:05"],
    [MARCH_31 + 0.25 / 86400, "yyyy-mm-dd hh:mm:ss.00", "2027-03-31 00:00:00.25", "2027-03-31 00:00:00.250"],
    [MARCH_31, "[$-407]mmmm yyyy", "März 2027", "2027-03-31"],
    [MARCH_31, 31, "2027-03-31", "2027-03-31"],
    [MARCH_31, 55, "2027-03-31", "2027-03-31"],
    [0.5, 55, "12:00", "12:00"],
    [MARCH_31, 81, "2027-03-31", "2027-03-31"],
    [20270331, 14, "20270331", "20270331"],
    [9.5 / 24, 18, "9:30 AM", "09:30"],
    [MARCH_31 + 0.5, 20, "12:00", "2027-03-31 12:00"],
    [1.5, "[h]:mm", "36:00", "36:00"],
    [1.5, 46, "36:00:00", "36:00:00"],
    [-1.5, "[h]:mm", "-36:00", "-36:00"],
    [1.5 + 5 / 86400, "[h]:mm", "36:00", "36:00:05"],
    [90 / 86400, 45, "01:30", "01:30"],
    [0.0625, "[mm]", "90", "90"],
  ])("%s in the format %s is shown as %j, and kept as %j", async (value, format, shown, kept) => {
    expect(await both({ value, format })).toEqual([shown, kept]);
  });

  test("amounts keep their currency where a column has several", async () => {
    const [dollars, euros] = ['"$"#,##0.00', "#,##0\\ [$€-407]"].map((format) => ({ value: 1200.5, format }));
    const file = sheet([
      ["sold", "paid"],
      [dollars, dollars],
      [euros, dollars],
    ]);
    expect(await table(file)).toEqual(["sold,paid", "1200.5 $,1200.5", "1200.5 €,1200.5"]);
    expect(await table(file, SOLD)).toMatch(/^Row 3, column "sold": an amount in € does not go with one in \$/);
  });

  test("so do measures, which are then not added up", async () => {
    const file = sheet([["weight"], [{ value: 2, format: '0.0" kg"' }], [{ value: 500, format: '0" g"' }]]);
    expect(await table(file)).toEqual(["weight", "2 kg", "500 g"]);
  });

  test("a workbook that counts from 1904 moves its dates, and not its durations", async () => {
    const settings = '<workbookPr date1904="1"/>';
    expect(await both({ date: MARCH_31 - 1462 }, { settings })).toEqual(["2027-03-31", "2027-03-31"]);
    expect(await both({ value: 1.5, format: 46 }, { settings })).toEqual(["36:00:00", "36:00:00"]);
  });

  test("a number typed as text is settled by other text, and never by a stored number", async () => {
    const stored = [["sold"], [1.234], [3.5]];
    expect(await table(sheet(stored), SOLD)).toEqual(["sold", "1.234", "3.5"]);
    expect(await table(sheet([...stored, ["1.234"]]), SOLD)).toMatch(/^Row 4, .*could be 1234 or 1.234[^\n]*$/);
    expect(await table(sheet([...stored, ["1.234"], ["2,5"]]), SOLD)).toEqual(["sold", "1.234", "3.5", "1234", "2.5"]);
    expect(await table(sheet([...stored, ["1,234"]]), SOLD, { decimal_mark: "point" })).toContain("1234");
  });
});

describe("cells", () => {
  test.each([
    ["a boolean", ' t="b"><v>1</v>', "TRUE", "true"],
    ["an error", ' t="e"><f>1/0</f><v>#DIV/0!</v>', "#DIV/0!", "#DIV/0!"],
    ["an ISO date", ' t="d"><v>2027-03-31T14:00:00Z</v>', "2027-03-31 14:00", "2027-03-31 14:00"],
    ["an ISO time", ' t="d"><v>14:00:00</v>', "14:00", "14:00"],
    ["a formula's result", "><f>1+1</f><v>2</v>", "2", "2"],
    ["a formula's empty text", ' t="str"><f>""</f><v></v>', "", ""],
    ["a long whole number", "><v>8412630095517730451</v>", "8412630095517730451", "8412630095517730451"],
    ["lines", ' t="str"><v>40_x000D_\n250 _x005F_x0041_</v>', "40<br>250 \\_x0041_", "40\n250 _x0041_"],
    ["Markdown", ' t="str"><v>a|b &lt;i> [c](d)</v>', "a\\|b \\<i> \\[c\\](d)", "a|b <i> [c](d)"],
  ])("%s is read", async (_, xml, shown, kept) => {
    expect(await both({ xml })).toEqual([shown, kept]);
  });

  test.each([
    ["its phonetic guide", '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>', "東京", "東京"],
    ["a power", '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>', "10²", "10²"],
    ["a correction", "<r><rPr><strike/></rPr><t>May</t></r><r><t> June</t></r>", "(struck out: May) June", "May June"],
  ])("rich text is not run together with %s", async (_, runs, shown, kept) => {
    const parts = { "xl/sharedStrings.xml": `<sst><si/><si>${runs}</si></sst>` };
    expect(await both({ xml: ' t="s"><v>1</v>' }, { parts })).toEqual([shown, kept]);
    expect(await both({ xml: ` t="inlineStr"><is>${runs}</is>` })).toEqual([shown, kept]);
  });

  test("a formula with no result is marked for a model, and stops a table", async () => {
    const file = sheet([["sold"], [4], [{ xml: "><f>A2+1</f><v></v>" }]]);
    expect(await text(file)).toContain("| [formula with no saved result: =A2+1] |");
    expect(await table(file)).toMatch(/no result for the formula in A3 of the sheet "A"\. Open it/);
  });

  test("zeros that a program stored for every formula are no results", async () => {
    const settings = '<calcPr fullCalcOnLoad="1"/>';
    const zero = [{ xml: "><f>B1</f><v>0</v>" }];
    const two = [{ xml: "><f>1+1</f><v>2</v>" }];
    expect(await table(workbook({ A: [["n"], zero, zero] }, { settings }))).toMatch(/in A2 .*, nor for 1 more/);
    expect(await table(workbook({ A: [["n"], zero, two] }, { settings }))).toEqual(["n", "0", "2"]);
    expect(await table(workbook({ A: [["n"], zero] }))).toEqual(["n", "0"]);
  });

  test("prefixed elements, and rows and cells with no address, are read in order", async () => {
    const row = (a: string, b: string) =>
      `<x:row><x:c t="str"><x:v>${a}</x:v></x:c><x:c/><x:c t="str"><x:v>${b}</x:v></x:c></x:row>`;
    const rows = row("shop", "sold") + row("Corley", "20");
    const xml = `<x:worksheet xmlns:x="http://purl.oclc.org/ooxml/spreadsheetml/main"><x:sheetData>${rows}</x:sheetData></x:worksheet>`;
    expect(await table(rawSheet(xml))).toEqual(["shop,sold", "Corley,20"]);
  });

  test("a sheet that breaks off is not read in part", async () => {
    await expect(table(rawSheet("<worksheet><sheetData><row><c><v>1</v></c></row>"))).rejects.toThrow(/unclosed/);
  });
});

describe("sheets, and what is hidden", () => {
  const prices = (price: number) => [
    ["item", "price"],
    ["Lamp", price],
  ];
  const file = workbook({
    Old: { rows: prices(30), state: "hidden" },
    Macro: { rows: prices(35), state: "veryHidden" },
    North: prices(40),
    South: prices(50),
  });

  test("a model gets every visible sheet under its name", async () => {
    const section = (name: string, price: number) =>
      `## ${name}\n\n| item | price |\n| --- | --- |\n| Lamp | ${price} |`;
    expect(await readWorkbookText(file)).toMatchObject({
      value: {
        text: `${section("North", 40)}\n\n${section("South", 50)}`,
        notes: ['What is hidden is left out: the sheet "Old".'],
      },
    });
  });

  test("a table comes from a hidden sheet only when that is chosen", async () => {
    expect(await table(workbook({ Old: { rows: prices(30), state: "hidden" }, New: prices(40) }))).toContain("Lamp,40");
    expect(await table(file, [], { sheet: "Old" })).toContain("Lamp,30");
    expect(await table(file, [], { sheet: "Macro" })).toMatch(/no sheet "Macro". It has: "North", "South"/);
  });

  test("sheets with the same columns ask for a choice, rather than giving half of the rows", async () => {
    expect(await table(file)).toMatch(/^The sheets "North", "South" have the same columns/);
    expect(await table(file, [], { sheet: "" })).toMatch(/have the same columns/);
    expect(await table(file, [], { sheet: "North" })).toEqual(["item,price", "Lamp,40"]);
    expect(await table(workbook({ May: prices(40), Blank: [["item", "price"]], Notes: [["a"], ["b"]] }))).toContain(
      "Lamp,40",
    );
  });

  test("an empty first sheet is passed over, and an empty workbook refused", async () => {
    expect(await table(workbook({ Sheet1: [], Data: prices(40) }))).toContain("Lamp,40");
    expect(await table(workbook({ Sheet1: [] }))).toBe("The file has no rows.");
    expect(await text(workbook({ Sheet1: [] }))).toMatch(/nothing on its visible sheets/);
  });

  const rows = [
    ["shop", "cost", "sold"],
    ["Aldwick", 1, 10],
    ["Corley", 2, 20],
    ["Dunmere", 3, 7],
  ];

  test("hidden rows and columns are left out, and counted", async () => {
    const filtered = sheet(rows, { hiddenRows: [3], hiddenColumns: [2] });
    expect(await table(filtered)).toEqual(["shop,sold", "Aldwick,10", "Dunmere,7"]);
    expect(await text(filtered)).toMatch(/\| Aldwick \| 10 \|\n\| Dunmere \| 7 \|$/);
    expect(await readWorkbookTable(filtered, [], {})).toMatchObject({
      value: { empty_rows: 0, source: { hidden_rows: 1, hidden_columns: 1 } },
    });
  });

  test.each([17, 37])("a total of %s is left out, whether or not it counts the hidden rows", async (total) => {
    expect(await table(sheet([...rows, ["Total", null, total]], { hiddenRows: [3] }))).toHaveLength(3);
  });

  test("a message names the row that a person sees, and a needed column that is hidden", async () => {
    expect(await table(sheet([...rows, ["Eastby", 4, "n/a"]], { hiddenRows: [2] }), SOLD)).toMatch(/^Row 5,/);
    expect(await table(sheet(rows, { hiddenColumns: [3] }), SOLD)).toMatch(/"sold" is hidden in the sheet/);
  });
});

describe("merged cells", () => {
  const regions = [
    ["region", "shop", "sold"],
    ["North", "Aldwick", 10],
    [null, "Corley", 20],
    ["South", "Brenmoor", 5],
  ];

  test("a label stands in each row that it spans, even when its own row is hidden", async () => {
    const merges = ["A2:A3"];
    expect(await table(sheet(regions, { merges }))).toContain("North,Corley,20");
    expect(await text(sheet(regions, { merges }))).toContain("| North | Corley | 20 |");
    expect(await table(sheet(regions, { merges, hiddenRows: [2] }))).toEqual([
      "region,shop,sold",
      "North,Corley,20",
      "South,Brenmoor,5",
    ]);
  });

  test("an amount counts once, while an order's number and its date are repeated", async () => {
    const file = sheet(
      [
        ["sale", "day", "item", "postage", "fee"],
        [1001, { date: MARCH_31 }, "Lamp", 5, "$2.50"],
        [null, null, "Desk", 99],
      ],
      { merges: ["A2:A3", "B2:B3", "D2:D3", "E2:E3"] },
    );
    expect((await table(file)).slice(1)).toEqual(["1001,2027-03-31,Lamp,5,$2.50", "1001,2027-03-31,Desk,,"]);
    expect(await text(file)).toContain("| 2027-03-31 | Desk | [merged with above] | [merged with above] |");
  });

  test.each([
    ["年度", 2027, "2027"],
    ["budget", 500, ""],
    ["rent per year", 500, ""],
    ["Order no.", 500, "500"],
  ])("under %s, a leading %s leaves %j in its second row", async (heading, value, second) => {
    const rows = [
      [heading, "shop", "sold"],
      [value, "Aldwick", 10],
      [null, "Corley", 20],
    ];
    expect(await table(sheet(rows, { merges: ["A2:A3"] }))).toContain(`${second},Corley,20`);
  });

  test("a merged number that could be a label or an amount is refused, unless its column's type tells", async () => {
    const file = sheet(
      [
        ["rep", "store", "sold"],
        ["A", 101, 10],
        ["B", null, 15],
      ],
      { merges: ["B2:B3"] },
    );
    expect(await table(file)).toMatch(/^Row 2, column "store": 101 is merged over several rows/);
    expect(await table(file, [{ name: "store", type: "string" }])).toContain("B,101,15");
    expect(await table(file, [{ name: "store", type: "number" }])).toContain("B,,15");
  });

  test("a label spans columns too, but an amount and a band between rows do not", async () => {
    const rows = [["shop", "am", "pm"], ["Aldwick", "Ann", "Bo"], ["South"], ["Corley", "Closed"], ["Dunmere", 8]];
    expect((await table(sheet(rows, { merges: ["A3:C3", "B4:C4", "B5:C5"] }))).slice(2)).toEqual([
      "South,,",
      "Corley,Closed,Closed",
      "Dunmere,8,",
    ]);
  });

  test("cells that are merged only for their size add no row or column", async () => {
    const rows = [["shop", null, "sold"], ["Aldwick", null, 10], [], ["Corley", null, 20]];
    const merges = ["A1:B1", "A2:B3", "C2:C3", "A4:B5", "C4:C5"];
    expect(await table(sheet(rows, { merges }))).toEqual(["shop,sold", "Aldwick,10", "Corley,20"]);
  });

  test("a merged title is not the header", async () => {
    const rows = [["Sales"], [], ["March"], ["shop", "town"], ["Aldwick", "Ely"]];
    const file = sheet(rows, { merges: ["A1:B2", "A3:B3"] });
    expect(await table(file)).toEqual(["shop,town", "Aldwick,Ely"]);
    expect(await text(file)).toContain("Sales\n\nMarch\n\n| shop | town |");
  });

  test("group headings tell repeated headings apart, declared or not", async () => {
    const rows = [
      ["Sales"],
      ["region", "Q1", null, "Q2"],
      [null, "units", "net", "units", "net"],
      ["North", 1, 2, 3, 4],
    ];
    const file = sheet(rows, { merges: ["A1:E1", "A2:A3", "B2:C2", "D2:E2"] });
    const read = ["region,Q1 units,Q1 net,Q2 units,Q2 net", "North,1,2,3,4"];
    expect(await table(file)).toEqual(read);
    expect(await table(file, [{ name: "region" }, { name: "Q2 net" }])).toEqual(read);
    expect(await table(file, [], { header_row: 3 })).toEqual(read);
    expect(await text(file)).toContain("| region | Q1 | Q1 | Q2 | Q2 |");
  });

  test("headings that differ keep their own names under a group", async () => {
    const rows = [
      ["id", "Contact"],
      [null, "email", "town"],
      ["a", "a@example.com", "Ely"],
    ];
    expect((await table(sheet(rows, { merges: ["A1:A2", "B1:C1"] })))[0]).toBe("id,email,town");
    const years = [
      ["region", "Sold"],
      [null, 2026, 2027],
      ["North", 1, 2],
    ];
    expect(await table(sheet(years, { merges: ["B1:C1"] }))).toEqual(["region,2026,2027", "North,1,2"]);
  });

  test("a first row of values is not taken for a tier of the header", async () => {
    const notes = [
      ["name", null, "note"],
      ["Ann", "Lee"],
      ["Bo", "Ng"],
    ];
    expect(await table(sheet(notes, { merges: ["A1:B1"] }))).toContain("Ann,Lee,");
    const towns = [["Staff", "name", "town"], ...["Ann", "Bo", "Cy", "Di"].map((name) => [null, name, "Ely"])];
    expect(await table(sheet(towns, { merges: ["A1:A5"] }))).toHaveLength(5);
  });

  test("one heading over two columns of values takes no row from the table", async () => {
    const rows = [
      ["name", null, "town"],
      ["Ann", "Lee", "Ely"],
      ["Bo", "Ng", "Rye"],
    ];
    expect(await table(sheet(rows, { merges: ["A1:B1"] }))).toEqual(["name,name_2,town", "Ann,Lee,Ely", "Bo,Ng,Rye"]);
  });
});

test("a model also gets links, comments, tick boxes, text boxes and the titles of charts", async () => {
  const shape = (id: number, words: string, hidden = 0) =>
    `<anchor><from><col>1</col><row>1</row></from><sp><nvSpPr><cNvPr id="${id}" hidden="${hidden}"/></nvSpPr><p><t>${words}</t></p></sp></anchor>`;
  const parts = {
    "xl/worksheets/0.xml": `<worksheet><sheetData><row><c t="str"><v>shop</v></c><c t="str"><v>state</v></c></row><row><c t="str"><v>Corley</v></c></row></sheetData><hyperlink ref="A2" r:id="hyperlink"/><control shapeId="3" r:id="ctrlProp"/></worksheet>`,
    "xl/worksheets/_rels/0.xml.rels": relationships({
      hyperlink: "https://example.com/corley",
      comments: "../notes.xml",
      threadedComment: "../threads.xml",
      drawing: "/xl/drawing.xml",
      ctrlProp: "../box.xml",
    }),
    "xl/notes.xml":
      '<comments><comment ref="A1"><t>By size</t></comment><comment ref="B1"><t>Notice</t></comment></comments>',
    "xl/threads.xml": '<all><threadedComment ref="B1"><text>As of May</text></threadedComment></all>',
    "xl/box.xml": '<formControlPr objectType="CheckBox" checked="Checked"/>',
    "xl/drawing.xml": `<wsDr>${shape(1, "Prices exclude tax")}${shape(2, "Draft", 1)}${shape(3, "Open", 1)}<chart r:id="chart"/></wsDr>`,
    "xl/_rels/drawing.xml.rels": relationships({ chart: "chart.xml" }),
    "xl/chart.xml":
      "<chartSpace><chart><title><tx><rich><p><r><t>Sold by shop</t></r></p></rich></tx></title><plotArea><valAx><title><tx><strRef><strCache><pt><v>Units</v></pt></strCache></strRef></tx></title></valAx></plotArea></chart></chartSpace>",
  };
  const file = workbook({ A: [] }, { parts });
  expect((await text(file)).split("\n").filter(Boolean).slice(1)).toEqual([
    "| shop [comment: By size] | state [comment: As of May] |",
    "| --- | --- |",
    "| Corley [link: https://example.com/corley] | [ticked: Open] |",
    "[text box: Prices exclude tax]",
    "[chart: Sold by shop; Units]",
  ]);
  expect(await table(file)).toEqual(["shop,state", "Corley,"]);
});

test.each([
  ["10", "-3", "superscript", "10⁻³"],
  ["2", "k", "superscript", "2^(k)"],
  ["1", "st", "superscript", "1st"],
  ["101", "2", "subscript", "101₂"],
])("%s with %s as a %s reads %s", async (base, small, script, shown) => {
  const xml = ` t="inlineStr"><is><r><t>${base}</t></r><r><rPr><vertAlign val="${script}"/></rPr><t>${small}</t></r></is>`;
  expect(await both({ xml })).toEqual([shown, shown]);
});

describe("large and sparse sheets", () => {
  const around = (rows: string, rest = "") => rawSheet(`<worksheet><sheetData>${rows}</sheetData>${rest}</worksheet>`);

  test("the last cell of a sheet and a whole merged column cost no more than others", async () => {
    const rows = `<row><c t="str"><v>a</v></c><c t="str"><v>b</v></c></row><row><c t="str"><v>x</v></c><c><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>`;
    const file = around(rows, '<mergeCell ref="A2:A1048576"/>');
    expect(await table(file)).toEqual(["a,b,column_3", "x,1,", "x,,2"]);
    expect((await text(file)).length).toBeLessThan(200);
  });

  test("cells along a diagonal are refused, and not padded", async () => {
    const cells = Array.from(
      { length: 16_000 },
      (_, at) => `<row><c r="${addressOf({ row: at, column: at })}"><v>1</v></c></row>`,
    );
    expect(await table(around(cells.join("")))).toMatch(/too far apart/);
    expect(await text(around(cells.join("")))).toMatch(/too far apart/);
  });

  test("reading stops soon after the limit of rows", async () => {
    const brokenEnd = `${"<row><c><v>1</v></c></row>".repeat(LIMITS.tableRows + 10_000)}</broken>`;
    expect(await table(around(brokenEnd))).toMatch(/more than 1,000,000 rows/);
  }, 60_000);
});
