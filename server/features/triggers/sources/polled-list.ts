import { isRecord, type Json, jsonIn, jsonValue } from "../../../../shared/json.ts";
import { soleReference } from "../../../../shared/language/template.ts";
import { isEmpty, valueInWords, valueWithin } from "../../../../shared/language/values.ts";
import { withoutErrorPage } from "../../../../shared/service-reply.ts";
import { invalidAt } from "../../../platform/rpc/index.ts";

/** What may stand beside a list that is left out for being empty. Anything else could be an error, or another shape. */
const ENVELOPE =
  /^(?:kind|etag|object|ok|success|meta|links)$|page|paging|pagination|limit|offset|token|cursor|^total|count$|^size/i;
const SEARCHED_DEPTH = 4;
const NAMES_SHOWN = 12;

/** `body.items`, with or without braces. */
export function pathOf(written: string): string[] {
  const bare = written.replace(/^\s*\{\{|\}\}\s*$/g, "").trim();
  return bare ? (soleReference(`{{${bare}}}`) ?? bare.split(".")) : [];
}

/** Many MCP servers, and some web services, send their JSON as plain text. */
export function withParsedBody(result: Json): Json {
  if (!isRecord(result) || typeof result.body !== "string" || !/^\s*[[{]/.test(result.body)) return result;
  return { ...result, body: jsonIn(result.body) ?? result.body };
}

/** The list at `items`, or else the result's only one. A result with no list is refused, so that it never passes for no news. */
export function listIn(result: Json, items: string | undefined): Json[] {
  const path = items?.trim() ? pathOf(items) : undefined;
  const found = valueWithin(result, path ?? (Array.isArray(result) ? [] : ["body"]));
  if (Array.isArray(found)) return found;
  if (valueWithin(result, ["status"]) === 204) return [];
  const lists = listsIn(result, []);
  const names = lists.slice(0, NAMES_SHOWN).map((each) => each.join("."));
  const [only] = lists;
  if (!path && only && lists.length === 1 && !/^errors?$/i.test(only.at(-1) ?? ""))
    return jsonValue.array().parse(valueWithin(result, only));

  const holderPath = path?.slice(0, -1) ?? (found === undefined ? [] : ["body"]);
  const holder = valueWithin(result, holderPath);
  const hasItems = lists.some((each) => !isEmpty(valueWithin(result, each)));
  const isLeftOut = (!path || found === undefined) && lists.length === 0 && isEnvelope(holder);
  if ((path && found === null && !hasItems) || isLeftOut) return [];

  const lead = path ? `The result has no list at ${path.join(".")}.` : "Say which list of the result holds the items.";
  if (names.length > 0)
    throw invalidAt("config.items", `${lead} It has ${names.length > 1 ? "lists" : "one"} at ${names.join(", ")}.`);
  const body = valueWithin(result, ["body"]);
  const there = body === undefined ? `It ${contents(result)}` : `Its body ${contents(body)}`;
  throw invalidAt("config.items", `${path ? lead : "The result has no list."} ${there}.`);
}

export function listsIn(value: unknown, path: string[]): string[][] {
  if (Array.isArray(value)) return [path];
  if (!isRecord(value) || path.length >= SEARCHED_DEPTH) return [];
  return Object.entries(value).flatMap(([name, inner]) => listsIn(inner, [...path, name]));
}

/** As `{}`, or Gmail's `{ "resultSizeEstimate": 0 }`. */
function isEnvelope(holder: unknown): boolean {
  if (!isRecord(holder) || holder.ok === false || holder.success === false) return false;
  return Object.entries(holder).every(([name, value]) => !value || isEmpty(value) || ENVELOPE.test(name));
}

export function contents(value: unknown): string {
  if (isRecord(value) && !isEmpty(value)) return `has ${Object.keys(value).slice(0, NAMES_SHOWN).join(", ")}`;
  const page = typeof value === "string" ? withoutErrorPage(value.trim()) : "";
  return page.startsWith("a web page") ? `is ${page}` : valueInWords(value);
}
