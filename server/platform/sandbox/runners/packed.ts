import type { Json } from "../../../../shared/json.ts";
import type { ScriptValue } from "../protocol.ts";

type Path = (string | number)[];

/** A value on the wire. Bytes travel beside the JSON, so that no user data can be mistaken for a marker. */
export interface Packed {
  json: Json;
  bytes: { path: Path; base64: string }[];
}

export interface Base64 {
  encode(bytes: Uint8Array): string;
  decode(text: string): Uint8Array;
}

export const MAX_DEPTH = 200;

function isScalar(value: unknown): boolean {
  return typeof value === "string" || typeof value === "boolean" || value === null || Number.isFinite(value);
}

/** Most rows are, and need no copy. */
function isFlatRecord(value: object): value is Record<string, Json> {
  return Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isScalar);
}

/**
 * Throws, naming the place under `root`, where `JSON.stringify` would silently lose or change something. `known` gives
 * what is written for a value that only its caller knows, such as a long number, and nothing for any other.
 */
export function pack(
  root: string,
  whole: unknown,
  base64: Base64,
  known: (value: unknown) => Json | undefined,
): Packed {
  const bytes: Packed["bytes"] = [];
  const path: Path = [];
  const ancestors: object[] = [];

  function refuse(what: string): never {
    const place = path.slice(0, 12).map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`));
    throw new TypeError(`${root}${place.join("")} is ${what}, which cannot be stored as JSON.`);
  }

  function packChild(key: string | number, value: unknown): Json {
    path.push(key);
    const json = packValue(value);
    path.pop();
    return json;
  }

  function packObject(value: object): Json {
    if (Array.isArray(value)) return Array.from(value, (element, index) => packChild(index, element));
    if (value instanceof Uint8Array || value instanceof ArrayBuffer) {
      bytes.push({
        path: [...path],
        base64: base64.encode(value instanceof Uint8Array ? value : new Uint8Array(value)),
      });
      return null;
    }
    if (value instanceof Date && Number.isNaN(value.getTime())) return refuse("an invalid date");
    if ("toJSON" in value && typeof value.toJSON === "function") return packValue(value.toJSON());
    const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (tag !== "Object") return refuse(tag === "Promise" ? "a promise that was not awaited" : `of type ${tag}`);
    const entries = Object.entries(value).filter(([, child]) => child !== undefined);
    return Object.fromEntries(entries.map(([key, child]) => [key, packChild(key, child)]));
  }

  function packValue(value: unknown): Json {
    if (value === null || value === undefined) return null;
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : refuse(String(value));
    const given = known(value);
    if (given !== undefined) return given;
    if (typeof value !== "object") return refuse(`a ${typeof value}`);
    if (isFlatRecord(value)) return value;
    if (ancestors.includes(value)) return refuse("a circular reference");
    if (ancestors.length >= MAX_DEPTH) return refuse(`nested more than ${MAX_DEPTH} levels deep`);
    ancestors.push(value);
    const json = packObject(value);
    ancestors.pop();
    return json;
  }

  return { json: packValue(whole), bytes };
}

/** Puts the bytes back, in place. A path may come from a script, so it can only lead through own properties. */
export function unpack({ json, bytes }: Packed, base64: Base64): ScriptValue {
  const holder: { value: ScriptValue } = { value: json };
  // The list is emptied so that its text can be freed while the script runs.
  for (const entry of bytes.splice(0)) {
    let parent: object = holder;
    let key: string | number = "value";
    for (const next of entry.path) {
      const child: unknown = Reflect.get(parent, key);
      if (typeof child !== "object" || child === null || !Object.hasOwn(child, next)) {
        throw new TypeError("Bytes were sent for a place that the value does not have.");
      }
      parent = child;
      key = next;
    }
    Reflect.set(parent, key, base64.decode(entry.base64));
  }
  return holder.value;
}
