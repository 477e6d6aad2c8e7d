import { FILES_TOO_LARGE, LIMITS, TOO_MANY_FILES } from "../../../../shared/limits.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { wholeIssue } from "../../../../shared/table/issue-list.ts";
import { reasonOf } from "../reason-of.ts";
import { type ZipEntry, zipEntries } from "../zip.ts";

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
