import { zipEntries } from "../zip.ts";

/** `text` is whatever is not known to be something else. */
export type FileKind =
  | "text"
  | "xlsx"
  | "docx"
  | "pdf"
  | "old_office"
  | "other_spreadsheet"
  | "other_document"
  | "apple_document"
  | "presentation"
  | "picture"
  | "sound"
  | "video"
  | "archive"
  | "oversized_archive"
  | "database"
  | "program"
  | "binary";

const MB = 1024 * 1024;
const EDGE_BYTES = 1024;
/** As much as file-type asks for. */
const SIGNATURE_BYTES = 4100;
const MOST_PARTS = 65_535;

/** In order, since a document may hold parts of another kind. */
const KINDS_BY_PART: [name: RegExp, kind: FileKind][] = [
  [/^xl\/workbook\.xml$/i, "xlsx"],
  [/^word\/[^/]+\.xml$/i, "docx"],
  [/^xl\/workbook\.bin$/i, "other_spreadsheet"],
  [/^ppt\/presentation\.xml$/i, "presentation"],
  [/^Index\/Document\.iwa$/, "apple_document"],
];

const KINDS_BY_MIME: [mime: RegExp, kind: FileKind][] = [
  [/^image\//, "picture"],
  [/^audio\//, "sound"],
  [/^video\/|x-ms-asf/, "video"],
  [/opendocument\.spreadsheet/, "other_spreadsheet"],
  [/opendocument\.presentation/, "presentation"],
  [/opendocument\.text|epub/, "other_document"],
  [/x-cfb/, "old_office"],
  [/zip|compress|x-tar|x-xz|zstd|x-lz4/, "archive"],
  [/sqlite|parquet|arrow|avro|spss/, "database"],
  [/msdownload|x-elf|mach-binary|wasm|java-vm/, "program"],
];

function latin1(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("latin1");
}

function startOf(bytes: Uint8Array): string {
  return latin1(bytes.subarray(0, EDGE_BYTES));
}

export function isZip(bytes: Uint8Array): boolean {
  return startOf(bytes).startsWith("PK\x03\x04");
}

/** A header may follow other bytes. The file must then end as a PDF too, since a text can mention the header. */
function isPdf(bytes: Uint8Array): boolean {
  const at = startOf(bytes).indexOf("%PDF-");
  return at === 0 || (at > 0 && /startxref\s+\d+\s+%%EOF/.test(latin1(bytes.subarray(-EDGE_BYTES))));
}

export function isPacked(bytes: Uint8Array): boolean {
  return isZip(bytes) || isPdf(bytes);
}

function kindOfMime(mime: string): FileKind | undefined {
  return KINDS_BY_MIME.find(([pattern]) => pattern.test(mime))?.[1];
}

/** Reads only the archive's index, and the part in which an OpenDocument file names its type. */
async function archiveKind(bytes: Uint8Array): Promise<FileKind> {
  // Real spreadsheets unpack to 5 to 20 times their size.
  let room = Math.min(Math.max(bytes.length * 100, 20 * MB), 500 * MB);
  const names: string[] = [];
  let named: FileKind | undefined;
  for await (const entry of zipEntries(bytes)) {
    room -= entry.size;
    if (room < 0) return "oversized_archive";
    if (names.push(entry.name) > MOST_PARTS) return "archive";
    if (entry.name === "mimetype" && !entry.isEncrypted) named = kindOfMime(startOf(await entry.bytes()));
  }
  return KINDS_BY_PART.find(([part]) => names.some((name) => part.test(name)))?.[1] ?? named ?? "archive";
}

/**
 * Many signatures are two or three letters, with which a text can start: `BMI`, `MZ`, `ID3`. So one counts only
 * beside a control character, and never after the byte order mark of UTF-16, which is also how MPEG audio starts.
 */
function mayHaveSignature(start: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
  return /[\0-\x08\x0e-\x19\x1c-\x1f]/.test(start) && !/^(?:\xff\xfe|\xfe\xff)/.test(start);
}

/** By content, since names and the types that browsers send are often wrong. Throws on a damaged archive. */
export async function fileKind(bytes: Uint8Array): Promise<FileKind> {
  if (isZip(bytes)) return archiveKind(bytes);
  const start = startOf(bytes);
  if (start.startsWith("{\\rtf")) return "other_document";
  if (isPdf(bytes)) return "pdf";
  if (!mayHaveSignature(start)) return "text";
  const { fileTypeFromBuffer } = await import("file-type");
  const mime = (await fileTypeFromBuffer(bytes.subarray(0, SIGNATURE_BYTES)))?.mime;
  if (mime === undefined || /^text\/|\/xml$/.test(mime)) return "text";
  return kindOfMime(mime) ?? "binary";
}

const IMAGES: [mime: string, signature: RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a.*\0/s],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["image/svg+xml", /<svg[\s>]/],
];

/** The type of a picture that a browser can show. */
export function imageMime(bytes: Uint8Array): string | undefined {
  const start = startOf(bytes);
  return IMAGES.find(([, signature]) => signature.test(start))?.[0];
}
