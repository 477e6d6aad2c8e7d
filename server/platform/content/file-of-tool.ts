import type { ToolFile } from "../../../shared/run/tool-file.ts";

export interface NamedBytes {
  name: string;
  mime: string;
  bytes: Uint8Array;
}

export function toToolFile({ name, mime, bytes }: NamedBytes): ToolFile {
  return { name, mime, base64: Buffer.from(bytes).toString("base64") };
}

export function fromToolFile({ name, mime, base64 }: ToolFile): NamedBytes {
  return { name, mime, bytes: Buffer.from(base64, "base64") };
}
