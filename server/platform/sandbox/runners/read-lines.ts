import type { Readable } from "node:stream";

const NEWLINE = 0x0a;

/** Like `readline`, which has no limit and in newer Node also splits at U+2028, which JSON leaves unescaped. */
export function readLines(
  stream: Readable,
  onLine: (line: string) => void,
  limit?: { bytes: number; onExceeded(): void },
): void {
  let parts: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      parts.push(part);
      size += part.length;
      if (limit && size > limit.bytes) {
        stream.destroy();
        limit.onExceeded();
        return;
      }
      if (end < 0) return;
      const line = Buffer.concat(parts).toString();
      parts = [];
      size = 0;
      start = end + 1;
      onLine(line);
    }
  });
}
