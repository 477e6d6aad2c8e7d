import { expect, test } from "vitest";
import { atOnce } from "../../../shared/table/steps.ts";
import { columnLooks } from "./column-looks.ts";
import {
  type ColumnFilter,
  NO_FILTER,
  profileColumn,
  type RowFilter,
  rowTest,
  withColumnFilter,
} from "./row-filter.ts";

function passing(cells: string[], filter: RowFilter): string[] {
  const passes = rowTest(filter, columnLooks({ columns: ["a"], rows: cells.map((cell) => [cell]) }));
  return cells.filter((cell) => passes([cell]));
}

const within = (cells: string[], filter: ColumnFilter): string[] =>
  passing(cells, withColumnFilter(NO_FILTER, 0, filter));

test.each([
  ["zurich", ["Zürich", "Zu\u0308rich", "ZURICH"], ["Zug"]],
  ["zür", ["ZÜRICH", "Zu\u0308rich"], ["Zurich"]],
  ["a.b (c", ["A.B (c)"], ["axb (c)"]],
  [" one two ", ["one\ntwo"], ["onetwo"]],
  ["12.50", ["12.5"], ["3.25", "7.75"]],
  ["서울", ["서울시"], ["부산"]],
])("a search for %j finds what a reader would", (search, found, others) => {
  expect(passing([...found, ...others], { ...NO_FILTER, search })).toEqual(found);
});

test.each([
  ["9", "100", ["9", "10", "100"], ["8.99", "101", "-50", "n/a", ""]],
  ["1.000", "", ["1.234,50 €", "1.000,00 €"], ["999,99 €"]],
  ["", "12,5", ["12.5", "(3)"], ["12.51"]],
  ["20", "50%", ["20%", "50%"], ["19.5%", "51%"]],
  ["7300000000000000123", "", ["7300000000000000123"], ["7300000000000000122"]],
  ["2027-03-01", "2027-03-31", ["2027-03-01", "2027-03-31 23:59", "2027-03"], ["2027-04-01", "2027-02", "soon"]],
  ["2027-04-01", "", ["03/04/2027"], ["25/03/2027"]],
])("the range %j to %j goes by value, and includes its ends", (from, to, found, others) => {
  const cells = [...found, ...others];
  const { reading } = atOnce(profileColumn(cells, undefined));
  expect(within(cells, { range: { reading, from, to } })).toEqual(found);
});

test("choices match whole cells, the empty one too, and a filter that narrows nothing is dropped", () => {
  expect(within(["Gold", " Gold", "Golden", ""], { choices: ["Gold", ""] })).toEqual(["Gold", " Gold", ""]);
  const range = { reading: { kind: "amount" }, from: "-", to: "" } as const;
  expect(withColumnFilter(NO_FILTER, 0, { contains: " ", choices: [], range }).columns.size).toBe(0);
});
