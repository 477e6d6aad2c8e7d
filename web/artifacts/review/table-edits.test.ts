import { expect, test } from "vitest";
import { sortCells } from "../grid/sort-rows.ts";
import { copyBlock, pasteBlock } from "./cell-block.ts";
import { applyEdits, countRows, hiddenKept, NO_EDITS, withCells, withKept } from "./table-edits.ts";

const table = {
  columns: ["name", "note"],
  rows: [
    ["=SUM(A1)", "one\ntwo"],
    ["00742", "-5"],
    ["Cobalt", '"NA"'],
  ],
};
const shown = { table, shown: [2, 0, 1], edits: NO_EDITS };
const cell = (position: number, column: number) => ({ top: position, bottom: position, left: column, right: column });

test("an added row goes on only when it is kept and has some text", () => {
  const written = withCells(
    table,
    { ...NO_EDITS, added: 3 },
    [3, 5].map((row) => ({ row, column: 0, text: `New ${row}` })),
  );
  const edits = withKept(written, [0, 1, 3], false);
  expect(applyEdits(table, edits).rows).toEqual([table.rows[2], ["New 5", ""]]);
  expect(countRows(3, edits)).toEqual({ kept: 1, added: 1 });
});

test("under a filter, a paste skips the hidden rows, and those that are kept still go on", () => {
  const filtered = { table, shown: [0, 2], edits: { ...NO_EDITS, added: 1 } };
  const edits = pasteBlock(filtered, cell(0, 1), "a\nb");
  expect(applyEdits(table, edits).rows.map(([, note]) => note)).toEqual(["a", "-5", "b"]);
  expect([hiddenKept(table, edits, [0, 2]), hiddenKept(table, withKept(edits, [1], false), [0])]).toEqual([[1], [2]]);
});

test("copied cells hold no formula, and paste back as they were, into new rows past the end", () => {
  const text = copyBlock(shown, { top: 0, bottom: 2, left: 0, right: 1 });
  expect(text).toContain("'=SUM(A1)");
  const { rows } = applyEdits(table, pasteBlock(shown, cell(2, 0), `${text}\n`));
  expect(rows).toEqual([table.rows[0], table.rows[2], table.rows[2], table.rows[0], table.rows[1]]);
});

test.each(["Done", '"Quoted" and then more', ""])("the single value %j fills the selection", (text) => {
  const { rows } = applyEdits(table, pasteBlock(shown, { ...cell(0, 1), bottom: 1 }, text));
  expect(rows.map(([, note]) => note)).toEqual([text, "-5", text]);
});

test.each([
  ["ascending", ["-3", "1.25", "1.5", "10", "lead 9", "Lead 10", ""]],
  ["descending", ["10", "1.5", "1.25", "-3", "Lead 10", "lead 9", ""]],
] as const)("rows sort %s by value, with empty cells last", (direction, sorted) => {
  const cells = ["Lead 10", "", "1.5", "10", "lead 9", "-3", "1.25"];
  expect(sortCells({ cells, direction }).map((row) => cells[row])).toEqual(sorted);
});
