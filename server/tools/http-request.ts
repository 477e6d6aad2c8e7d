import { hash } from "node:crypto";
import { unescape as percentDecode } from "node:querystring";
import Papa from "papaparse";
import { z } from "zod";
import { isRecord, type Json, type JsonObject, jsonValue, stringifyJson } from "../../shared/json.ts";
import { percentEncode } from "../../shared/language/template.ts";
import { valueAsText } from "../../shared/language/values.ts";
import { parseJson } from "../../shared/parse-json.ts";
import { ok, type Result, refused } from "../../shared/result.ts";
import { filesIn, type ToolFile, toolFileSchema } from "../../shared/run/tool-file.ts";
import { BODY_TYPES, bodyFormatOf, HTTP_REQUEST, opensAsJson, shapeFault } from "../../shared/skills/body-format.ts";
import { partHeaderText } from "../../shared/skills/request-template.ts";
import type { Skill, Tool, ToolCall, ToolEffect, ToolOutcome } from "../kernel/index.ts";
import { cleanMime } from "../platform/content/index.ts";
import { parseInTurns, stringifyInTurns } from "../platform/json/index.ts";
import { isReadMethod, type OutboundRules, rulesFor, sendGuarded } from "../platform/outbound/index.ts";
import { defineTool } from "./define-tool.ts";
import { httpOutcome } from "./http-outcome.ts";
import { encodeText, parameterOf } from "./http-text.ts";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] as const;

const PARAMETERS: JsonObject = {
  type: "object",
  properties: {
    method: { type: "string", enum: [...METHODS], description: "GET when left out." },
    url: { type: "string", description: "The full address, starting with https:// or http://." },
    headers: {
      type: "object",
      additionalProperties: { anyOf: [{ type: "string" }, { type: "number" }, { type: "boolean" }] },
      description: "Header values by name.",
    },
    body: {
      description:
        "Named values go as JSON, or as the form that Content-Type names: application/x-www-form-urlencoded, or multipart/form-data, whose values may be files. Text is sent as it is, and a file as its bytes.",
    },
  },
  required: ["url"],
  additionalProperties: false,
};

const argumentsSchema = z.object({
  method: z.enum(METHODS).default("GET"),
  url: z.string(),
  headers: z.record(z.string(), z.coerce.string()).default({}),
  body: jsonValue.default(null),
});

export const HTTP_LIMITS = { maxBodyMb: 10, timeoutMs: 120_000 };

export const NOT_IN_HEADERS = /[^\t\x20-\x7e\x80-\xff]/;

type Transport = typeof sendGuarded;

export function httpSkill({ allowHosts }: Pick<OutboundRules, "allowHosts">): Skill {
  const tools = [httpRequestTool({ allowHosts, ...HTTP_LIMITS })];
  return { id: "http", description: "Read from and write to web services.", tools };
}

export function httpRequestTool(rules: OutboundRules, transport: Transport = sendGuarded): Tool {
  return defineTool({
    name: HTTP_REQUEST,
    description: "Sends one HTTP request and returns { status, headers, body }. A JSON body comes back parsed.",
    parameters: PARAMETERS,
    urlArguments: ["url"],
    sendsFiles: true,
    effect(args, stage): ToolEffect {
      if (isReadMethod(String(args.method ?? "GET"))) return "read";
      return stage.idempotent ? "idempotent" : "write";
    },
    call: (_, call) => send(call, rules, transport),
  });
}

