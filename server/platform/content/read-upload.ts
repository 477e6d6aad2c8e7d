import type { DataType } from "../../../shared/app/data-type.ts";
import type { FileField } from "../../../shared/app/field.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { findUpload, markUsed, NO_SUCH_UPLOAD, type Upload } from "../../features/files/uploads.ts";
import { blobChunks, putBlob } from "../blobs/blobs.ts";
import type { Db } from "../db/index.ts";
import { concatInTurns } from "../json/in-turns.ts";
import { bytesToText } from "./bytes-to-text.ts";
import type { StoredContent } from "./content.ts";
import { encodeFile } from "./reading/encode-file.ts";
import { imageMime } from "./reading/file-kind.ts";
import { type ReadFile, type ReadJob, unreadable } from "./reading/read-file.ts";
import { encodeOffThread, readGuarded } from "./reading/read-off-thread.ts";
import { tableGuard } from "./reading/table-guard.ts";

export function isLabelledText({ mime }: Pick<Upload, "mime">): boolean {
  return /^text\/|^application\/(json|xml)/.test(mime);
}

/** The outcome, where there is nothing to parse, or else the job of parsing it. */
export function openFile(
  upload: Pick<Upload, "name" | "mime" | "reading" | "languages">,
  bytes: Uint8Array,
  type: DataType,
): ReadFile | ReadJob {
  const { name, reading, languages } = upload;
  const { format } = type;
  if (bytes.length === 0 && format !== "file") return unreadable("The file is empty.");
  if (format !== "image" && format !== "file") return { bytes, type, reading, languages };

  const mime = format === "image" ? imageMime(bytes) : upload.mime;
  if (!mime) return unreadable("This is not a PNG, JPEG, GIF, WebP or SVG image.");
  // Whoever reads a plain file guesses its encoding, so one that a person has named is put beyond guessing.
  const text =
    format === "file" && reading.encoding && isLabelledText(upload) ? bytesToText(bytes, reading.encoding) : undefined;
  return {
    kind: "content",
    content: { format, name, mime, bytes: text ? Buffer.from(text.text) : bytes, languages: languages ?? undefined },
    notes: [],
  };
}

/** Stops fetching a table as soon as it passes a limit. */
async function openUpload(db: Db, upload: Upload, type: DataType): Promise<ReadFile | ReadJob> {
  const guard = tableGuard({ type, reading: upload.reading }, upload.size);
  const chunks: Uint8Array[] = [];
  for await (const chunk of blobChunks(db, upload.blob_hash)) {
    const issue = guard(chunk);
    if (issue) return unreadable(issue.message);
    chunks.push(chunk);
  }
  return openFile(upload, await concatInTurns(chunks), type);
}

export async function parseUpload(db: Db, upload: Upload, type: DataType, firstRows: number): Promise<ReadFile> {
  const opened = await openUpload(db, upload, type);
  return "kind" in opened ? opened : readGuarded({ ...opened, firstRows });
}

/** Reads an upload as a file field's content, and stores that. Each issue names the file. */
export async function storeUpload(
  db: Db,
  ownerId: string,
  uploadId: string,
  field: FileField,
): Promise<Result<StoredContent>> {
  const upload = await findUpload(db, ownerId, uploadId);
  if (!upload) return refused(wholeIssue(NO_SUCH_UPLOAD));
  const { id, format = "file", columns, schema } = field;
  const opened = await openUpload(db, upload, { format, columns, schema });
  const encoded = "kind" in opened ? encodeFile(opened, id) : await encodeOffThread(opened, id);
  if (!encoded.ok) return refused(...encoded.issues.map(({ message }) => wholeIssue(`${upload.name}: ${message}`)));
  const { bytes, ...facts } = encoded.value;
  const { hash, size } = await putBlob(db, bytes);
  await markUsed(db, [upload.id]);
  return ok({ ...facts, size, blob_hash: hash });
}
