import { isExactNumber, isRecord, type Json, type JsonObject } from "../json.ts";

/** OpenAPI's word for a number that a double may not hold, such as an id. Its column is text. */
export const LONG_NUMBER_FORMAT = "int64";

const DEEPEST = 16;
/** An object with more keys than this is keyed by its data. */
const MOST_KEYS = 300;
/** The schema is stored in the App, and drawn in its panel. */
const MOST_PROPERTIES = 3000;
/** Numbers, dates, addresses and ids: keys that the next reply will not have. */
const DATA_KEY = /^\d|.@.|^[\da-f-]{16,}$/i;
const LONGEST_EXAMPLE = 60;

/**
 * A JSON Schema that the samples fit, and so will others of their kind. Samples cannot show what is always there or
 * always whole, so nothing is required, all may be null, and every number may have decimals.
 */
export function learnSchema(samples: readonly unknown[], { withExamples = false } = {}): JsonObject {
  let room = MOST_PROPERTIES;

  function learn(values: readonly unknown[], depth: number): JsonObject {
    const present = values.filter((value) => value !== null);
    const [kind, rival] = new Set(present.map(kindOf));
    const example = present.find((value) => value !== "");
    const shown = withExamples && example !== undefined && !isRecord(example) && { examples: [sketch(example)] };
    // An empty text is also how XML, and some services, write a group that has nothing in it.
    if (!kind || rival || example === undefined || depth > DEEPEST) return { ...shown };
    const typed = { type: depth === 0 ? kind : [kind, "null"], ...shown };
    if (kind === "array") return { ...typed, items: learn(present.flat(), depth + 1) };
    if (kind === "object") return { ...typed, ...inside(present.filter(isRecord), depth) };
    return present.some(isLong) ? { ...typed, format: LONG_NUMBER_FORMAT } : typed;
  }

  function inside(records: Record<string, unknown>[], depth: number): JsonObject {
    const byKey = new Map<string, unknown[]>();
    for (const [key, value] of records.flatMap(Object.entries)) {
      const held = byKey.get(key);
      if (held) held.push(value);
      else byKey.set(key, [value]);
    }
    if (byKey.size > Math.min(MOST_KEYS, room) || [...byKey.keys()].every((key) => DATA_KEY.test(key))) return {};
    room -= byKey.size;
    return { properties: Object.fromEntries([...byKey].map(([key, values]) => [key, learn(values, depth + 1)])) };
  }

  return learn(samples, 0);
}

/** The same for results of `http_request`, whose headers differ from one reply to the next. */
export function learnReplySchema(replies: readonly Json[]): JsonObject {
  const text = { type: "string" };
  const { properties } = learnSchema(replies.map((reply) => ({ body: isRecord(reply) ? reply.body : null })));
  return {
    type: "object",
    properties: {
      status: { type: "integer" },
      headers: { type: "object", additionalProperties: text },
      ...(isRecord(properties) && properties),
      ...(replies.some((reply) => isRecord(reply) && reply.encoding) && { encoding: text }),
    },
    required: ["status", "headers", "body"],
  };
}

export function isReply(value: unknown): value is JsonObject {
  return isRecord(value) && typeof value.status === "number" && isRecord(value.headers) && "body" in value;
}

/** What a dry run keeps in the place of the answer to a call that it did not make. */
export function isHeldBack(value: unknown): value is JsonObject {
  return isRecord(value) && value.dry_run === true && Object.keys(value).sort().join() === "dry_run,request";
}

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "array";
  return isExactNumber(value) ? "number" : typeof value;
}

/** With 15 digits, the next id may have 16. */
function isLong(value: unknown): boolean {
  return isExactNumber(value) || (typeof value === "number" && /^\d{15,}$/.test(String(value)));
}

function sketch(value: unknown): string {
  return Array.isArray(value)
    ? `${value.length.toLocaleString("en")} in the list`
    : String(value).slice(0, LONGEST_EXAMPLE);
}
