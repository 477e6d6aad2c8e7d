import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import { drawPages } from "../../platform/pdf/index.ts";

export interface SampleInvoice {
  /** What a careful reader would copy from it. */
  row: Record<"source_file" | "supplier" | "invoice_number" | "date" | "currency" | "net" | "tax" | "total", string>;
  line: { description: string; quantity: number; price: string };
  kind: "text" | "scan" | "damaged";
  addsUp: boolean;
}

const A4_WIDTH = 595;
const MARGIN = 48;
const MUTED = "#6b645e";

export async function invoicePdf(invoice: SampleInvoice): Promise<Uint8Array> {
  const printed = await write((document) => print(invoice, document));
  switch (invoice.kind) {
    case "text":
      return printed;
    case "damaged":
      // As a download that broke off.
      return printed.subarray(0, 200);
    case "scan": {
      const { pages } = await drawPages(printed, [1]);
      return write((document) => {
        for (const { jpeg } of pages) document.image(Buffer.from(jpeg), 0, 0, { width: A4_WIDTH });
      });
    }
  }
}

function write(draw: (document: PDFKit.PDFDocument) => void): Promise<Uint8Array> {
  // A fixed date gives the same bytes each time, and so one blob.
  const document = new PDFDocument({ size: "A4", margin: MARGIN, info: { CreationDate: new Date("2027-03-15") } });
  draw(document);
  document.end();
  return buffer(document);
}

function print({ row, line }: SampleInvoice, document: PDFKit.PDFDocument): void {
  document.font("Helvetica-Bold", 22).text(row.supplier).moveDown(0.4);
  document.font("Helvetica", 13).text(`Invoice ${row.invoice_number}`).text(`Date ${row.date}`).moveDown(1.5);
  const rows = [
    ["Description", "Quantity", "Price", "Amount"],
    [line.description, String(line.quantity), line.price, row.net],
    ["", "", "Net", row.net],
    ["", "", "VAT 20%", row.tax],
    ["", "", `Total ${row.currency}`, row.total],
  ];
  const figures = [70, 90, 80].map((width) => ({ width, align: { x: "right" } }) as const);
  for (const [index, cells] of rows.entries()) {
    document.font(index === 0 || index === rows.length - 1 ? "Helvetica-Bold" : "Helvetica").table({
      data: [cells],
      columnStyles: ["*", ...figures],
      defaultStyle: { border: [index > 0 ? 1 : 0, 0, 0, 0], borderColor: "#aaaaaa", padding: [5, 0] },
    });
  }
  document.font("Helvetica", 10).fillColor(MUTED).moveDown(2);
  document.text("Payable within 30 days. A model-written sample, not a real invoice.");
}
