import { strToU8, zipSync } from "fflate";

const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** A date is Excel's count of days, a format a code or a built-in id, and `xml` what follows `<c r="A1"`. */
export type WorkbookCell =
  | string
  | number
  | null
  | { date: number }
  | { error: string }
  | { value: number | string; format: string | number }
  | { xml: string };

export interface WorkbookSheet {
  rows: WorkbookCell[][];
  state?: "hidden" | "veryHidden";
  merges?: string[];
  /** Counted from 1. */
  hiddenRows?: number[];
  hiddenColumns?: number[];
}

function archive(parts: Record<string, string>): Uint8Array {
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

function escapeXml(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Adds the cell's format to `formats`, whose indexes are the styles. */
function cellXml(cell: WorkbookCell, place: string, formats: (string | number)[]): string {
  if (cell === null) return "";
  if (typeof cell !== "object") return cellXml({ value: cell, format: 0 }, place, formats);
  if ("date" in cell) return cellXml({ value: cell.date, format: 14 }, place, formats);
  if ("error" in cell) return `<c r="${place}" t="e"><v>${cell.error}</v></c>`;
  if ("xml" in cell) return `<c r="${place}"${cell.xml}</c>`;
  if (!formats.includes(cell.format)) formats.push(cell.format);
  const start = `<c r="${place}" s="${formats.indexOf(cell.format)}"`;
  return typeof cell.value === "number"
    ? `${start}><v>${cell.value}</v></c>`
    : `${start} t="inlineStr"><is><t>${escapeXml(cell.value)}</t></is></c>`;
}

function sheetXml(sheet: WorkbookSheet, formats: (string | number)[]): string {
  const { merges = [], hiddenRows = [], hiddenColumns = [] } = sheet;
  const rows = sheet.rows.map((cells, index) => {
    const cellsXml = cells.map((cell, at) => cellXml(cell, `${String.fromCharCode(65 + at)}${index + 1}`, formats));
    return `<row r="${index + 1}" hidden="${hiddenRows.includes(index + 1)}">${cellsXml.join("")}</row>`;
  });
  const columns = hiddenColumns.map((column) => `<col min="${column}" max="${column}" hidden="1"/>`).join("");
  const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join("");
  return `<worksheet><cols>${columns}</cols><sheetData>${rows.join("")}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
}

function stylesXml(formats: (string | number)[]): string {
  const codes = formats.map((format, at) =>
    typeof format === "string" ? `<numFmt numFmtId="${164 + at}" formatCode="${escapeXml(format)}"/>` : "",
  );
  const styles = formats.map((format, at) => `<xf numFmtId="${typeof format === "string" ? 164 + at : format}"/>`);
  return `<styleSheet><numFmts>${codes.join("")}</numFmts><cellXfs>${styles.join("")}</cellXfs></styleSheet>`;
}

/** The sheets are `xl/worksheets/0.xml` and on. `settings` is XML for the main part, and `parts` add or replace files. */
export function workbook(
  sheets: Record<string, WorkbookCell[][] | WorkbookSheet>,
  { settings = "", parts = {} }: { settings?: string; parts?: Record<string, string> } = {},
): Uint8Array {
  const all = Object.entries(sheets).map(([name, sheet]): WorkbookSheet & { name: string } =>
    Array.isArray(sheet) ? { name, rows: sheet } : { name, ...sheet },
  );
  const listed = all.map(
    ({ name, state = "visible" }, at) =>
      `<sheet name="${escapeXml(name)}" sheetId="${at + 1}" state="${state}" r:id="r${at}"/>`,
  );
  const linked = all.map(
    (_, at) => `<Relationship Id="r${at}" Type="${RELATIONSHIPS}/worksheet" Target="worksheets/${at}.xml"/>`,
  );
  const formats: (string | number)[] = [0];
  return archive({
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONSHIPS}">${settings}<sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${linked.join("")}<Relationship Id="s" Type="${RELATIONSHIPS}/styles" Target="styles.xml"/></Relationships>`,
    ...Object.fromEntries(all.map((sheet, at) => [`xl/worksheets/${at}.xml`, sheetXml(sheet, formats)])),
    "xl/styles.xml": stylesXml(formats),
    ...parts,
  });
}

/** One page for each text. Null makes a page that holds only a picture. */
export function pdf(pages: (string | null)[]): Uint8Array {
  const font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${3 + at * 2} 0 R`).join(" ")}] >>`,
    ...pages.flatMap((text, at) => {
      const drawing = text === null ? "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI" : `BT /F 12 Tf 20 100 Td (${text}) Tj ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Resources ${font} /Contents ${4 + at * 2} 0 R >>`,
        `<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, at) => {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  });
  return strToU8(
    `${file}${index}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF`,
  );
}
