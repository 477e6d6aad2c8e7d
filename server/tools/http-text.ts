import { isUtf8 } from "node:buffer";
import { MIMEType } from "node:util";
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { ResultType, Sniffer } from "encoding-sniffer/sniffer";
import iconv from "iconv-lite";
import { ok, type Result, refused } from "../../shared/result.ts";
import { bodyFormatOf } from "../../shared/skills/body-format.ts";
import { bytesToText } from "../platform/content/index.ts";
import { replyJob } from "./reply-jobs.ts";

/** A browser that meets a `<meta>` past the first 1,024 bytes reads the page again, so those count too. */
const SNIFFED_BYTES = 64 * 1024;

export function parameterOf(contentType: string, name: "charset" | "boundary"): string | undefined {
  try {
    return new MIMEType(contentType).params.get(name) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * A message's body as text, or undefined if it is none. The order is that of RFC 7303 and of WHATWG: a byte order
 * mark, the charset parameter, then what the document says of itself.
 */
export async function decodeText(bytes: Uint8Array, contentType: string): Promise<string | undefined> {
  const charset = parameterOf(contentType, "charset");
  const format = bodyFormatOf(contentType);
  // By RFC 8259 JSON is UTF-8, whatever a charset parameter says.
  const isUtf8Json = (format === "json" || format === "ndjson") && isPlainUtf8(bytes);
  const label = isUtf8Json
    ? "utf-8"
    : (getBOMEncoding(bytes) ?? knownLabel(charset) ?? labelWithin(bytes, contentType));
  const encoding = label ?? (await encodingOf(bytes));
  return encoding && decodeAs(bytes, encoding);
}

export function decodeAs(bytes: Uint8Array, label: string): string | undefined {
  return isWebLabel(label) ? legacyHookDecode(bytes, label) : bytesToText(bytes, label)?.text;
}

/** Of bytes that declare none. UTF-8 is the web's default, so only other bytes are left to detection. */
export async function encodingOf(bytes: Uint8Array): Promise<string | undefined> {
  return isPlainUtf8(bytes) ? "utf-8" : (await replyJob({ kind: "detect", bytes })) || undefined;
}

/** UTF-16 of Latin letters is valid UTF-8 too, but for its zero bytes. */
export function isPlainUtf8(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

export function knownLabel(label: string | undefined): string | undefined {
  return label && label !== "binary" && (isWebLabel(label) || iconv.encodingExists(label)) ? label : undefined;
}

/** WHATWG maps a few labels to an encoding that only gives U+FFFD. */
function isWebLabel(label: string): boolean {
  return ![null, "replacement"].includes(normalizeEncoding(label));
}

export function labelWithin(bytes: Uint8Array, contentType: string): string | undefined {
  const sniffer = new Sniffer({ maxBytes: SNIFFED_BYTES });
  // In anything but a page, only the opening XML declaration counts. A <meta> there is someone's content.
  const isPage = /^\s*text\/html/i.test(contentType);
  sniffer.write(isPage ? bytes : bytes.subarray(0, bytes.indexOf(0x3e) + 1));
  const isDeclared =
    sniffer.resultType !== ResultType.DEFAULT && (isPage || sniffer.resultType !== ResultType.META_TAG);
  return isDeclared ? sniffer.encoding : undefined;
}

/** A file has no header to name its charset. Where its own declaration would mislead, a byte order mark overrules it. */
export function textAsFile(text: string, mime: string): Buffer {
  const encoded = encodeText(text, mime);
  const meta = encoded.ok && mime === "text/html" ? labelWithin(encoded.value, mime) : undefined;
  const isReadRight = encoded.ok && (!meta || decodeAs(encoded.value, meta) === text);
  return isReadRight ? encoded.value : Buffer.from(`\uFEFF${text}`);
}

/** Text in the encoding that its receiver will take it to be in. */
export function encodeText(text: string, contentType: string): Result<Buffer> {
  const declared = /^<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)/.exec(text.slice(0, 200))?.[1];
  const label = parameterOf(contentType, "charset") ?? declared ?? "utf-8";
  if (normalizeEncoding(label) === "utf-8") return ok(Buffer.from(text));
  const fault = (message: string): Result<never> => refused({ path: "body", message });
  if (!iconv.encodingExists(label)) return fault(`The encoding ${label} is not known. Use UTF-8.`);
  const bytes = iconv.encode(text, label);
  const kept = iconv.decode(bytes, label);
  if (kept === text) return ok(bytes);
  let at = 0;
  while (kept[at] === text[at]) at++;
  return fault(`“${[...text.slice(at, at + 2)][0]}” cannot be written in ${label}. Use UTF-8.`);
}
