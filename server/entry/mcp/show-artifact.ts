import type { ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { READ_ARTIFACT, requireArtifact } from "../../features/runs/index.ts";
import { blobChunks, readBlob } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { requireReach, type ToolCall } from "./tool.ts";

/** Clients refuse or cut a result of much more than this. */
export const PAGE_BYTES = 48_000;
const IMAGE_BYTES = 1_000_000;
const SHOWN_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** A line that names the artifact, then `bytes` of its text from `offset`, or its picture, or a link to it. */
export async function showArtifact(call: ToolCall, id: string, offset: number, bytes: number): Promise<ContentBlock[]> {
  const { db, actor, http } = call.ctx;
  await requireReach(call, READ_ARTIFACT, { id });
  const { name, format, mime, size, blob_hash } = await requireArtifact(db, actor, id);
  const heading = (rest: string): ContentBlock => ({ type: "text", text: `${name} (artifact ${id})${rest}` });
  if (SHOWN_IMAGES.includes(mime) && size <= IMAGE_BYTES) {
    return [heading(":"), { type: "image", mimeType: mime, data: (await readBlob(db, blob_hash)).toString("base64") }];
  }
  if (format === "image" || format === "file") {
    return [heading(` is not text. Download it, with the token, from ${http.origin}/api/artifacts/${id}/download`)];
  }
  const page = await readPage(db, blob_hash, offset, bytes);
  const end = offset + page.length;
  const rest = end < size ? `, to byte ${end} of ${size}. For more, call read_artifact with offset ${end}:` : ":";
  return [heading(rest), { type: "text", text: page.toString() }];
}

/** It ends between two characters. */
async function readPage(db: Db, hash: string, offset: number, bytes: number): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  let position = 0;
  for await (const chunk of blobChunks(db, hash)) {
    if (position + chunk.length > offset) parts.push(chunk.subarray(Math.max(0, offset - position)));
    position += chunk.length;
    if (position > offset + bytes) break;
  }
  const read = Buffer.concat(parts);
  let end = bytes;
  while (end > 0 && ((read[end] ?? 0) & 0xc0) === 0x80) end--;
  return read.subarray(0, end);
}
