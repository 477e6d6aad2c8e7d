import type { Recording } from "./recording.ts";

/** Enough for any id, token or key. */
const MOST_BYTES = 512;

/** Takes over Node's random sources. What they give is still the system's randomness, only kept. */
export function recordNodeRandom(recording: Recording): void {
  // Loaded only for a script that has tools, since it slows the start.
  const crypto = process.getBuiltinModule("node:crypto");
  const { randomBytes, randomInt, randomFillSync, randomUUID, webcrypto } = crypto;
  const getRandomValues = webcrypto.getRandomValues.bind(webcrypto);

  function recorded<T>(filled: T): T {
    if (!ArrayBuffer.isView(filled) || filled.byteLength > MOST_BYTES) return filled;
    const bytes = Buffer.from(filled.buffer, filled.byteOffset, filled.byteLength);
    bytes.write(String(recording.read(`bytes:${bytes.length}`, () => bytes.toString("base64"))), "base64");
    return filled;
  }

  /** A call with a callback returns nothing, and is left as it is. */
  function wrap(native: (...args: never[]) => unknown, name: string): (...args: unknown[]) => unknown {
    return (...args) => {
      const live: unknown = Reflect.apply(native, crypto, args);
      if (typeof live === "number") return recording.read(`${name}:${args}`, () => live);
      return typeof live === "string" ? recording.read(name, () => live) : recorded(live);
    };
  }

  Object.assign(crypto, {
    randomBytes: wrap(randomBytes, "bytes"),
    randomFillSync: wrap(randomFillSync, "bytes"),
    randomInt: wrap(randomInt, "int"),
    randomUUID: wrap(randomUUID, "uuid"),
  });
  Object.assign(webcrypto, { getRandomValues: wrap(getRandomValues, "bytes"), randomUUID: wrap(randomUUID, "uuid") });
  process.getBuiltinModule("node:module").syncBuiltinESMExports();
}
