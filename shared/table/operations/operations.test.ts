import { expect, test } from "vitest";
import { findDataTool } from "../../kinds/tool/data-tools.ts";
import { markdownTable } from "../markdown-table.ts";
import { atOnce } from "../steps.ts";
import { runOperation } from "./operation.ts";
import type { TypedTable } from "./typed-table.ts";

/** Lines of cells between bars. A heading that ends in # is a number column. */
function table(...lines: string[]): TypedTable {
  const [head = [], ...rows] = lines.map((line) => line.split("|"));
  const declared = head.map((name) =>
    name.endsWith("#") ? { name: name.slice(0, -1), type: "number" as const } : { name },
  );
  return { columns: declared.map(({ name }) => name), rows, declared };
}

const ORDERS = table(
  "id|Ship To|net#|tax#|total#",
  "00742|Lyon|0.1|0.2|0.3",
  "00010|Köln|19.99|4|24",
  "9|lyon |1.005||1.005",
  "00742|Lyon|100|20|120",
);
const CITIES = table("city|id|country", "Lyon|a|FR", "Lyon|b|France", "|c|nowhere", "Oslo|d|NO");

function run(name: string, given: object, input = ORDERS): string[] {
  const operation = findDataTool(`table_${name}`)?.operation;
  if (!operation) throw new Error(name);
  const args = operation.arguments.parse(given);
  const made = atOnce(runOperation(operation, args, input, { others: [CITIES], scope: { values: { least: 20 } } }));
  const promised = operation.columns(args, [input.declared, CITIES.declared]);
  expect(promised?.map((column) => column.name)).toEqual(made.columns);
  return [made.columns, ...made.rows].map((row) => row.join("|"));
}

const ON_CITY = [{ column: "Ship To", equals: "city" }];

test.each<[string, object, string, string]>([
  ["filter", { condition: "item.total >= least" }, "total", "24 120"],
  ["filter", { condition: 'item["Ship To"].includes("yon") && item.tax != null' }, "total", "0.3 120"],
  [
    "flag",
    { condition: "item.net + item.tax != item.total", reason: "Not {{item.total}}" },
    "flag",
    " Not 24 Not 1.005 ",
  ],
  ["flag", { condition: "item.total > 100" }, "flag", "   total > 100"],
  ["dedupe", { columns: ["id"] }, "total", "0.3 24 1.005"],
  ["dedupe", { columns: ["Ship To"], ignore_case: true, keep: "last" }, "total", "24 120"],
  ["dedupe", {}, "total", "0.3 24 1.005 120"],
  ["sort", { by: [{ column: "tax", descending: true }] }, "tax", "20 4 0.2 "],
  ["sort", { by: [{ column: "id" }, { column: "net", descending: true }] }, "total", "1.005 24 120 0.3"],
  ["pick", { columns: [{ column: "id", as: "Order" }] }, "Order", "00742 00010 9 00742"],
  ["compute", { name: "sum", formula: "item.net + item.tax" }, "sum", "0.3 23.99  120"],
  ["compute", { name: "net", formula: "item.net * 1", decimals: 2 }, "net", "0.1 19.99 1.01 100"],
  ["compute", { name: "each", formula: "item.total / (item.tax - 4)", decimals: 1 }, "each", "-0.1   7.5"],
  ["compute", { name: "big", formula: "item.total > least" }, "big", "false true false true"],
  ["compute", { name: "key", text: "#{{item.id}}" }, "key", "#00742 #00010 #9 #00742"],
  ["join", { on: ON_CITY }, "id_2", "a b   a b"],
  ["join", { on: ON_CITY, keep: "matched" }, "country", "FR France FR France"],
  ["join", { on: ON_CITY, keep: "unmatched" }, "id", "00010 9"],
  ["group", { by: ["id"] }, "count", "2 1 1"],
  ["group", { measures: [{ kind: "sum", column: "total" }] }, "sum_total", "145.305"],
  ["group", { by: ["id"], measures: [{ kind: "mean", column: "tax", as: "tax" }] }, "tax", "10.1 4 "],
])("%s %j", (name, args, column, cells) => {
  const [head = [], ...rows] = run(name, args).map((line) => line.split("|"));
  expect(rows.map((row) => row[head.indexOf(column)]).join(" ")).toBe(cells);
});

test("a second flag adds its reason to the first", () => {
  const flagged = table("total#|flag", "5|Late", "5|", "1|Late");
  expect(run("flag", { condition: "item.total > 2", reason: "Large" }, flagged).slice(1)).toEqual([
    "5|Late; Large",
    "5|Large",
    "1|Late",
  ]);
});

