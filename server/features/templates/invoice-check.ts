import { writeCsv } from "../../../shared/table/stored-csv.ts";
import type { SampleInvoice } from "./invoice-pdf.ts";
import type { SampleFile, Template } from "./template.ts";

/** Model-written. The suppliers and their invoices are made up. */
const SUPPLIERS = [
  { supplier: "Alder Packaging", sells: "Corrugated boxes, pack of 50", cents: 3845 },
  { supplier: "Brightwell Labels", sells: "Thermal labels, roll", cents: 1210 },
  { supplier: "Kestrel Couriers", sells: "Same-day delivery", cents: 2730 },
  { supplier: "Northgate Provisions", sells: "Canteen supplies, crate", cents: 6415 },
  { supplier: "Saltmarsh Office Supply", sells: "Copy paper, box", cents: 2195 },
  { supplier: "Three Rivers Cleaning", sells: "Office cleaning, hour", cents: 1980 },
  { supplier: "Oakhollow Pallets", sells: "Wooden pallet", cents: 1465 },
] as const;

/** The fourth is a scan and the sixth is damaged. The third, and every thirteenth after it, has a wrong total. */
export function sampleInvoices(count: number): SampleInvoice[] {
  return Array.from({ length: count }, (_, index): SampleInvoice => {
    const { supplier, sells, cents } = SUPPLIERS[index % SUPPLIERS.length] ?? SUPPLIERS[0];
    const quantity = 3 + ((index * 7) % 19);
    const net = cents * quantity;
    const tax = Math.round(net / 5);
    const addsUp = index % 13 !== 2;
    const number = `INV-${2701 + index}`;
    return {
      row: {
        source_file: `${number}.pdf`,
        supplier,
        invoice_number: number,
        date: `2027-03-${String(1 + (index % 12)).padStart(2, "0")}`,
        currency: index % 3 === 0 ? "GBP" : "EUR",
        net: money(net),
        tax: money(tax),
        total: money(net + tax + (addsUp ? 0 : 9000)),
      },
      line: { description: sells, quantity, price: money(cents) },
      kind: index === 3 ? "scan" : index === 5 ? "damaged" : "text",
      addsUp,
    };
  });
}

export function invoiceFile(invoice: SampleInvoice): SampleFile & { bytes(): Promise<Uint8Array> } {
  return {
    field: "invoices",
    name: invoice.row.source_file,
    mime: "application/pdf",
    bytes: async () => (await import("./invoice-pdf.ts")).invoicePdf(invoice),
  };
}

/** For an example, whose files are text. */
function invoiceText({ row, line }: SampleInvoice): { name: string; text: string } {
  const lines = [
    row.supplier,
    `Invoice ${row.invoice_number}, ${row.date}`,
    `${line.quantity} x ${line.description} at ${line.price}`,
    `Net ${row.net}`,
    `VAT 20% ${row.tax}`,
    `Total ${row.currency} ${row.total}`,
  ];
  return { name: `${row.invoice_number}.txt`, text: lines.join("\n") };
}

function money(cents: number): string {
  return (cents / 100).toFixed(2);
}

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
