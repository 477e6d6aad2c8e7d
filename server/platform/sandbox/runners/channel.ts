import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { readLines } from "./read-lines.ts";

const FROM_HOST = 3;
const TO_HOST = 4;

/** Blocks, so that what was sent before an endless loop or an exit still arrives. */
export function sendLine(line: string): void {
  // Encoded here, because Node would copy a large line to join it and then reserve three times its size.
  const bytes = Buffer.alloc(Buffer.byteLength(line) + 1, "\n");
  bytes.write(line);
  writeFileSync(TO_HOST, bytes);
}

/** Ends this process when the host goes away. */
export function receiveLines(onLine: (line: string) => void): Socket {
  const input = new Socket({ fd: FROM_HOST, writable: false });
  readLines(input, onLine);
  return input.on("close", () => process.exit());
}