test("many cents add up exactly, and no rows still have a count", () => {
  const measures = [{ kind: "count" }, { kind: "sum", column: "price" }, { kind: "mean", column: "price" }];
  expect(run("group", { measures }, table("price", ...Array(10_000).fill("0.07")))[1]).toBe("10000|700|0.07");
  expect(run("group", { measures }, table("price"))[1]).toBe("0|0|");
});

test("a sort that pauses keeps ties in their order", () => {
  const lines = Array.from({ length: 9001 }, (_, index) => `${((index * 7919) % 101) - 50}.5|${index}`);
  const expected = lines.toSorted((a, b) => Number.parseFloat(a) - Number.parseFloat(b));
  expect(run("sort", { by: [{ column: "key" }] }, table("key|place", ...lines)).slice(1)).toEqual(expected);
});

test("undeclared numbers compare as numbers", () => {
  expect(run("filter", { condition: "item.a > item.b" }, table("a|b", "10|9", "9|10"))).toEqual(["a|b", "10|9"]);
});

test.each([
  ["filter", { condition: "item.totl > 1" }, 'The table has no column "totl". It has: "id", "Ship To"'],
  [
    "group",
    { measures: [{ kind: "sum", column: "Ship To" }] },
    'Row 1, column "Ship To": expected a number, got "Lyon"',
  ],
  ["compute", { name: "x", formula: 'item["Ship To"] + 1' }, 'Row 1, column "Ship To": expected a number, got "Lyon"'],
])("%s names what it cannot use", (name, args, message) => {
  expect(() => run(name, args)).toThrow(message);
});

const cellsOf = (name, args, ...cells) => run(name, args, table("a", ...cells)).slice(1);
const BY_A = { by: [{ column: "a" }] };
const SUM_A = { measures: [{ kind: "sum", column: "a" }] };

test.each([
  [["-$5.00", "$80.50", "$950.00", "$1,200.00", "$12,000.00"]],
  [["(20)", "3,5", "950", "1.200", "12.000,50"]],
  [["$80K", "$950k", "$1.2M", "$12M", "$1bn"]],
  [["3/15/2027 10:00 AM EST", "3/15/2027 2:00 PM EST", "3/15/2027 1:00 PM PST"]],
  [["0.5%", "7.50%", "120%"]],
  [["8412630095517730451", "8412630095517730452", "18412630095517730451"]],
  [["28/02/2027", "01/03/2027", "1/3/2027 9:30", "1/3/2027 14:00", "02/01/2028"]],
  [["Dec 2026", "Jan 2027", "February 2027", "April 2027"]],
  [["2027-04-01T01:00:00Z", "2027-03-31T23:00:00-05:00"]],
  [["9:30 am", "11:00", "2 pm", "36:15"]],
  [["1984", "Emma", "lead 9", "Lead 10"]],
])("cells sort as people read them: %j", (cells) => {
  expect(cellsOf("sort", BY_A, ...cells.toReversed())).toEqual(cells);
  expect(cellsOf("sort", { by: [{ column: "a", descending: true }] }, ...cells)).toEqual(cells.toReversed());
});

test("stray text follows the amounts either way round, however often it stands there", () => {
  const cells = ["n/a", "1.5", "", "n/a", "-3", "n/a", "1.25"];
  expect(cellsOf("sort", BY_A, ...cells).join()).toBe("-3,1.25,1.5,n/a,n/a,n/a,");
  expect(cellsOf("sort", { by: [{ column: "a", descending: true }] }, ...cells).join()).toBe(
    "1.5,1.25,-3,n/a,n/a,n/a,",
  );
});

test.each([
  [
    'item.a >= "2027-03-01" && item.a <= "2027-03-31"',
    ["2027-03-01 08:00", "2027-03-31 14:00"],
    ["2027-04-01 09:00", ""],
  ],
  ['item.a < "2027-03-10"', ["02/03/2027", "28/02/2027"], ["03/04/2027"]],
  ["item.a > 1000", ["$1,200", "$12,000"], ["$950", ""]],
  ["item.a > 1000", ["1.200"], ["3,5", "950"]],
  ['item.a != "n/a" && item.a > 1', ["2"], ["n/a", "1"]],
  ['item.a == "1.10"', ["1.10"], ["1.1"]],
  ['item.a >= "2027-W05"', ["2027-W11"], ["2026-W50"]],
  ['item.a >= "M"', ["Zed"], ["1984", "Emma"]],
])("%s keeps %j", (condition, kept, others) => {
  expect(cellsOf("filter", { condition }, ...kept, ...others)).toEqual(kept);
});

