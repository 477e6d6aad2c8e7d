import iconv from "iconv-lite";
import type { Issue } from "../../../../shared/result.ts";
import { SizeGuard } from "../../../../shared/table/size-guard.ts";
import { layoutOf } from "../../../../shared/table/split-file.ts";
import { bytesToText } from "../bytes-to-text.ts";
import { isPacked } from "./file-kind.ts";
import type { ReadJob } from "./read-file.ts";
import { isMarkup } from "./read-table-file.ts";

/** A smaller file cannot hold too many rows, and is parsed quickly whatever it holds. */
const SMALL_BYTES = 1024 * 1024;
const START_BYTES = 32 * 1024;

/** Takes a file's chunks in order, and gives the limit that the table in it has passed. */
export type TableGuard = (chunk: Uint8Array) => Issue | undefined;

type Job = Omit<ReadJob, "bytes">;

function unguarded(): undefined {}

/** Lets pass whatever is not delimited text for a table, since that is judged by its own reader. */
export function tableGuard(job: Job, size: number): TableGuard {
  if (job.type.format !== "csv" || size <= SMALL_BYTES) return unguarded;
  let guard: TableGuard | undefined;
  return (chunk) => {
    guard ??= guardFrom(chunk.subarray(0, START_BYTES), job);
    return guard(chunk);
  };
}

/** The start may not show the code page, but quotes, delimiters and line breaks are the same in each. */
function guardFrom(start: Uint8Array, { type, reading }: Job): TableGuard {
  const decoded = isPacked(start) ? undefined : bytesToText(start, reading.encoding);
  if (!decoded || isMarkup(decoded.text)) return unguarded;
  const guard = new SizeGuard(layoutOf(decoded.text, type.columns ?? [], reading));
  const decoder = iconv.getDecoder(decoded.encoding);
  return (chunk) => guard.add(decoder.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)));
}
