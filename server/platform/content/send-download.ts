import { Readable } from "node:stream";
import type { FastifyContextConfig, FastifyReply } from "fastify";
import { z } from "zod";
import type { Column, Format } from "../../../shared/app/data-type.ts";
import { EXPORT_FORMATS, EXPORTS, type ExportFormat, exportsOf } from "../../../shared/files.ts";
import { quote } from "../../../shared/table/issue-list.ts";
import { spreadsheetCsv } from "../../../shared/table/spreadsheet-csv.ts";
import { blobChunks, streamBlob } from "../blobs/index.ts";
import type { Db } from "../db/index.ts";
import { MB } from "../memory/index.ts";
import { Refusal } from "../rpc/index.ts";
import { type Thread, withThread } from "../threads/index.ts";
import { loadedSize, type StoredContent } from "./content.ts";
import type convertFile from "./export/export.thread.ts";
import { cleanFileName, cleanMime } from "./named-file.ts";
import type drawPage from "./reading/pdf-page.thread.ts";

interface Download {
  blob_hash: string;
  name: string;
  mime: string;
  size: number;
  format: Format;
  /** What a table declares, which gives a workbook's cells their types. */
  columns?: Column[];
}

/** Spread into the `config` of a route that ends in `sendDownload`. */
export const DOWNLOAD_CONFIG: FastifyContextConfig = {
  query: z.object({
    format: z
      .enum([...EXPORT_FORMATS, "spreadsheet"])
      .optional()
      .describe("Markdown as `pdf` or `docx`; a table as `xlsx`, or as CSV that is safe to open in a `spreadsheet`"),
  }),
  reply: [{ status: 200, type: "*/*", description: "The file: as stored, unless `format` is given" }],
};

/** RFC 6266: a plain name for old clients, and the real one in UTF-8. */
function attachment(name: string): string {
  const plain = name.replace(/[^\w .()-]/gu, "_");
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`;
}

/** Always an attachment in a sandbox of its own, so HTML or SVG in it cannot run as our origin. */
function offer(reply: FastifyReply, name: string, contentType: string): FastifyReply {
  return reply.headers({
    "content-type": contentType,
    "content-disposition": attachment(cleanFileName(name)),
    "content-security-policy": "sandbox; default-src 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-store",
  });
}

/** Sends the stored bytes, or what `as` makes of them. That is the request's `?format=`, unchecked. */
export async function sendDownload(reply: FastifyReply, db: Db, file: Download, as?: string): Promise<FastifyReply> {
  const exports = exportsOf(file.format);
  const format = exports.find((known) => known === as);
  if (format) {
    const { name, mime, bytes } = await exportFile(db, file, format);
    return offer(reply, name, mime).send(bytes);
  }
  if (as !== undefined && as !== "spreadsheet") {
    const others = exports.length > 0 ? `, or ask for ${exports.map(quote).join(" or ")}` : "";
    throw new Refusal(
      "bad_request",
      `The download format ${quote(String(as))} is not available for ${file.format}. Leave it out for the file as stored${others}.`,
    );
  }
  const isText = file.format !== "image" && file.format !== "file";
  offer(reply, file.name, cleanMime(file.mime) + (isText ? "; charset=utf-8" : ""));
  const bytes = streamBlob(db, file.blob_hash);
  if (as === "spreadsheet" && file.format === "csv") {
    return reply.send(Readable.from(spreadsheetCsv(bytes), { objectMode: false }));
  }
  return reply.header("content-length", file.size).send(bytes);
}

/** Sends one page of a PDF as a picture, which any browser can show and in which nothing can run. */
export async function sendPage(reply: FastifyReply, db: Db, file: StoredContent, page: number): Promise<FastifyReply> {
  if (!Number.isInteger(page) || page < 1) throw new Refusal("bad_request", "A page is a whole number, from 1.");
  const drawn = await withThread("pdf-page", { bytes: loadedSize(file) }, async (thread: Thread<typeof drawPage>) =>
    thread.run({ path: await thread.file(blobChunks(db, file.blob_hash)), page }),
  );
  if (!drawn) throw new Refusal("invalid", "This file is damaged, protected by a password, or not a PDF.");
  const [picture] = drawn.pages;
  if (!picture) throw new Refusal("not_found", `This PDF ends at page ${drawn.count}.`);
  return reply
    .headers({ "content-type": "image/jpeg", "cache-control": "private, no-store", "x-page-count": drawn.count })
    .send(Buffer.from(picture.jpeg));
}

const LARGEST_BYTES = 50 * 1024 * 1024;
/** What the writers and their fonts take, and then what they take for each byte. */
const WRITER = { bytes: 150 * MB, perByte: 20 };

interface ExportedFile {
  name: string;
  mime: string;
  bytes: Buffer;
}

/** Converts stored content in a thread. */
async function exportFile(
  db: Db,
  file: Pick<StoredContent, "name" | "size" | "blob_hash"> & { columns?: Column[] },
  format: ExportFormat,
): Promise<ExportedFile> {
  const tooLarge = new Refusal("too_large", `${file.name} is too large to convert to ${format}. Download it as it is.`);
  if (file.size > LARGEST_BYTES) throw tooLarge;
  const title = file.name.replace(/\.\w+$/, "");
  const written = await withThread(
    "export",
    { bytes: WRITER.bytes + file.size * WRITER.perByte },
    async (thread: Thread<typeof convertFile>) =>
      thread.run({
        format,
        title,
        path: await thread.file(blobChunks(db, file.blob_hash)),
        columns: file.columns ?? [],
      }),
  );
  if (!written) throw tooLarge;
  if (!written.ok) throw new Refusal("invalid", written.issues.map(({ message }) => message).join(" "));
  const { buffer, byteOffset, length } = written.value;
  return { name: `${title}.${format}`, mime: EXPORTS[format].mime, bytes: Buffer.from(buffer, byteOffset, length) };
}
