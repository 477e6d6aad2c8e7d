import { type JsonObject, jsonValue, parseJsonText } from "../../../shared/json.ts";
import {
  isSoleValue,
  percentEncode,
  renderTemplate,
  renderValue,
  TemplateFailure,
} from "../../../shared/language/template.ts";
import { type Scope, valueAsText } from "../../../shared/language/values.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { BODY_TYPES, bodyFormatOf } from "../../../shared/skills/body-format.ts";
import type { Pair, ToolOfKind } from "../../../shared/skills/own-skill.ts";
import { fillingsIn, RequestTemplate, Unwritable } from "../../../shared/skills/request-template.ts";
import { fixedOrigin } from "../../../shared/skills/skill-entry.ts";
import type { ToolCall, ToolOutcome } from "../../kernel/index.ts";
import { type OutboundRequest, type OutboundRules, rulesFor } from "../../platform/outbound/index.ts";
import { httpOutcome, keyRefused, refusesKey } from "../http-outcome.ts";
import {
  type EncodedBody,
  encodeBody,
  encodeForm,
  type FormField,
  HTTP_LIMITS,
  NOT_IN_HEADERS,
} from "../http-request.ts";
import { sendRedacted, withoutSecrets } from "../redaction.ts";

const DOT_SEGMENT = /\/(?:\.|%2e){1,2}(?=\/|$)/i;

/** Sends the tool's one request. Arguments fill its blanks, and cannot change where it goes. */
export async function callHttpTool(...call: Parameters<typeof sendRequest>): Promise<ToolOutcome> {
  try {
    return await sendRequest(...call);
  } catch (error) {
    if (error instanceof TemplateFailure) return { status: "failed", message: `Nothing was sent. ${error.message}` };
    throw error;
  }
}

async function sendRequest(
  skillId: string,
  tool: ToolOfKind<"http">,
  secrets: Record<string, string>,
  allowHosts: OutboundRules["allowHosts"],
  { arguments: args, key, signal, principal }: ToolCall,
): Promise<ToolOutcome> {
  const scope: Scope = { values: { ...args, secrets } };
  const address = renderTemplate(tool.url, scope, { encode: percentEncode });
  const url = URL.parse(address);
  if (!url || url.origin !== fixedOrigin(tool.url) || DOT_SEGMENT.test(address.replace(/[?#].*/s, ""))) {
    return { status: "failed", message: `An argument of ${tool.name} would change the path that it calls.` };
  }

  const headers = new Map([
    ["user-agent", "Stagecraft"],
    ["accept", "application/json, */*;q=0.8"],
  ]);
  if (tool.method !== "GET") headers.set("idempotency-key", key);
  for (const { name, value } of tool.headers) {
    const text = renderTemplate(value, scope).trim();
    if (NOT_IN_HEADERS.test(text)) {
      return {
        status: "failed",
        message: `The header ${name} cannot hold a line break or a character beyond Latin-1.`,
      };
    }
    if (text) headers.set(name.toLowerCase(), text);
  }
  headers.delete("content-length");

  const fields = filled(tool.fields, scope);
  const hasBody = tool.method !== "GET" && tool.fields.length > 0;
  const type = headers.get("content-type") ?? BODY_TYPES[tool.encoding];
  const body = fields.ok && hasBody ? await bodyOf(fields.value, type, key) : undefined;
  const [fault] = [fields, body].flatMap((result) => (result?.ok === false ? result.issues : []));
  if (fault)
    return withoutSecrets({ status: "failed", message: `Nothing was sent. ${fault.message}` }, Object.values(secrets));
  if (body?.ok) headers.set("content-type", body.value.type);
  for (const [name, value] of fields.ok && tool.method === "GET" ? fields.value : []) {
    for (const each of [value].flat()) url.searchParams.append(name, valueAsText(each));
  }

  const bytes = body?.ok ? body.value.bytes : undefined;
  const request: OutboundRequest = {
    method: tool.method,
    url,
    headers: Object.fromEntries(headers),
    body: bytes,
    signal,
  };
  const result = await sendRedacted(
    request,
    rulesFor(principal, { allowHosts, ...HTTP_LIMITS }),
    Object.values(secrets),
  );
  // A message quotes the path, and some services take their key there.
  const outcome = await withoutSecrets(await httpOutcome(request, result), Object.values(secrets));
  const sentSecret = /\{\{\s*secrets\./.test(JSON.stringify([tool.url, tool.headers, tool.fields]));
  return sentSecret && refusesKey(request, result) ? keyRefused(outcome, { kind: "skill", name: skillId }) : outcome;
}

/** A field whose argument was left out is left out too. A constant such as `true` or `25` is not text. */
function filled(fields: Pair[], scope: Scope): Result<FormField[]> {
  function read({ name, value: template }: Pair): unknown {
    if (/^(?:true|false|0|-?[1-9]\d{0,14})$/.test(template)) return parseJsonText(template);
    return isSoleValue(template)
      ? renderValue(template, scope)
      : new RequestTemplate(template, fillingsIn(scope)).asValue(name);
  }
  try {
    return ok(
      fields.flatMap((field): FormField[] => {
        const value = read(field);
        return value === undefined ? [] : [[field.name, jsonValue.parse(value)]];
      }),
    );
  } catch (error) {
    if (error instanceof Unwritable) return refused({ path: "fields", message: error.message });
    throw error;
  }
}

async function bodyOf(fields: FormField[], type: string, key: string): Promise<Result<EncodedBody>> {
  const isForm = ["form", "multipart"].includes(bodyFormatOf(type));
  return isForm ? encodeForm(fields, type, key) : encodeBody(nested(fields), type, key);
}

/** A dot in a name nests: `customer.email`. */
function nested(fields: FormField[]): JsonObject {
  const groups = new Map<string, FormField[]>();
  for (const [name, value] of fields) {
    const [head = name, ...rest] = name.split(".");
    groups.set(head, [...(groups.get(head) ?? []), [rest.join("."), value]]);
  }
  const entries = [...groups].map(([head, inner]) => {
    const whole = inner.find(([rest]) => rest === "");
    return [head, whole ? whole[1] : nested(inner)];
  });
  return Object.fromEntries(entries);
}
