import type { Base64 } from "./packed.ts";

export const bufferBase64: Base64 = {
  encode: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("base64"),
  decode(text): Uint8Array {
    // Every back end gives a plain Uint8Array, and a small Buffer would be a view of a shared pool.
    const bytes = new Uint8Array(Buffer.byteLength(text, "base64"));
    Buffer.from(bytes.buffer).write(text, "base64");
    return bytes;
  },
};
