import { error, type Finding, warning } from "../../app/checks/finding.ts";
import { isRecord, type JsonObject } from "../../json.ts";
import { templateReferences } from "../../language/template.ts";
import { parseJson } from "../../parse-json.ts";
import { bodyFormatOf, contentTypeIn, opensAsJson, shapeFault } from "../../skills/body-format.ts";
import { headerNameSchema } from "../../skills/own-skill.ts";
import { type Fillings, RequestTemplate } from "../../skills/request-template.ts";

/** A body is at fault only if it is so with each of these in its blanks. */
const SAMPLES: Fillings[] = [true, false].flatMap((holds) =>
  ["text", 1].map((sample) => ({
    at: () => ({ name: "", value: () => sample, text: () => String(sample) }),
    holds: () => holds,
  })),
);

/** What is wrong with the arguments of `http_request`, whatever fills them. */
export function* requestFindings(name: string, { method = "GET", headers, body }: JsonObject): Iterable<Finding> {
  for (const header of Object.keys(isRecord(headers) ? headers : {})) {
    const fault = headerNameSchema.safeParse(header).error?.issues[0]?.message;
    if (fault) yield error("bad_argument", ["arguments", "headers"], `${name} cannot send “${header}”. ${fault}`);
  }
  if (body === undefined || body === null || body === "") return;
  if (isRecord(body) && Object.keys(body).length === 0) return;
  const at = ["arguments", "body"];
  const isTemplate = typeof body === "string";
  if (isTemplate && !templateReferences(body).ok) return;
  const templates = isTemplate ? SAMPLES.map((sample) => new RequestTemplate(body, sample)) : [];
  if (templates.some(({ sole }) => sole)) return;
  if ((method === "GET" || method === "HEAD") && !(isTemplate && body.includes("{{"))) {
    return yield error("bad_argument", at, `${name} has a body, which a ${method} request cannot carry. Choose POST.`);
  }

  const type = contentTypeIn(headers);
  if (typeof headers === "string" || type?.includes("{{") || (isRecord(body) && "base64" in body)) return;
  if (isTemplate && !type && opensAsJson(body)) {
    const message = `The body of ${name} looks like JSON, but is sent as plain text. Choose to send it as JSON.`;
    return yield warning("untyped_body", at, message);
  }
  const faults = isTemplate ? templates.map((template) => textFault(template, type)) : [shapeFault(body, type)];
  if (faults.every(Boolean)) yield error("bad_argument", at, `The body of ${name} cannot be sent. ${faults[0]}`);
}

function textFault(template: RequestTemplate, type: string | undefined): string | undefined {
  const format = bodyFormatOf(type);
  if (format !== "json" && format !== "form" && format !== "multipart") return undefined;
  const text = template.asBody(type);
  if (!text.trim()) return undefined;
  const json = format === "json" || opensAsJson(text) ? parseJson(text) : undefined;
  return json?.ok === false ? `It is not valid JSON. ${json.issues[0]?.message}` : shapeFault(text, type);
}
