import { setTimeout as sleep } from "node:timers/promises";
import { propertiesOf, typesOf } from "../../../../shared/app/fit.ts";
import { isRecord, type Json, type JsonObject, sameJson, stringifyJson } from "../../../../shared/json.ts";
import { isEmpty, valueAsText, valueWithin } from "../../../../shared/language/values.ts";
import { HTTP_REQUEST } from "../../../../shared/skills/body-format.ts";
import { EVENT } from "../../../../shared/triggers/event-key.ts";
import type { PollConfig } from "../../../../shared/triggers/poll.ts";
import type { Tool, ToolOutcome } from "../../../kernel/index.ts";
import { invalidAt, type Refusal } from "../../../platform/rpc/index.ts";
import { lookFailure } from "./look-failure.ts";
import { listIn, pathOf, withParsedBody } from "./polled-list.ts";
import { callPolledTool } from "./polled-tool.ts";
import type { Look } from "./source.ts";

export interface Page {
  /** The arguments that fetch it, where they differ from the first page's. */
  at: JsonObject;
  items: Json[];
  isLast: boolean;
}

/** Where services put the next page's address or token, and the arguments that they take such a token in. */
const USUAL_NEXT = new Map<string, string[]>([
  ...["next", "next_url", "next_page_url", "nextLink", "@odata.nextLink"].map((name): [string, string[]] => [name, []]),
  ["next_page", ["page"]],
  ["nextPage", ["page"]],
  ["next_cursor", ["cursor", "start_cursor"]],
  ["nextCursor", ["cursor"]],
  ["next_page_token", ["page_token"]],
  ["nextPageToken", ["pageToken"]],
  ["next_token", ["next_token"]],
  ["nextToken", ["nextToken"]],
]);
const HOLDERS = ["links", "_links", "paging", "pagination", "meta", "info", "response_metadata"];
const MORE_FLAGS = ["has_more", "hasMore", "has_next", "hasNextPage", "more"];

/** A filter can empty a page that is not the last. But some services name a next page for ever. */
const EMPTY_PAGES = 10;
/** Giving up at a later page would throw away the earlier ones. */
const SHORT_WAIT_MS = 10_000;

/** The pages of a poll's list, from `start`. One that has more, but no way to it, is refused. */
export async function* pagesOf(look: Look<PollConfig>, tool: Tool, start: JsonObject = {}): AsyncGenerator<Page> {
  const { config } = look;
  const isCounted = Boolean(config.page_argument && !config.next);
  const asked = new Set<string>();
  let [at, before, empty]: [JsonObject, Json[] | undefined, number] = [start, undefined, 0];
  for (;;) {
    asked.add(stringifyJson(at));
    const outcome = await callPatiently(look, tool, at, before !== undefined);
    const isPastEnd = before && isCounted && valueWithin(outcome.value, ["status"]) === 404;
    if (isPastEnd) return;
    if (outcome.status !== "ok") throw lookFailure(outcome);
    const result = withParsedBody(outcome.value);
    const items = listIn(result, config.items);
    const isSame = items.length > 0 && sameJson(items, before);
    const next = nextPage({ tool, config, args: { ...config.arguments, ...at }, result, items });
    const isRepeat = next !== undefined && asked.has(stringifyJson(next));
    if (isSame && isRepeat) throw cannotPage("The service gave the same page again.");
    empty = items.length === 0 && "body" in Object(result) ? empty + 1 : 0;
    const isLast = !next || isRepeat || empty >= EMPTY_PAGES || (isSame && isCounted);
    yield { at, items, isLast };
    if (isLast) return;
    [at, before] = [next, items];
  }
}

async function callPatiently(
  look: Look<PollConfig>,
  tool: Tool,
  at: JsonObject,
  isLater: boolean,
): Promise<ToolOutcome> {
  const outcome = await callPolledTool(look, tool, at);
  const waitMs = outcome.status === "failed" ? outcome.rateLimit?.waitMs : undefined;
  if (!isLater || waitMs === undefined || waitMs > SHORT_WAIT_MS) return outcome;
  await sleep(waitMs, undefined, { signal: look.signal });
  return callPolledTool(look, tool, at);
}

interface Reply {
  tool: Tool;
  config: PollConfig;
  args: JsonObject;
  result: Json;
  items: Json[];
}

