import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { isRecord, stringifyJson } from "../../../shared/json.ts";

/** In characters, with each value counted as a few. */
const PART = 512 * 1024;
const VALUE = 16;

/** About how long its text is, but counted no further than `size`. */
function weigh(whole: unknown, size: number): number {
  let weight = 0;
  for (const pending = [whole]; pending.length > 0 && weight <= size; ) {
    const value = pending.pop();
    if (typeof value === "string") weight += value.length;
    const members = Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : [];
    weight += members.length * VALUE;
    if (weight <= size) for (const member of members) pending.push(member);
  }
  return weight + VALUE;
}

/** The text of `stringifyJson` for plain data, in parts that each take a few milliseconds to write. */
export function* jsonParts(value: unknown, indent = 0, size = PART, margin = ""): Generator<string> {
  const write = (part: unknown): string => {
    const text = stringifyJson(part, null, indent);
    return margin ? text.replaceAll("\n", `\n${margin}`) : text;
  };
  if (weigh(value, size) <= size) return yield write(value);
  if (typeof value === "string") return yield* stringParts(value, size);

  const isList = Array.isArray(value);
  const inner = margin + " ".repeat(indent);
  const ending = indent ? `\n${margin}` : "";
  let separator = isList ? "[" : "{";
  let batch: [string | number, unknown][] = [];
  let weight = 0;
  function* flush(): Generator<string> {
    if (batch.length === 0) return;
    const text = write(isList ? batch.map(([, member]) => member) : Object.fromEntries(batch));
    yield separator + text.slice(1, -1 - ending.length);
    [separator, batch, weight] = [",", [], 0];
  }
  for (const key of isList ? value.keys() : Object.keys(Object(value))) {
    const member: unknown = Reflect.get(Object(value), key);
    if (member === undefined && !isList) continue;
    const own = weigh(member, size);
    if (weight + own > size) yield* flush();
    if (own <= size) {
      batch.push([key, member]);
      weight += own;
      continue;
    }
    const name = isList ? "" : `${JSON.stringify(key)}:${indent ? " " : ""}`;
    yield `${separator}${indent ? `\n${inner}` : ""}${name}`;
    separator = ",";
    yield* jsonParts(member, indent, size, inner);
  }
  yield* flush();
  yield ending + (isList ? "]" : "}");
}

function* stringParts(text: string, size: number): Generator<string> {
  yield '"';
  for (let at = 0; at < text.length; ) {
    const splitsPair = (text.codePointAt(at + size - 1) ?? 0) > 0xffff;
    const end = at + size + (splitsPair ? 1 : 0);
    yield JSON.stringify(text.slice(at, end)).slice(1, -1);
    at = end;
  }
  yield '"';
}

/** The parts in UTF-8, with a turn of the event loop between any two. */
export async function jsonChunks(value: unknown, indent = 0): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  for (const part of jsonParts(value, indent)) {
    if (chunks.push(Buffer.from(part)) > 1) await setImmediate();
  }
  return chunks;
}

/** `stringifyJson` for plain data, which lets the event loop turn between parts. */
export async function stringifyInTurns(value: unknown): Promise<string> {
  const parts: string[] = [];
  for (const part of jsonParts(value)) {
    if (parts.push(part) > 1) await setImmediate();
  }
  return parts.join("");
}

/** The same for equal values, in whatever order their keys were written. */
export function fingerprint(value: unknown): string {
  const text = stringifyJson(value, (_key, member: unknown) =>
    isRecord(member) ? Object.fromEntries(Object.entries(member).toSorted(([a], [b]) => (a < b ? -1 : 1))) : member,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 40);
}
