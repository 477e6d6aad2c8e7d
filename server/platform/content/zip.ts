import { isUtf8 } from "node:buffer";
import yauzl from "yauzl";
import { concatInTurns } from "../json/in-turns.ts";

/** A file or folder in a zip, unpacked only when it is asked for. */
export interface ZipEntry {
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
