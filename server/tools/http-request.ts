import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { isRecord, type JsonObject, jsonValue } from "../../shared/json.ts";
import { HTTP_REQUEST } from "../../shared/skills/body-format.ts";
import type { Skill, Tool, ToolCall, ToolEffect, ToolOutcome } from "../kernel/index.ts";
import { isReadMethod, type OutboundRules, rulesFor, sendGuarded } from "../platform/outbound/index.ts";
import { defineTool } from "./define-tool.ts";
import { httpOutcome } from "./http-outcome.ts";
import { encodeBody } from "./request-body.ts";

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

function basicAuthorization({ username, password }: URL): string {
  return `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}`;
}
