import { z } from "zod";
import { isExactNumber } from "../../../shared/json.ts";
import { type ApiCall, ConnectFault, defineTool, type IntegrationApi, segment, succeeded } from "../../tools/index.ts";

/** A sheet would round a long number, so that goes as text. */
const cellSchema = z.preprocess(
  (cell) => (isExactNumber(cell) ? cell.digits : cell),
  z.union([z.string(), z.number(), z.boolean(), z.null()]),
);
type Cell = z.output<typeof cellSchema>;

/** Empty rows and cells at the end are left out, and so is `values` when there are none. */
const valuesSchema = z.object({ range: z.string(), values: z.array(z.array(cellSchema)).default([]) });

const spreadsheetArgument = z.string().describe("The spreadsheet's address, or its id.");
const sheetArgument = z.string().optional().describe("The name of a tab. The first when left out.");

export const readRows = defineTool({
  name: "sheets_read_rows",
  description:
    "Reads a tab of a Google Sheet, as it is shown. The first row names the columns, and `body` holds the other rows.",
  parameters: z.strictObject({
    spreadsheet: spreadsheetArgument,
    sheet: sheetArgument,
    cells: z
      .string()
      .optional()
      .describe("A part of the tab that starts with its header, like A1:F200. All when left out."),
  }),
  async call({ spreadsheet, sheet, cells }, { api }: ApiCall) {
    const { range, values } = await api.ask({ to: "sheets", path: pathOf(spreadsheet, sheet, cells) }, valuesSchema);
    const columns = nameColumns(values);
    const body = values
      .slice(1)
      .map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index] ?? ""])));
    return succeeded({ range, columns, body });
  },
});

export const appendRows = defineTool({
  name: "sheets_append_rows",
  description: "Adds rows below the last row of a Google Sheet. Text stays text: it is never taken for a formula.",
  parameters: z.strictObject({
    spreadsheet: spreadsheetArgument,
    sheet: sheetArgument,
    rows: z
      .array(z.record(z.string(), cellSchema))
      .max(10_000)
      .describe("A table: each row has its values by column name. An empty tab gets a header first."),
  }),
  async call({ spreadsheet, sheet, rows }, { api }: ApiCall) {
    if (rows.length === 0) return succeeded({ rows_added: 0, range: null });
    const names = [...new Set(rows.flatMap(Object.keys))];
    const header = await headerOf(api, spreadsheet, sheet);
    const order = header.length > 0 ? orderUnder(header, names) : names;
    const values = rows.map((row) =>
      order.map((name) => (name !== undefined && Object.hasOwn(row, name) ? (row[name] ?? "") : "")),
    );
    const { updates } = await api.ask(
      {
        method: "POST",
        to: "sheets",
        path: `${pathOf(spreadsheet, sheet)}:append`,
        query: { valueInputOption: "RAW", insertDataOption: "INSERT_ROWS" },
        json: { majorDimension: "ROWS", values: header.length > 0 ? values : [names, ...values] },
      },
      z.object({ updates: z.object({ updatedRange: z.string().optional() }) }),
    );
    return succeeded({ rows_added: rows.length, range: updates.updatedRange ?? null });
  },
});

/** A range is always given, since Google takes a bare tab name like Q1 for a cell. */
function pathOf(spreadsheet: string, sheet: string | undefined, cells = "A:ZZZ"): string {
  const id = /\/spreadsheets\/(?:u\/\d+\/)?d\/([\w-]+)/.exec(spreadsheet)?.[1] ?? spreadsheet.trim();
  const tab = sheet && `'${sheet.replaceAll("'", "''")}'`;
  return `/v4/spreadsheets/${segment(id)}/values/${segment([tab, cells].filter(Boolean).join("!"))}`;
}

async function headerOf(api: IntegrationApi, spreadsheet: string, sheet: string | undefined): Promise<string[]> {
  const { values } = await api.ask({ to: "sheets", path: pathOf(spreadsheet, sheet, "1:1") }, valuesSchema);
  return (values[0] ?? []).map(String);
}

/** For each column of the sheet, the name under which the rows hold it. No value may be left without a column. */
function orderUnder(header: string[], names: string[]): (string | undefined)[] {
  const plain = (name: string): string => name.trim().toLowerCase();
  const order = header.map(
    (column) => names.find((name) => name === column) ?? names.find((name) => plain(name) === plain(column)),
  );
  const strays = names.filter((name) => !order.includes(name));
  if (strays.length === 0) return order;
  throw new ConnectFault(`The sheet has no column ${strays.join(", ")}. Its columns are: ${header.join(", ")}.`);
}

/** A header that is blank or repeats still gets a name of its own. */
function nameColumns(values: Cell[][]): string[] {
  const width = values.reduce((most, row) => Math.max(most, row.length), 0);
  const names = new Set<string>();
  for (let index = 0; index < width; index++) {
    const wanted = String(values[0]?.[index] ?? "").trim() || `column_${index + 1}`;
    let name = wanted;
    for (let count = 2; names.has(name); count++) name = `${wanted}_${count}`;
    names.add(name);
  }
  return [...names];
}
