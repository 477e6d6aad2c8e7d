import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { isRecord, type Json, type JsonObject, parseJsonText } from "../../../shared/json.ts";

/** In characters. The worst of shapes, empty lists or distinct keys, takes some 20 ms a slice. */
const SLICE = 256 * 1024;
/** The key under which a slice holds the rest of a member that an earlier slice began. */
const CARRIED = randomUUID();

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const SPACE = 0x20;
const LETTER_U = 0x75;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const PLAIN = { writable: true, enumerable: true, configurable: true };

export const WIDE = 100;

export interface JsonLimits {
  depth: number;
  /** Of all lists and objects together. */
  members: number;
  /** Of all the objects that have over `WIDE` keys, each of which costs several times as much to go through. */
  wideKeys: number;
  /** In characters: a key, a number or a run of spaces, none of which can be read in slices. */
  token: number;
}

export class JsonLimitError extends Error {
  readonly limit: keyof JsonLimits;

  constructor(limit: keyof JsonLimits) {
    super(`The JSON is past its limit of ${limit}.`);
    this.limit = limit;
  }
}

/** Nothing can be written that is this deep, and each open level takes memory. */
const LOOSE: JsonLimits = { depth: 100_000, members: Infinity, wideKeys: Infinity, token: Infinity };

/** A list or an object that the text has opened and not yet closed. */
interface Open {
  isList: boolean;
  /** Whether a key comes next, or is being read. */
  wantsKey: boolean;
  /** Where the key of its last member is in the pending text, until that is parsed into `key`. */
  keyAt?: [number, number];
  key: string;
  keys: number;
  /** Once a slice has made it. */
  value?: Json[] | JsonObject;
}

/**
 * Parses JSON as its text arrives, so that no step is long whatever the size or the shape. The text is cut at a comma
 * or inside a string, each slice is given the brackets that make it JSON by itself, and the engine's parser reads it.
 * Throws a SyntaxError or a JsonLimitError as soon as it knows of one.
 */
export class JsonReader {
  readonly #limits: JsonLimits;
  readonly #slice: number;
  readonly #whole: Json[] = [];
  readonly #open: Open[] = [{ isList: true, wantsKey: false, key: "", keys: 0, value: this.#whole }];
  /** What was open at the last cut, and whether that cut was inside a string. */
  #carried: Open[] = [];
  #carriesString = false;
  #pending = "";
  #members = 0;
  #wideKeys = 0;
  /** Where the open string began in the pending text, or -1 outside of one. */
  #stringAt = -1;
  /** The characters left of an escape, or -1 right after its backslash. */
  #escape = 0;
  #hasJustOpened = true;

  constructor(limits: JsonLimits = LOOSE, slice: number = SLICE) {
    this.#slice = slice;
    this.#limits = limits;
  }