async function send(
  { arguments: raw, key, signal, principal }: ToolCall,
  rules: OutboundRules,
  transport: Transport,
): Promise<ToolOutcome> {
  const args = argumentsSchema.parse(raw);
  const { method } = args;
  if (!URL.canParse(args.url)) {
    return {
      status: "failed",
      message: `"${args.url}" is not a web address. Write it in full, starting with https://.`,
    };
  }
  const url = new URL(args.url);
  // Models tend to fill in every argument.
  const isBlank = isReadMethod(method) && isRecord(args.body) && Object.keys(args.body).length === 0;
  const hasBody = args.body !== null && args.body !== "" && !isBlank;
  if (isReadMethod(method) && hasBody) {
    return {
      status: "failed",
      message: `A ${method} request has no body. Use POST, or put the values in the address.`,
    };
  }
  const headers = new Map([
    ["user-agent", "Stagecraft"],
    ["accept", "*/*"],
  ]);
  if (!isReadMethod(method)) headers.set("idempotency-key", key);
  if (url.username || url.password) headers.set("authorization", basicAuthorization(url));
  for (const [name, value] of Object.entries(args.headers)) headers.set(name.toLowerCase(), value.trim());
  // A wrong length would only be noticed once the request was under way.
  headers.delete("content-length");
  const [invalid] = [...headers].find(([, value]) => NOT_IN_HEADERS.test(value)) ?? [];
  if (invalid) {
    const reason = `invalid ${invalid} header. It cannot hold a line break or a character beyond Latin-1`;
    return httpOutcome({ method, url }, { kind: "unsent", reason });
  }
  const body = hasBody ? await encodeBody(args.body, headers.get("content-type") || undefined, key) : undefined;
  if (body?.ok === false) return { status: "failed", message: `Nothing was sent. ${body.issues[0]?.message}` };
  if (body) headers.set("content-type", body.value.type);
  const request = { method, url, headers: Object.fromEntries(headers), body: body?.value.bytes, signal };
  return httpOutcome(request, await transport(request, rulesFor(principal, rules)));
}

export function basicAuthorization({ username, password }: URL): string {
  return `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}`;
}

const EXPLAINED_CHARACTERS = 500_000;

export interface EncodedBody {
  type: string;
  bytes: Buffer;
}

export type FormField = [name: string, value: Json];

/** A body as its type has it. The same body and `key` give the same bytes, so a write that is sent again is the same. */
export async function encodeBody(body: Json, named: string | undefined, key: string): Promise<Result<EncodedBody>> {
  const file = toolFileSchema.strict().safeParse(body).data;
  const format = bodyFormatOf(named);
  const type = named ?? (file ? cleanMime(file.mime) : typeof body === "string" ? BODY_TYPES.text : BODY_TYPES.json);
  if (file) {
    const needsParts = format === "multipart" && !parameterOf(type, "boundary");
    return needsParts
      ? encodeForm([["file", file]], type, key)
      : ok({ type, bytes: Buffer.from(file.base64, "base64") });
  }
  const misfit = shapeFault(body, type);
  if (misfit) return fault(misfit);

  if (format === "form" || format === "multipart") {
    // Models often write named values out as JSON.
    const values = typeof body === "string" && opensAsJson(body) ? await checkedJson(body) : ok(body);
    if (!values.ok) return values;
    if (isRecord(values.value)) return encodeForm(Object.entries<Json>(values.value), type, key);
    if (typeof values.value !== "string") return encodeBody(values.value, type, key);
    return format === "form" ? urlencoded(values.value, type) : asText(values.value, type);
  }
  if (typeof body === "string") {
    const texts =
      format === "json" ? [body] : format === "ndjson" ? body.split("\n").filter((line) => line.trim()) : [];
    for (const text of texts) {
      const checked = await checkedJson(text);
      if (!checked.ok) return checked;
    }
    return asText(body, type);
  }
  const rows = Array.isArray(body) ? body : [body];
  if (format === "ndjson") return asText(rows.map((row) => `${stringifyJson(row)}\n`).join(""), type);
  return asText(format === "csv" ? csvOf(rows, type) : await stringifyInTurns(body), type);
}

/** `type` is that of a form, urlencoded or multipart. A name may come more than once. */
export function encodeForm(fields: FormField[], type: string, key: string): Result<EncodedBody> {
  if (bodyFormatOf(type) === "multipart") return multipart(fields, type, key);
  const [withFile] = fields.find(([, value]) => filesIn(value).length > 0) ?? [];
  if (withFile !== undefined)
    return fault(`${withFile} is a file, which this kind of form cannot carry. Send it as multipart/form-data.`);
  const pairs = fields.flatMap((field) => flattened(field, () => false));
  const text = pairs.map(([name, value]) => `${percentEncode(name)}=${percentEncode(valueAsText(value))}`).join("&");
  return urlencoded(text, type);
}

function fault(message: string): Result<never> {
  return refused({ path: "body", message });
}

async function checkedJson(text: string): Promise<Result<Json>> {
  try {
    return ok(await parseInTurns(text));
  } catch {
    // Finding the line of the fault takes one step, so it is left out for a long text.
    const parsed = text.length < EXPLAINED_CHARACTERS ? parseJson(text) : undefined;
    return fault(`The body is not valid JSON. ${parsed?.ok === false ? parsed.issues[0]?.message : ""}`.trim());
  }
}

