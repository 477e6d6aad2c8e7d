import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import {
  MaxFileSizeExceededError,
  MaxPartsExceededError,
  MaxTotalSizeExceededError,
  MultipartParseError,
  MultipartParser,
  type MultipartPart,
} from "@remix-run/multipart-parser";
import { parse as parseDisposition } from "content-disposition";
import type { JsonObject } from "../../../../shared/json.ts";
import { FILE_TOO_LARGE, FILES_TOO_LARGE, LIMITS } from "../../../../shared/limits.ts";
import { bodyFormatOf } from "../../../../shared/skills/body-format.ts";
import { cleanMime, mimeOfName } from "../../../platform/content/index.ts";
import { BODY_BYTES, Refusal } from "../../../platform/rpc/index.ts";
import { decodeAs, encodingOf, knownLabel, parameterOf } from "../../../tools/index.ts";

const MB = 1024 * 1024;
const MOST_VALUES = 10_000;
/** A browser fills a hidden input of this name with the encoding that it sends the form in. */
const CHARSET_FIELD = "_charset_";
const HEX_DIGITS = Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);
const NEW_LINE = Buffer.from("\n");
const ANY_BYTES = "application/octet-stream";

/** A request's body, which is read once its caller is known. */
export interface UnreadBody {
  /** Its Content-Type, or nothing. */
  type: string;
  /** Refuses a body of more than `limit` bytes. */
  chunks(limit: number): AsyncIterable<Buffer>;
}

export class PostedFile {
  readonly name: string;
  readonly mime: string;
  readonly size: number;
  readonly #chunks: Uint8Array[];

  constructor(name: string, type: string | undefined, chunks: Uint8Array[]) {
    this.name = name;
    // curl knows the types of only a few extensions.
    this.mime = cleanMime(type) === ANY_BYTES ? mimeOfName(name) : cleanMime(type);
    this.size = chunks.reduce((sum, { length }) => sum + length, 0);
    this.#chunks = chunks;
  }

  /** Gives the event loop a turn before each chunk. */
  async *bytes(): AsyncGenerator<Uint8Array> {
    for (const chunk of this.#chunks) yield await setImmediate(chunk);
  }

  async digest(): Promise<string> {
    const digest = createHash("sha256").update(JSON.stringify([this.name, this.mime]));
    for await (const chunk of this.bytes()) digest.update(chunk);
    return digest.digest("hex");
  }
}

/** A form post: its names and values, in the order sent. */
export class PostedForm {
  readonly entries: [name: string, value: string | PostedFile][];

