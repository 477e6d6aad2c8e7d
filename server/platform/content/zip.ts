import { isUtf8 } from "node:buffer";
import yauzl from "yauzl";
import { FILES_TOO_LARGE, LIMITS, TOO_MANY_FILES } from "../../../shared/limits.ts";
import { ok, type Result, reasonOf, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { concatInTurns } from "../json/index.ts";

/** A file or folder in a zip, unpacked only when it is asked for. */
interface ZipEntry {
  /** With its folders, if it has any. */
  name: string;
  /** Unpacked, as the index declares it. */
  size: number;
  crc32: number;
  comment: string;
  isEncrypted: boolean;
  /** Rejects at the first byte past `size`, so a false index costs no more than a true one. */
  bytes(): Promise<Uint8Array>;
}

const END_RECORD = { signature: "PK\x05\x06", bytes: 22, commentLengthAt: 20 };

/** Reads only the index. Throws on a damaged archive. */
export async function* zipEntries(bytes: Uint8Array): AsyncGenerator<ZipEntry> {
  const zip = await yauzl.fromBufferPromise(withoutTrailer(bytes), { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    yield {
      name: nameOf(entry),
      size: entry.uncompressedSize,
      crc32: entry.crc32,
      comment: entry.fileCommentRaw.toString(),
      isEncrypted: entry.isEncrypted(),
      bytes: async () => concatInTurns(await (await zip.openReadStreamPromise(entry)).toArray()),
    };
  }
}

/** A web application's export often has a line break, or a page, after its end. yauzl takes that for damage. */
function withoutTrailer(bytes: Uint8Array): Buffer {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const at = whole.lastIndexOf(END_RECORD.signature);
  if (at < 0 || at + END_RECORD.bytes > whole.length) return whole;
  return whole.subarray(0, at + END_RECORD.bytes + whole.readUInt16LE(at + END_RECORD.commentLengthAt));
}

/** macOS writes names in UTF-8 without saying so. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): string {
  return isUtf8(fileNameRaw)
    ? fileNameRaw.toString().replaceAll("\\", "/")
    : yauzl.getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
}

export type PackedFile = Omit<ZipEntry, "isEncrypted">;

/** Folders, and what macOS and Windows leave in them. */
const CLUTTER = /\/$|(?:^|\/)(?:__MACOSX\/|\._|(?:\.DS_Store|Thumbs\.db|desktop\.ini)$)/i;
const MOST_ENTRIES = LIMITS.filesInAField * 5;
const SMALL_BYTES = 20 * 1024 * 1024;
const MOST_SHRINKAGE = 100;

export function damagedZip(error: unknown): Result<never> {
  return refusal(`This zip is damaged (${reasonOf(error)}). Make it again.`);
}

/** Reads only the index, so a zip past a limit is refused before anything is unpacked. */
export async function listZip(bytes: Uint8Array): Promise<Result<PackedFile[]>> {
  try {
    const files: PackedFile[] = [];
    let entries = 0;
    for await (const { isEncrypted, ...file } of zipEntries(bytes)) {
      if (++entries > MOST_ENTRIES) return refusal(TOO_MANY_FILES);
      if (CLUTTER.test(file.name)) continue;
      if (isEncrypted) return refusal("This zip is protected by a password. Make it again without one.");
      files.push(file);
    }
    return withinLimits(files, bytes.length);
  } catch (error) {
    return damagedZip(error);
  }
}

function withinLimits(files: PackedFile[], packedSize: number): Result<PackedFile[]> {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > Math.max(packedSize * MOST_SHRINKAGE, SMALL_BYTES)) {
    return refusal("This zip unpacks to far more than its size, so it was not opened. Upload its files themselves.");
  }
  if (size > LIMITS.fieldBytes) return refusal(FILES_TOO_LARGE);
  if (files.length > LIMITS.filesInAField) return refusal(TOO_MANY_FILES);
  return files.length > 0 ? ok(files) : refusal("This zip holds no files.");
}

function refusal(message: string): Result<never> {
  return refused(wholeIssue(message));
}
