import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import type { Format } from "../../../../shared/app/data-type.ts";
import { fileKind, imageMime } from "./file-kind.ts";
import { OfficePackage } from "./office/office-package.ts";
import { readFile } from "./read-file.ts";

const starting = (signature: string) => Buffer.concat([Buffer.from(signature, "latin1"), Buffer.alloc(200)]);
const zip = (parts: Record<string, string>) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)]))));
const PNG = starting("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\0\0\0\0IDAT");

async function read(bytes: Uint8Array, format: Format) {
  const result = await readFile({ bytes, type: { format }, reading: {} });
  if (result.kind === "unreadable") return result.issues[0]?.message;
  return result.kind === "table" ? result.found.table.columns : result.content;
}

test("a picture in a table field is called one", async () => {
  expect(await read(PNG, "csv")).toBe("This is a picture, not a table. Choose a CSV, TSV or Excel (.xlsx) file.");
});

test.each([
  ["HEIC", starting("\0\0\0\x18ftypheic"), /a picture/],
  ["TIFF", starting("II*\0\x08\0\0\0"), /a picture/],
  ["BMP", starting("BM\xfe\0\0\0"), /a picture/],
  ["WAV", starting("RIFF\0\x01\0\0WAVEfmt "), /a sound recording/],
  ["MP4", starting("\0\0\0\x18ftypmp42"), /a video/],
  ["gzip", gzipSync("a,b\n1,2\n"), /an archive.*Unpack it/],
  ["7z", starting("7z\xbc\xaf\x27\x1c"), /an archive/],
  ["a zip", zip({ "a.csv": "a\n1" }), /an archive/],
  ["SQLite", starting("SQLite format 3\0"), /a database/],
  ["Parquet", starting("PAR1\x15\x04"), /a binary data file/],
  ["a Windows program", starting("MZ\x90\0"), /a program/],
  ["a Linux program", starting("\x7fELF\x02\x01"), /a program/],
  ["RTF", Buffer.from("{\\rtf1\\ansi Hello}"), /an RTF/],
  ["ODS", zip({ mimetype: "application/vnd.oasis.opendocument.spreadsheet" }), /OpenDocument.* spreadsheet/],
  ["ODT", zip({ mimetype: "application/vnd.oasis.opendocument.text" }), /OpenDocument.* document/],
  ["PPTX", zip({ "ppt/presentation.xml": "" }), /a presentation/],
  ["Numbers", zip({ "Index/Document.iwa": "" }), /a Numbers/],
])("%s is named in every text field", async (_, bytes, message) => {
  for (const format of ["csv", "markdown", "json", "html", "code"] as const) {
    expect(await read(bytes, format)).toMatch(message);
  }
});

test.each(["BMI", "MZ", "ID3", "GIF89a", "PAR1", "OTTO", "BZh", "RIFF", "FLV", "see %PDF-1.4"])(
  "a table headed %s is text",
  async (heading) => {
    for (const encoding of ["utf-8", "windows-1252", "utf-16", "utf-16le", "utf-16be"]) {
      const bytes = iconv.encode(`${heading},población\r\n1,2\r\n3,4\r\n`, encoding);
      expect(await read(bytes, "csv")).toEqual([heading, "población"]);
      expect(imageMime(bytes)).toBeUndefined();
    }
  },
);

test("a PDF is known behind other bytes", async () => {
  expect(await fileKind(Buffer.from("Content-Type: application/pdf\r\n\r\n%PDF-1.4\nstartxref\n9\n%%EOF\n"))).toBe(
    "pdf",
  );
});

test("an Office file opens with bytes after its end", async () => {
  const bytes = Buffer.concat([zip({ "xl/workbook.xml": "<a/>", "a.png": "" }), Buffer.from("\n</html>")]);
  expect(await fileKind(bytes)).toBe("xlsx");
  expect((await OfficePackage.open(bytes)).bytes("xl/workbook.xml")).toEqual(Buffer.from("<a/>"));
});

test("a part is not unpacked past the size that the index declares", async () => {
  const bytes = zip({ "xl/workbook.xml": "a".repeat(100_000) });
  bytes.writeUInt32LE(10, bytes.indexOf("PK\x01\x02") + 24);
  await expect(OfficePackage.open(bytes)).rejects.toThrow(/too many bytes/);
});
