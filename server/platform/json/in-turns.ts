import { setImmediate } from "node:timers/promises";
import type { Steps } from "../../../shared/table/steps.ts";

/** Lets the event loop turn between steps, so that a large table holds up no request or heartbeat. */
export async function inTurns<Outcome>(steps: Steps<Outcome>): Promise<Outcome> {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    await setImmediate();
  }
}

const BYTES_A_TURN = 8 * 1024 * 1024;

/** `Buffer.concat` in turns. Filling 80 MB of new memory at once took 240 ms on a virtual machine. */
export async function concatInTurns(chunks: readonly Uint8Array[]): Promise<Buffer> {
  const whole = Buffer.allocUnsafe(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let [at, turnEnd] = [0, BYTES_A_TURN];
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
    if (at < turnEnd) continue;
    turnEnd = at + BYTES_A_TURN;
    await setImmediate();
  }
  return whole;
}

/** Slices that each take a few milliseconds to parse, with a turn of the event loop before each. */
export async function* slicesInTurns(bytes: Uint8Array, length = 256 * 1024): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += length) yield setImmediate(bytes.subarray(start, start + length));
}

export async function collectChunks(source: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of source) chunks.push(chunk);
  return concatInTurns(chunks);
}