function asText(text: string, type: string): Result<EncodedBody> {
  const bytes = encodeText(text, type);
  return bytes.ok ? ok({ type, bytes: bytes.value }) : bytes;
}

/** A list of plain values repeats its name, as a browser's form does. Anything deeper is named `a[0][b]`. */
function flattened([name, value]: FormField, isWhole: (value: Json) => boolean): FormField[] {
  if (Array.isArray(value) && !isWhole(value)) {
    const isDeep = value.some((element) => (Array.isArray(element) || isRecord(element)) && !isWhole(element));
    const inner = (index: number): string => (isDeep ? `${name.replace(/\[\]$/, "")}[${index}]` : name);
    return value.flatMap((element, index) => flattened([inner(index), element], isWhole));
  }
  if (!isRecord(value) || isWhole(value)) return [[name, value]];
  return Object.entries<Json>(value).flatMap(([inner, held]) => flattened([`${name}[${inner}]`, held], isWhole));
}

/** `text` has its escapes in UTF-8. Under another charset they stand for that one's bytes. */
function urlencoded(text: string, type: string): Result<EncodedBody> {
  if (/^utf-?8$/i.test(parameterOf(type, "charset") ?? "utf-8")) return asText(text, type);
  let recoded = "";
  for (const [index, piece] of text.split(/((?:%[89a-f][\da-f])+)/i).entries()) {
    const characters = index % 2 === 1 ? Buffer.from(piece.replaceAll("%", ""), "hex").toString() : undefined;
    const bytes = characters && !characters.includes("\uFFFD") ? encodeText(characters, type) : undefined;
    if (bytes?.ok === false) return bytes;
    recoded += bytes?.value.toString("hex").toUpperCase().replace(/../g, "%$&") ?? piece;
  }
  return asText(recoded, type);
}

/** RFC 7578. Named values that hold no file are one part of JSON, which is OpenAPI's default for them. */
function multipart(fields: FormField[], type: string, key: string): Result<EncodedBody> {
  // The key is a hash of these very values, so none of them holds the boundary.
  const boundary = `stagecraft-${hash("sha256", key).slice(0, 40)}`;
  const fileOf = (value: Json): ToolFile | undefined => toolFileSchema.safeParse(value).data;
  const isNested = (value: Json): boolean => isRecord(value) || Array.isArray(value);
  const isWhole = (value: Json): boolean =>
    fileOf(value) !== undefined ||
    (filesIn(value).length === 0 && (isRecord(value) || (Array.isArray(value) && value.some(isNested))));
  const quoted = (name: string): string => `"${partHeaderText(name)}"`;

  const chunks: Buffer[] = [];
  for (const [name, value] of fields.flatMap((field) => flattened(field, isWhole))) {
    const file = fileOf(value);
    let head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (file) head += `; filename=${quoted(file.name || "file")}\r\nContent-Type: ${cleanMime(file.mime)}`;
    else if (isNested(value)) head += `\r\nContent-Type: ${BODY_TYPES.json}`;
    const content = file
      ? ok(Buffer.from(file.base64, "base64"))
      : encodeText(isNested(value) ? stringifyJson(value) : valueAsText(value), type);
    if (!content.ok) return content;
    chunks.push(Buffer.from(`${head}\r\n\r\n`), content.value, Buffer.from("\r\n"));
  }
  const others = type.replace(/;\s*boundary=(?:"[^"]*"|[^;]*)|;\s*$/gi, "");
  return ok({
    type: `${others}; boundary=${boundary}`,
    bytes: Buffer.concat([...chunks, Buffer.from(`--${boundary}--\r\n`)]),
  });
}

/** Rows of named values get a header. */
function csvOf(rows: Json[], type: string): string {
  const records = rows.filter((row): row is JsonObject => isRecord(row));
  const columns = [...new Set(records.flatMap(Object.keys))];
  const cells = rows.map((row) => (isRecord(row) ? columns.map((name) => row[name]) : [row].flat()).map(valueAsText));
  const delimiter = /tab-separated/i.test(type) ? "\t" : ",";
  return `${Papa.unparse(columns.length > 0 ? [columns, ...cells] : cells, { delimiter })}\r\n`;
}