  constructor(entries: PostedForm["entries"]) {
    this.entries = entries;
  }
}

interface RawText {
  bytes: Uint8Array;
  charset?: string;
}

/** A name that comes more than once has a list. */
export function byName(entries: [string, string][]): JsonObject {
  const values = new Map<string, string | string[]>();
  for (const [name, value] of entries) {
    const earlier = values.get(name);
    if (Array.isArray(earlier)) earlier.push(value);
    else values.set(name, earlier === undefined ? value : [earlier, value]);
  }
  return Object.fromEntries(values);
}

/** Undefined for a body that is no form. */
export async function readPostedForm(bytes: Buffer, type: string): Promise<PostedForm | undefined> {
  const format = bodyFormatOf(type);
  if (format === "multipart") return readMultipart({ type, chunks: () => Readable.from([bytes]) });
  // `curl -d` calls its JSON a form. A browser would have escaped the brace.
  const isForm =
    format === "form" && !/^(?:\xef\xbb\xbf)?\s*(?:[{[]|$)|^\xff\xfe|^\xfe\xff/.test(bytes.toString("latin1", 0, 1024));
  return isForm ? readUrlencoded(bytes, type) : undefined;
}

function tooManyValues(): Refusal {
  return new Refusal(
    "too_large",
    `The form has more than ${MOST_VALUES.toLocaleString("en")} values, which is the limit.`,
  );
}

function readUrlencoded(bytes: Buffer, type: string): Promise<PostedForm> {
  const pairs = bytes.toString("latin1").split("&", MOST_VALUES + 1);
  if (pairs.length > MOST_VALUES) throw tooManyValues();
  const entries = pairs.filter(Boolean).map((pair): [RawText, RawText] => {
    const end = pair.includes("=") ? pair.indexOf("=") : pair.length;
    return [{ bytes: percentDecoded(pair.slice(0, end)) }, { bytes: percentDecoded(pair.slice(end + 1)) }];
  });
  return decodeForm(entries, type);
}

/** To bytes, since `URLSearchParams` takes every form to be UTF-8. */
function percentDecoded(text: string): Uint8Array {
  const bytes = Buffer.from(text, "latin1");
  const digitAt = (at: number): number => HEX_DIGITS[bytes[at] ?? 0] ?? -1;
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    let byte = bytes[at] ?? 0;
    if (byte === 0x2b) byte = 0x20;
    else if (byte === 0x25 && digitAt(at + 1) >= 0 && digitAt(at + 2) >= 0) byte = digitAt(++at) * 16 + digitAt(++at);
    bytes[length++] = byte;
  }
  return bytes.subarray(0, length);
}

export async function readMultipart(body: UnreadBody): Promise<PostedForm> {
  const boundary = parameterOf(body.type, "boundary");
  if (!boundary) {
    const message = "The Content-Type names no boundary. Leave that header to the program that writes the form.";
    throw new Refusal("bad_request", message);
  }
  const entries: [RawText, RawText | PostedFile][] = [];
  let textBytes = 0;
  try {
    const limits = {
      maxFileSize: LIMITS.fileBytes,
      maxTotalSize: LIMITS.fieldBytes + BODY_BYTES,
      maxParts: MOST_VALUES,
    };
    const parser = new MultipartParser(boundary, limits);
    for await (const chunk of body.chunks(limits.maxTotalSize + BODY_BYTES)) {
      for (const part of parser.write(chunk)) {
        const { name, filename, type } = headOf(part);
        // A file input in which nothing was chosen.
        if (filename === "" && part.size === 0) continue;
        const isFile = filename !== undefined;
        textBytes += isFile ? 0 : part.size;
        if (textBytes > BODY_BYTES)
          throw new Refusal("too_large", `The form's text is larger than the limit of ${BODY_BYTES / MB} MB.`);
        const value = isFile
          ? new PostedFile(filename || name, type, part.content)
          : { bytes: part.bytes, charset: parameterOf(type ?? "", "charset") };
        entries.push([{ bytes: Buffer.from(name), charset: "utf-8" }, value]);
      }
    }
    parser.finish();
  } catch (error) {
    if (error instanceof MaxFileSizeExceededError) throw new Refusal("too_large", FILE_TOO_LARGE);
    if (error instanceof MaxTotalSizeExceededError) throw new Refusal("too_large", FILES_TOO_LARGE);
    if (error instanceof MaxPartsExceededError) throw tooManyValues();
    if (error instanceof MultipartParseError)
      throw new Refusal("bad_request", `The form is damaged, or broke off (${error.message}). Send it again.`);
    throw error;
  }
  return decodeForm(entries, body.type);
}

function headOf(part: MultipartPart): { name: string; filename?: string; type?: string } {
  let headers: MultipartPart["headers"];
  try {
    headers = part.headers;
  } catch {
    throw new Refusal("bad_request", "The name of a field or of a file is not in UTF-8. Send the form as UTF-8.");
  }
  const { name, filename } = parseDisposition(headers["content-disposition"] ?? "", { multipart: true }).parameters;
  if (name === undefined) throw new Refusal("bad_request", "A part of the form has no name.");
  return { name, filename, type: headers["content-type"] };
}

/** A form has one encoding, so where none is named, all its text together shows which. */
async function decodeForm(entries: [RawText, RawText | PostedFile][], type: string): Promise<PostedForm> {
  const ascii = (text: RawText | PostedFile | undefined): string | undefined =>
    text && !(text instanceof PostedFile) ? Buffer.from(text.bytes.subarray(0, 64)).toString() : undefined;
  const named = entries.find(([name]) => ascii(name) === CHARSET_FIELD);
  const unlabelled = entries
    .flat()
    .flatMap((text) => (text instanceof PostedFile || knownLabel(text.charset) ? [] : [text.bytes, NEW_LINE]));
  const shared =
    knownLabel(parameterOf(type, "charset")) ??
    knownLabel(ascii(named?.[1])) ??
    (await guessEncoding(Buffer.concat(unlabelled)));
  function decode({ bytes, charset }: RawText): string {
    const label = knownLabel(charset) ?? shared;
    const text = label && decodeAs(bytes, label);
    if (text !== undefined) return text;
    throw new Refusal("bad_request", "A value of the form is not text. Send a file with its file name.");
  }
  return new PostedForm(
    entries
      .filter((entry) => entry !== named)
      .map(([name, value]) => [decode(name), value instanceof PostedFile ? value : decode(value)]),
  );
}

/** A NUL suggests UTF-16, in which no form is sent. */
async function guessEncoding(bytes: Buffer): Promise<string | undefined> {
  const guess = await encodingOf(bytes);
  return guess && /^utf-?16/i.test(guess) ? undefined : guess;
}