  add(text: string): void {
    for (let rest = text; rest !== ""; ) {
      const end = this.#scan(rest);
      this.#pending += rest.slice(0, end);
      if (this.#pending.length > this.#slice + this.#limits.token) throw new JsonLimitError("token");
      if (end < rest.length) this.#cut();
      rest = rest.slice(end);
    }
  }

  end(): Json {
    if (this.#carried.length === 0) return parseJsonText(this.#pending);
    this.#merge("]");
    return this.#whole[0] ?? null;
  }

  /** Gives the first place that is due for a cut, or else the text's length. */
  #scan(text: string): number {
    const offset = this.#pending.length;
    const due = this.#slice - offset;
    let top = this.#top();
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (this.#stringAt >= 0) {
        if (this.#escape !== 0) this.#escape = this.#escape > 0 ? this.#escape - 1 : code === LETTER_U ? 4 : 0;
        else if (at >= due && !top.wantsKey) return at;
        else if (code === BACKSLASH) this.#escape = -1;
        else if (code === QUOTE) {
          if (top.wantsKey) top.keyAt = [this.#stringAt, offset + at + 1];
          this.#stringAt = -1;
        }
        continue;
      }
      if (code <= SPACE) continue;
      if (code === COMMA) {
        if (this.#hasJustOpened || this.#open.length === 1) throw new SyntaxError("There is a comma too many.");
        if (at >= due) return at;
        top.wantsKey = !top.isList;
      } else if (code === QUOTE) this.#stringAt = offset + at;
      else if (code === COLON) {
        top.wantsKey = false;
        if (++top.keys > WIDE) this.#wideKeys += top.keys === WIDE + 1 ? top.keys : 1;
        if (this.#wideKeys > this.#limits.wideKeys) throw new JsonLimitError("wideKeys");
      } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
        if (this.#open.length === 1) throw new SyntaxError("There is a closing bracket too many.");
        this.#open.pop();
        top = this.#top();
      }
      this.#hasJustOpened = code === OPEN_LIST || code === OPEN_OBJECT;
      if (this.#hasJustOpened) {
        top = { isList: code === OPEN_LIST, wantsKey: code === OPEN_OBJECT, key: "", keys: 0 };
        if (this.#open.push(top) > this.#limits.depth + 1) throw new JsonLimitError("depth");
      }
      if ((this.#hasJustOpened || code === COMMA) && ++this.#members > this.#limits.members)
        throw new JsonLimitError("members");
    }
    return text.length;
  }

  #top(): Open {
    const top = this.#open.at(-1);
    if (!top) throw new RangeError("The outermost list is never closed.");
    return top;
  }

  #cut(): void {
    const isInString = this.#stringAt >= 0;
    const brackets = this.#open.map(({ isList }) => (isList ? "]" : "}")).reverse();
    this.#merge((isInString ? '"' : "") + brackets.join(""));
    let member: Json | undefined;
    for (const open of this.#open) {
      if (Array.isArray(member) || isRecord(member)) open.value = member;
      if (open.keyAt) open.key = JSON.parse(this.#pending.slice(...open.keyAt));
      open.keyAt = undefined;
      member = Array.isArray(open.value) ? open.value.at(-1) : open.value?.[open.key];
    }
    this.#carried = [...this.#open];
    this.#carriesString = isInString;
    this.#pending = "";
    if (isInString) this.#stringAt = 0;
  }

  /** Parses the pending text, and adds to each list and object what it holds for it. */
  #merge(closing: string): void {
    const opening = this.#carried.map(({ isList }) => (isList ? "[" : `{"${CARRIED}":`)).join("");
    const start = opening ? opening + (this.#carriesString ? '"' : "0") : "[[],";
    let part: Json | undefined = parseJsonText(start + this.#pending + closing);
    for (const { value, key } of opening ? this.#carried : this.#open.slice(0, 1)) {
      if (Array.isArray(value) && Array.isArray(part)) {
        const rest: Json | undefined = part.shift();
        if (typeof rest === "string") value.push(value.pop() + rest);
        for (const member of part) value.push(member);
        part = rest;
      } else if (isRecord(value) && isRecord(part)) {
        const rest: Json | undefined = part[CARRIED];
        if (typeof rest === "string") value[key] += rest;
        // Assigning to `__proto__` would set the prototype.
        for (const name of Object.keys(part)) {
          if (name !== CARRIED) Object.defineProperty(value, name, { ...PLAIN, value: part[name] });
        }
        part = rest;
      }
    }
  }
}

/** For UTF-8 that arrives in chunks of up to about a MB. */
export async function readJsonChunks(chunks: AsyncIterable<Uint8Array>): Promise<Json> {
  const reader = new JsonReader();
  const decoder = new TextDecoder();
  for await (const chunk of chunks) reader.add(decoder.decode(chunk, { stream: true }));
  return reader.end();
}

/** `parseJsonText`, which lets the event loop turn between slices. */
export async function parseInTurns(text: string): Promise<Json> {
  if (text.length <= SLICE) return parseJsonText(text);
  const reader = new JsonReader();
  for (let at = 0; at < text.length; at += SLICE) {
    reader.add(text.slice(at, at + SLICE));
    await setImmediate();
  }
  return reader.end();
}
