import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { invoiceFile, invoiceText, sampleInvoices } from "./sample-invoices.ts";
import type { Template } from "./template.ts";

const SAMPLE = sampleInvoices(8);
const READ = SAMPLE.filter(({ kind }) => kind !== "damaged").map(({ row }) => row);

export const invoiceCheck: Template = {
  id: "invoice-check",
  document: {
    name: "Invoice Check",
    description: "Turn a pile of invoices into one row each, and check the totals that do not add up.",
    icon: "🧾",
    tags: ["finance"],
    input_schema: [
      { id: "invoices", label: "Invoices", type: "file", format: "markdown", multiple: true, required: true },
    ],
    stages: [
      {
        id: "read",
        name: "Read invoices",
        stage_type: "agent",
        temperature: 0,
        timeout_ms: 600_000,
        for_each: { over: "invoices", keep_columns: ["source_file"], on_error: "skip" },
        goal: "Write one row for this invoice. Copy each amount as it is printed, even if the amounts do not add up. If it shows no tax, write 0.",
        artifact_defs: [
          {
            id: "rows",
            title: "Invoice rows",
            description: "Net is the amount before tax. Currency is a three-letter code.",
            format: "csv",
            columns: [
              "supplier",
              "invoice_number",
              { name: "date", type: "date" },
              "currency",
              { name: "net", type: "number" },
              { name: "tax", type: "number" },
              { name: "total", type: "number" },
            ],
          },
        ],
      },
      {
        id: "flag",
        name: "Flag wrong totals",
        stage_type: "tool",
        tool: "table_flag",
        arguments: { condition: "item.net + item.tax != item.total", reason: "Net and tax do not add up to the total" },
        artifact_defs: [{ id: "checked", title: "Checked invoices", format: "csv" }],
      },
      {
        id: "review",
        name: "Check invoices",
        stage_type: "human",
        human_message: "Click a file's name to check a flagged row against it. Empty its flag once it is settled.",
      },
    ],
    examples: [
      {
        id: "one_wrong_total",
        name: "One wrong total",
        input: { invoices: SAMPLE.slice(1, 3).map(invoiceText) },
        checks: [
          { artifact: "read.rows", kind: "contains", value: "INV-2702.txt,Brightwell Labels,INV-2702,2027-03-02,EUR" },
          { artifact: "flag.checked", kind: "condition", value: 'checked.length == 2 && checked[0].flag == ""' },
          { artifact: "flag.checked", kind: "condition", value: 'checked[1].total == 646.92 && checked[1].flag != ""' },
        ],
      },
    ],
  },
  sample: { input: {}, files: SAMPLE.map(invoiceFile) },
  sampleOutputs: [
    {
      stage: "read",
      artifact: "rows",
      text: writeCsv({ columns: Object.keys(READ[0] ?? {}), rows: READ.map(Object.values) }),
    },
  ],
};
