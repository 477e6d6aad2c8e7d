import type { SampleInvoice } from "./invoice-pdf.ts";
import type { SampleFile } from "./template.ts";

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
export function invoiceText({ row, line }: SampleInvoice): { name: string; text: string } {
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