function nextPage(reply: Reply): JsonObject | undefined {
  const { config, result, items } = reply;
  if (config.next === "none") return undefined;
  const body = valueWithin(result, ["body"]) ?? result;
  const holders = [body, ...HOLDERS.map((name) => valueWithin(body, [name]))].filter(isRecord);
  const more = holders.flatMap((holder) => MORE_FLAGS.map((name) => holder[name])).find((flag) => flag === !!flag);
  if (more === false) return undefined;

  const { value, names } = pointerIn(reply, holders);
  const pointer = value && !isEmpty(value) ? valueAsText(value) : undefined;
  const isAddress = pointer !== undefined && /^(?:https?:\/\/|[/?])/i.test(pointer);
  if (pointer && (names === "address" || (isAddress && !config.page_argument))) return atAddress(reply, pointer);
  const argument = config.page_argument || (names === "address" ? [] : names).find((name) => takes(reply.tool, name));
  if (pointer && argument && !isAddress && value !== true) return withArgument(reply, argument, pointer);
  if (pointer && isAddress) return atAddress(reply, pointer);
  if (config.page_argument && !config.next)
    return items.length > 0 && (value === undefined || value === true)
      ? counted(reply, config.page_argument)
      : undefined;
  if (pointer || (more && items.length > 0))
    throw cannotPage("The result has more pages, but not how to ask for them.");
  return undefined;
}

/** What the result says of its next page, and the arguments that may take it. */
function pointerIn(
  { config, result, items }: Reply,
  holders: Record<string, unknown>[],
): { value: unknown; names: string[] | "address" } {
  const path = config.next && config.next !== "link" ? pathOf(config.next) : undefined;
  const named = path && (path[0] === EVENT ? valueWithin(items.at(-1), path.slice(1)) : valueWithin(result, path));
  if (named !== undefined) return { value: addressWithin(named), names: USUAL_NEXT.get(path?.at(-1) ?? "") ?? [] };
  const link = nextLink(valueAsText(valueWithin(result, ["headers", "link"])));
  if (link) return { value: link, names: "address" };
  const found = holders.flatMap((holder) =>
    [...USUAL_NEXT].flatMap(([name, names]) => (name in holder ? { value: addressWithin(holder[name]), names } : [])),
  );
  return found.find(({ value }) => value) ?? found[0] ?? { value: undefined, names: [] };
}

function addressWithin(value: unknown): unknown {
  return isRecord(value) ? (value.href ?? value.url ?? value.link ?? (isEmpty(value) ? null : true)) : value;
}

/** RFC 8288. A `rel` may be bare, and may hold several words. */
function nextLink(header: string): string | undefined {
  for (const [, address, parameters = ""] of header.matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]*))/i.exec(parameters) ?? [];
    if ((quoted ?? bare)?.toLowerCase().split(" ").includes("next")) return address;
  }
  return undefined;
}

function atAddress(reply: Reply, address: string): JsonObject {
  const { tool, args } = reply;
  if (tool.name === HTTP_REQUEST) {
    const from = new URL(String(args.url));
    const url = URL.parse(address, from.href);
    if (!url || !/^https?:$/.test(url.protocol)) throw cannotPage("The next page's address is not a web address.");
    // A service behind a proxy often does not know that it is reached over https.
    if (url.host === from.host && from.protocol === "https:") url.protocol = from.protocol;
    return { url: Object.assign(url, { username: "", password: "" }).href };
  }
  // A skill's request goes only where its author said, so just the arguments are taken from the address.
  const changed = [...new URLSearchParams(address.replace(/^[^?]*|#.*/gs, ""))].filter(
    ([name, value]) => takes(tool, name) && valueAsText(args[name]) !== value,
  );
  if (changed.length === 0) throw cannotPage(`The result has more pages, and ${tool.name} has no argument for them.`);
  const earlier = Object.entries(args).filter(([name, value]) => !sameJson(value, reply.config.arguments[name]));
  return Object.assign(Object.fromEntries(earlier), ...changed.map((pair) => withArgument(reply, ...pair)));
}

function takes(tool: Tool, argument: string): boolean {
  return tool.name === HTTP_REQUEST || propertiesOf(tool.parameters).has(argument);
}

function withArgument({ tool, args }: Reply, name: string, value: string): JsonObject {
  if (tool.name === HTTP_REQUEST) {
    const url = Object.assign(new URL(String(args.url)), { username: "", password: "" });
    url.searchParams.set(name, value);
    return { url: url.href };
  }
  const schema = propertiesOf(tool.parameters).get(name);
  const isNumber = isRecord(schema) && typesOf(schema).some((type) => type === "integer" || type === "number");
  return { [name]: isNumber && /^\d+$/.test(value) ? Number(value) : value };
}

/** For a service that says nothing of its pages: the next number, or the next offset. */
function counted(reply: Reply, name: string): JsonObject {
  const { tool, args, items } = reply;
  const given = tool.name === HTTP_REQUEST ? new URL(String(args.url)).searchParams.get(name) : args[name];
  const next = /offset|skip|start/i.test(name) ? Number(given ?? 0) + items.length : Number(given ?? 1) + 1;
  return withArgument(reply, name, String(next));
}

function cannotPage(cause: string): Refusal {
  const remedy = "Set `next` and `page_argument`, or set `next` to none to read only the first page.";
  return invalidAt("config.next", `${cause} ${remedy}`);
}
