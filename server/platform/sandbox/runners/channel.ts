import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import type { RunnerMessage } from "../protocol.ts";
import { readLines } from "./read-lines.ts";

const FROM_HOST = 3;
const TO_HOST = 4;
const RESETS = 5;

/** Blocks, so that what was sent before an endless loop or an exit still arrives. */
export function sendLine(line: string): void {
  // Encoded here, because Node would copy a large line to join it and then reserve three times its size.
  const bytes = Buffer.allocUnsafe(Buffer.byteLength(line) + 1);
  bytes.write("\n", bytes.write(line));
  writeFileSync(TO_HOST, bytes);
}

export function send(message: RunnerMessage): void {
  sendLine(JSON.stringify(message));
}

interface Receiver {
  script(code: string): void;
  /** Any other message, unparsed. */
  line(line: string): void;
  /** Discards all that scripts could have changed. */
  reset(): void;
}

/** Tells the host that from here on a sudden end is the script's doing. Ends this process when the host goes away. */
export function serve(receiver: Receiver): { messages: Socket; resets: Socket } {
  const messages = new Socket({ fd: FROM_HOST, writable: false }).on("close", () => process.exit());
  const resets = new Socket({ fd: RESETS, writable: false }).unref();
  readLines(messages, (line) =>
    line.startsWith('{"type":"script"') ? receiver.script(JSON.parse(line).code) : receiver.line(line),
  );
  readLines(resets, (token) => {
    receiver.reset();
    send({ type: "ready", token });
  });
  send({ type: "ready" });
  return { messages, resets };
}
