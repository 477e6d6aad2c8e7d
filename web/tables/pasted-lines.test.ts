import { expect, test } from "vitest";
import type { Column } from "../../shared/app/data-type.ts";
import { spellStoredCell } from "../../shared/stored-tables/stored-cell.ts";
import { notationOf, withoutHeadings } from "./pasted-lines.ts";

const columns: Column[] = [{ name: "email" }, { name: "Full name" }];

function spelled(type: Column["type"], ...cells: string[]): unknown[] {
  const column = { name: "value", type };
  const lines = cells.map((cell) => [cell]);
  return cells.map((cell) => spellStoredCell(cell, column, notationOf(lines, 0, column)));
}

test("a first line is left out only if it is the headings of the columns that it lands on", () => {
  const row = ["ada@example.com", "Ada"];
  expect(withoutHeadings([["Email", "full_name"], row], columns)).toEqual([row]);
  expect(withoutHeadings([["Email", "Ada"], row], columns)).toHaveLength(2);
  expect(withoutHeadings([["email"]], columns)).toEqual([["email"]]);
});

test("a pasted column's cells settle those that read two ways", () => {
  expect(spelled("date", "3/15/2027", "3/4/2027")).toEqual(["2027-03-15", "2027-03-04"]);
  expect(spelled("number", "1,200.50", "1,200")).toEqual(["1200.5", "1200"]);
  expect(spelled("number", "3,50", "1.200")).toEqual(["3.5", "1200"]);
});

test("a cell that nothing settles is still refused", () => {
  expect(spelled("date", "3/4/2027")).toEqual([{ fault: expect.any(String) }]);
  expect(spelled("number", "3,50", "3.50", "1.200")[2]).toEqual({ fault: expect.any(String) });
});
