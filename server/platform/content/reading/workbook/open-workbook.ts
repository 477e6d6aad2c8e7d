import { OfficePackage, pathOfKind } from "../office/office-package.ts";
import { isTrue, relationshipId, scanXml } from "../office/xml.ts";
import { type NumberFormat, numberFormat, type View } from "./number-format.ts";
import { RichText, unescapeText } from "./rich-text.ts";

export interface SheetEntry {
  name: string;
  path: string;
  isHidden: boolean;
}

interface CellStyle {
  format: NumberFormat;
  isStruck: boolean;
}

export interface Workbook {
  view: View;
  parts: OfficePackage;
  /** In the order of their tabs. Those that only a macro can unhide are not among them. */
  sheets: SheetEntry[];
  strings: string[];
  styleAt(index: number): CellStyle;
  isFrom1904: boolean;
  /** Set by programs that write formulas but cannot work them out. */
  awaitsCalculation: boolean;
}

const MAIN_PART = "xl/workbook.xml";

function readStrings(part: Uint8Array | undefined, view: View): string[] {
  const strings: string[] = [];
  const rich = new RichText({ marksStrikes: view === "document" });
  scanXml(part, {
    open: (name, attributes) => rich.open(name, attributes),
    text: (text) => rich.text(text),
    close: (name) => (name === "si" ? strings.push(rich.take()) : rich.close(name)),
  });
  return strings;
}

function readStyles(part: Uint8Array | undefined, view: View): Workbook["styleAt"] {
  const codes = new Map<number, string | undefined>();
  const struckFonts: boolean[] = [];
  const entries: { formatId: number; fontId: number }[] = [];
  // Named styles and conditional formats use the same elements, in lists of their own.
  let list: string | undefined;
  scanXml(part, {
    open(name, { numFmtId = "0", fontId = "0", formatCode, val = "1" }) {
      if (name === "numFmts" || name === "fonts" || name === "cellXfs") list = name;
      else if (list === "numFmts" && name === "numFmt") codes.set(Number(numFmtId), formatCode);
      else if (list === "fonts" && name === "font") struckFonts.push(false);
      else if (list === "fonts" && name === "strike") struckFonts[struckFonts.length - 1] = isTrue(val);
      else if (list === "cellXfs" && name === "xf")
        entries.push({ formatId: Number(numFmtId), fontId: Number(fontId) });
    },
    close(name) {
      if (name === list) list = undefined;
    },
  });

  const formats = new Map<number, NumberFormat>();
  const styles = new Map<number, CellStyle>();
  return (index) => {
    const known = styles.get(index);
    if (known) return known;
    const { formatId = 0, fontId = 0 } = entries[index] ?? {};
    const format = formats.get(formatId) ?? numberFormat(formatId, codes.get(formatId), view);
    const style = { format, isStruck: view === "document" && struckFonts[fontId] === true };
    formats.set(formatId, format);
    styles.set(index, style);
    return style;
  };
}

/** Reads what a workbook's sheets share. */
export async function openWorkbook(bytes: Uint8Array, view: View): Promise<Workbook> {
  const parts = await OfficePackage.open(bytes);
  const relationships = parts.relationshipsOf(MAIN_PART);
  const workbook: Workbook = {
    view,
    parts,
    sheets: [],
    strings: readStrings(parts.bytes(pathOfKind(relationships, "sharedStrings") ?? "xl/sharedStrings.xml"), view),
    styleAt: readStyles(parts.bytes(pathOfKind(relationships, "styles") ?? "xl/styles.xml"), view),
    isFrom1904: false,
    awaitsCalculation: false,
  };
  scanXml(parts.bytes(MAIN_PART), {
    open(element, attributes) {
      const { name = "", state, date1904, fullCalcOnLoad } = attributes;
      if (element === "workbookPr") workbook.isFrom1904 ||= isTrue(date1904);
      if (element === "calcPr") workbook.awaitsCalculation = isTrue(fullCalcOnLoad);
      if (element !== "sheet" || state === "veryHidden") return;
      const path = relationships.get(relationshipId(attributes))?.path ?? "";
      workbook.sheets.push({ name: unescapeText(name), path, isHidden: state === "hidden" });
    },
  });
  return workbook;
}
