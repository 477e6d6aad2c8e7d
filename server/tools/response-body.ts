import { parse as parseDisposition } from "content-disposition";
import mime from "mime";
import { z } from "zod";
import type { Json } from "../../shared/json.ts";
import type { ToolFile } from "../../shared/run/tool-file.ts";
import { bodyFormatOf, mediaTypeOf } from "../../shared/skills/body-format.ts";
import { cleanMime } from "../platform/content/index.ts";
import { parseInTurns } from "../platform/json/index.ts";
import { decodeText, isPlainUtf8, parameterOf, textAsFile } from "./http-text.ts";

/** Some servers add a charset to every type, these included. */
const BINARY_TYPE = /^(?:image|audio|video|font)\/|pdf|zip|octet-stream|officedocument|opendocument|ms-?(?:word|excel)/;
const TEXT_TYPE = /^$|^text\/|script$|yaml$/;

/** Parsed when the server calls it JSON, text when it is text, and otherwise its exact bytes in base64. */
export async function responseBody(bytes: Buffer, contentType = ""): Promise<{ body: Json; encoding?: "base64" }> {
  const text = mayBeText(bytes, contentType) ? await decodeText(bytes, contentType) : undefined;
  if (text === undefined) return { body: bytes.toString("base64"), encoding: "base64" };
  if (bodyFormatOf(contentType) !== "json") return { body: text };
  try {
    return { body: await parseInTurns(text) };
  } catch {
    return { body: text };
  }
}

const replySchema = z.object({
  status: z.number(),
  headers: z.record(z.string(), z.string()),
  body: z.string(),
  encoding: z.literal("base64").optional(),
});

/** The file that a request's result holds: its bytes, or with `orText` also its text. */
export function replyFile(result: Json, orText: boolean, stem: string): ToolFile | undefined {
  const reply = replySchema.safeParse(result).data;
  if (!reply || !(reply.encoding || orText)) return undefined;
  const { headers, body, encoding } = reply;
  const type = cleanMime(headers["content-type"] ?? (encoding ? undefined : "text/plain"));
  const name = fileNameIn(headers) ?? `${stem}.${mime.getExtension(type) ?? "bin"}`;
  return { name, mime: type, base64: encoding ? body : textAsFile(body, type).toString("base64") };
}

export function fileNameIn(headers: Record<string, string>): string | undefined {
  return parseDisposition(headers["content-disposition"] ?? "").parameters.filename || undefined;
}

function mayBeText(bytes: Buffer, contentType: string): boolean {
  const type = mediaTypeOf(contentType);
  const format = bodyFormatOf(type);
  if (isPlainUtf8(bytes) || TEXT_TYPE.test(type) || (format !== "other" && format !== "multipart")) return true;
  return !BINARY_TYPE.test(type) && parameterOf(contentType, "charset") !== undefined;
}
