import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { spreadsheetCsv } from "./spreadsheet-csv.ts";
import { readStoredCsv, writeCsv } from "./stored-csv.ts";

async function downloaded(cell) {
  const stored = Buffer.from(writeCsv({ columns: ["a"], rows: [[cell]] }));
  return readStoredCsv(await text(Readable.from(spreadsheetCsv(Readable.from([stored]))))).rows[0][0];
}

test.each([
  "+44 20 7946 0000",
  "+1 (555) 010-0100",
  "+33.1.23.45",
  "+15550100",
  "-$5.00",
  "-1 200,50 €",
  "-7%",
  "-",
  "---",
  "\tnote",
])("%j is left as it is, since no spreadsheet would run it", async (cell) => expect(await downloaded(cell)).toBe(cell));

test.each([
  "=1+1",
  " =A1",
  "\t=A1",
  "＝1",
  "@SUM(A1)",
  "+A1",
  "-2+3",
  "+1-555-0100",
  "+44 20+cmd|' /C calc'!A0",
  "-5\n+A1",
])("%j is marked as text", async (cell) => expect(await downloaded(cell)).toBe(`'${cell}`));