test("another column settles the decimal mark, and two cells are equal as amounts", () => {
  expect(run("group", SUM_A, table("a|b", "1.200|3,5", "950|4"))[1]).toBe("2150");
  expect(() => run("group", SUM_A, table("a|respelled#", "1.200|3.5", "950|4"))).toThrow("could be 1200 or 1.200");
  expect(() => run("group", SUM_A, table("a|b", "1.234|2,5"))).toThrow("could be 1234 or 1.234");
  const paid = table("a|b", "1840.00|1840", "0042|42", "5|6");
  expect(run("filter", { condition: "item.a != item.b" }, paid).slice(1)).toEqual(["0042|42", "5|6"]);
});

test.each([
  ["filter", { condition: "item.a > 1" }, ["2", "n/a"], 'Row 2, column "a": expected a number, got "n/a".'],
  ["filter", { condition: 'item.a > "1"' }, ["2", "n/a"], 'Row 2, column "a": expected a number, got "n/a".'],
  ["flag", { condition: 'item.a > "2027-03-01"' }, ["2027-03-02", "soon"], 'Row 2, column "a": expected a date'],
  ["filter", { condition: 'item.a > "2027-03-01"' }, ["03/04/2027"], 'Row 1, column "a": "03/04/2027" could be'],
  ["filter", { condition: "item.a == 1200" }, ["950", "1,200"], 'Row 2, column "a": "1,200" could be 1200 or 1.200'],
  ["group", SUM_A, ["950", "1.200"], 'Row 2, column "a": "1.200" could be 1200 or 1.200'],
  ["group", SUM_A, ["$5", "€4"], 'Row 2, column "a": an amount in € does not go with one in $'],
  ["filter", { condition: 'item.a > "10 kg"' }, ["9 kg"], 'Row 1, column "a": "9 kg" and "10 kg" are not both numbers'],
  [
    "compute",
    { name: "b", formula: "item.a + 1" },
    ["8412630095517730451"],
    'Row 1, column "a": the result has more digits',
  ],
  ["sort", BY_A, ["3/15/2027 9:00 IST"], 'Row 1, column "a": expected a date'],
  ["group", SUM_A, ["20%", "20"], 'Row 2, column "a": 20 stands among percentages'],
  [
    "compute",
    { name: "b", formula: "-item.a" },
    ["8412630095517730451"],
    'Row 1, column "a": the result has more digits',
  ],
  ["sort", BY_A, ["$5", "€4"], "Sort by currency first"],
  ["sort", BY_A, ["3/15/27", "12/1/26"], 'Row 1, column "a": "3/15/27" has a year of two digits'],
])("%s %j fails on %j by row and column", (name, args, cells, message) => {
  expect(() => cellsOf(name, args, ...cells)).toThrow(message);
});

test("amounts in several currencies sort and add up once they are kept apart", () => {
  const mixed = table("in|a", "USD|$10", "EUR|€4", "USD|$5");
  expect(run("group", { ...SUM_A, by: ["in"] }, mixed).slice(1)).toEqual(["USD|15", "EUR|4"]);
  expect(run("sort", { by: [{ column: "in" }, { column: "a" }] }, mixed).join()).toBe("in|a,EUR|€4,USD|$5,USD|$10");
});

test.each([
  ["join", { on: [{ column: "key" }] }],
  ["compute", { name: "b", text: "{{long}}" }],
  ["flag", { condition: "item.key", reason: "{{long}}" }],
])("%s refuses to make a table past the limit in bytes", (name, given) => {
  const { operation } = findDataTool(`table_${name}`);
  const long = "x".repeat(100_000);
  const context = { others: [table("key|long", `k|${long}`)], scope: { values: { long } } };
  const steps = runOperation(
    operation,
    operation.arguments.parse(given),
    table("key", ...Array(2100).fill("k")),
    context,
  );
  expect(() => atOnce(steps)).toThrow("more than 200 MB, which is the limit");
});

test("a cell stays text in a Markdown table", () => {
  const made = markdownTable({ columns: ["sum_net"], rows: [["a|b\n![x](file:y) <b> _i_"]] });
  expect(made).toBe("| sum_net |\n| --- |\n| a\\|b !\\[x\\](file:y) \\<b> \\_i_ |");
});
