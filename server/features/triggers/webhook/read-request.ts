import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import type { Json } from "../../../../shared/json.ts";
import { CONVERSION_TOOLS } from "../../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { LIMITS, TOO_MANY_FILES } from "../../../../shared/limits.ts";
import { BODY_TYPES, bodyFormatOf, mediaTypeOf } from "../../../../shared/skills/body-format.ts";
import { TRIGGER_LIMITS } from "../../../../shared/triggers/trigger.ts";
import { fingerprint } from "../../../platform/json/index.ts";
import { BODY_BYTES, parseJsonBody, Refusal } from "../../../platform/rpc/index.ts";
import { applyConversion, decodeText, fileNameIn, parameterOf } from "../../../tools/index.ts";
import type { EventFile } from "../sources/source.ts";
import type { WebhookTrigger } from "../tables.ts";
import { byName, PostedFile, type PostedForm, readMultipart, readPostedForm, type UnreadBody } from "./posted-body.ts";
import type { RequestHeaders } from "./signatures.ts";

export interface HookRequest extends UnreadBody {
  method: string;
  headers: RequestHeaders;
  query: [string, string][];
  signal: AbortSignal;
}

export interface ReadBody {
  format: "none" | "json" | "form" | "xml" | "text" | "file";
  body: Json;
  /** As it was sent, where `body` was made of text that is not called JSON. */
  text?: string;
  files?: EventFile[];
  /** The same for the same content, though a form has a new boundary, and may have its names in another order. */
  digest(): Promise<string> | string;
}

function limitOf({ is_plain }: WebhookTrigger): number {
  return is_plain ? BODY_BYTES : TRIGGER_LIMITS.bodyBytes;
}

export async function readBytes(request: HookRequest, trigger: WebhookTrigger): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of request.chunks(limitOf(trigger))) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** `signed` is the body, where it has been read for its signature. */
export async function readBody(
  request: HookRequest,
  trigger: WebhookTrigger,
  signed: Buffer | undefined,
): Promise<ReadBody> {
  const { type } = request;
  const format = bodyFormatOf(type);
  const unpack = unpackerOf(request);
  if (format === "multipart" && !signed && !unpack) return fromForm(await readMultipart(request), trigger);
  const sent = signed ?? (await readBytes(request, trigger));
  const bytes = unpack && sent.length > 0 ? await unpacked(sent, unpack, limitOf(trigger)) : sent;
  const form = await readPostedForm(bytes, type);
  if (form) return fromForm(form, trigger);
  if (bytes.length === 0) return plainly("none", {});

  // A form that is none is JSON from `curl -d`.
  if (trigger.is_plain || format === "json" || format === "form") {
    const charset = parameterOf(type, "charset");
    const text = await decodeText(bytes, charset ? `${BODY_TYPES.json}; charset="${charset}"` : BODY_TYPES.json);
    if (text === undefined) throw new Refusal("bad_request", "The request's body is not text. Send JSON or a form.");
    return plainly("json", (await parseJsonBody(text)) ?? {});
  }
  const name = fileNameIn(request.headers);
  const isText = !name && (type === "" || format !== "other" || mediaTypeOf(type).startsWith("text/"));
  const text = isText ? await decodeText(bytes, type) : undefined;
  if (text === undefined) return asFile(new PostedFile(name ?? "body", type, [bytes]));
  if (format === "xml") return { ...plainly("xml", await readXml(text, trigger, request.signal)), text };
  // A page's `fetch`, and Amazon SNS, call their JSON plain text.
  const json = format === "other" && /^\s*[{[]/.test(text) ? await parseJsonBody(text).catch(notJson) : undefined;
  return { ...(json === undefined ? plainly("text", text) : plainly("json", json)), text };
}

type Unpack = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

/** Some programs name a charset here, which compresses nothing. */
function unpackerOf({ headers }: HookRequest): Unpack | undefined {
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "";
  if (["gzip", "x-gzip", "deflate"].includes(encoding)) return promisify(unzip);
  if (encoding === "br") return promisify(brotliDecompress);
  if (!/zstd|compress|snappy|,/.test(encoding)) return undefined;
  throw new Refusal("bad_request", "This Content-Encoding cannot be read. Send the body as it is, or in gzip.");
}

function unpacked(bytes: Buffer, unpack: Unpack, limit: number): Promise<Buffer> {
  return unpack(bytes, { maxOutputLength: limit }).catch((error: unknown) => {
    throw error instanceof RangeError
      ? new Refusal("too_large", `Unpacked, the request is larger than the limit of ${limit / 1024 / 1024} MB.`)
      : new Refusal("bad_request", "The body is damaged, or not compressed as its Content-Encoding says.");
  });
}

function notJson(error: unknown): undefined {
  if (error instanceof Refusal && error.code === "bad_request") return undefined;
  throw error;
}

function plainly(format: ReadBody["format"], body: Json): ReadBody {
  return { format, body, digest: () => fingerprint(body) };
}

function asFile(file: PostedFile): ReadBody {
  return { format: "file", body: null, files: [file], digest: () => file.digest() };
}

async function fromForm({ entries }: PostedForm, { config }: WebhookTrigger): Promise<ReadBody> {
  const texts: [string, string][] = [];
  const files: EventFile[] = [];
  for (const [field, value] of entries) {
    // A browser sends every line break as CR LF.
    if (typeof value === "string") texts.push([field, value.replaceAll("\r\n", "\n")]);
    else files.push({ name: value.name, mime: value.mime, size: value.size, field, bytes: () => value.bytes() });
  }
  if (files.length > LIMITS.filesInAField) throw new Refusal("too_large", TOO_MANY_FILES);
  const body = byName(texts);
  // GitHub, where it is set to send forms, and Slack's buttons put their JSON in one value.
  const isWrapped = ["github", "slack"].includes(config.verify?.scheme ?? "") && entries.length === 1;
  if (isWrapped && typeof body.payload === "string") return plainly("json", (await parseJsonBody(body.payload)) ?? {});

  async function digest(): Promise<string> {
    const sorted = [];
    for (const [name, value] of entries.toSorted(([a], [b]) => Number(a > b) - Number(a < b)))
      sorted.push([name, value instanceof PostedFile ? { file: await value.digest() } : value]);
    return fingerprint(sorted);
  }
  return { format: "form", body, files, digest };
}

async function readXml(xml: string, { config, owner_id }: WebhookTrigger, signal: AbortSignal): Promise<Json> {
  const tool = CONVERSION_TOOLS.find(({ name }) => name === "xml_to_json");
  const read =
    tool &&
    (await applyConversion(tool, {
      args: { lists: config.lists ?? [] },
      fill: (value) => value,
      document: () => xml,
      type: { format: "json" },
      requester: { owner: owner_id, signal },
    }));
  if (read?.ok && read.value.content.format === "json") return read.value.content.value;
  throw new Refusal(
    "bad_request",
    read?.ok === false ? read.issues.map(({ message }) => message).join(" ") : "This is not XML.",
  );
}
