import { decodeHTML } from "entities";
import { isJsonNumber, isRecord, type Json } from "../../../shared/json.ts";

const MARK = "[redacted]";
/** A shorter text would match by chance. */
const SHORTEST = 6;
/** How many escapings, one over another, are undone. The bound keeps the time linear in the text. */
const DEEPEST = 8;

type Span = [start: number, end: number];

/** One pass over a text, which puts `read(match)` in place of each match. */
interface Decoding {
  pattern: RegExp;
  read(match: string): string;
}

/** Those of URLs, of HTML and XML, and of JSON, JavaScript and Markdown. */
const ESCAPES: Decoding = {
  pattern: new RegExp(
    [
      /%[\da-f]{2}/,
      // A reference may lack its semicolon. Before another escape, that may only be hidden for now.
      /&#(?:\d{1,32}(?!\d)|x[\da-f]{1,32}(?![\da-f]))(?:;|(?![%\\]))/,
      /&[a-z][a-z\d]{1,31};/,
      /\\(?:u[\da-f]{4}|x[\da-f]{2}|[nrt!-/:-@[-`{-~])/,
    ]
      .map(({ source }) => source)
      .join("|"),
    "gi",
  ),
  read: unescaped,
};

/** What can stand inside a word without a reader seeing it: tags, line breaks, and the zero bytes of UTF-16. */
const INVISIBLES: Decoding = {
  pattern: /<\/?[a-z][^<>]{0,200}>|[\0\r\n\u00ad\u200b\u2060]/gi,
  read: () => "",
};

const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/**
 * Takes `secrets` out of every string and key, however they are escaped there, and leaves the rest as it was written.
 * Redact before you shorten: half a secret is not found.
 */
export function redact(value: string, secrets: readonly string[]): string;
export function redact(value: Json, secrets: readonly string[]): Json;
export function redact(value: Json, secrets: readonly string[]): Json {
  const forms = [...new Set(secrets.flatMap(formsOf))].filter((form) => form.length >= SHORTEST);
  if (forms.length === 0) return value;
  const shortest = Math.min(...forms.map(({ length }) => length));
  const base64 = new RegExp(`[\\w+/-]{${Math.min(shortest, 32)}}[\\w+/-]*={0,2}`, "g");
  const blank = (text: string): string => withMarks(text, find(text, forms, 0));
  const clean = (text: string): string =>
    text.length < shortest ? text : blank(text.replace(base64, (run) => changeBase64(run, blank)));

  function walk(part: Json): Json {
    if (typeof part === "string") return clean(part);
    if (isJsonNumber(part)) return forms.includes(String(part)) ? MARK : part;
    if (Array.isArray(part)) return part.map(walk);
    if (!isRecord(part)) return part;
    return Object.fromEntries(Object.entries<Json>(part).map(([key, held]) => [clean(key), walk(held)]));
  }
  return walk(value);
}

/** What a secret can look like once the escapes of the text around it are undone, which undoes its own too. */
function formsOf(secret: string): string[] {
  if (secret.length < SHORTEST) return [];
  const inBase64 = [0, 1, 2].map((offset) => base64Within(secret, offset));
  const written = [
    secret,
    Buffer.from(secret).toString("latin1"),
    // A last backslash would be read together with whatever follows it.
    secret.endsWith("\\") ? secret.slice(0, -1) : secret,
  ].flatMap((form) => [form, form.replaceAll(" ", "+")]);
  return [
    ...written.flatMap((form) => {
      const layers = [form];
      for (let depth = 0; depth < DEEPEST; depth++) layers.push(decode(layers[depth] ?? "", ESCAPES));
      return [...layers, decode(layers[DEEPEST] ?? "", INVISIBLES)];
    }),
    ...inBase64,
    ...inBase64.map((text) => text.replaceAll("+", "-").replaceAll("/", "_")),
  ];
}

/** The characters that depend on the secret alone, when it starts `offset` bytes into a group of three. */
function base64Within(secret: string, offset: number): string {
  const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
  return bytes.toString("base64").slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
}

/** A file or a mail in base64 stays readable. Latin-1 gives every byte back unchanged. */
function changeBase64(run: string, change: (text: string) => string): string {
  const text = Buffer.from(run, "base64").toString("latin1");
  const changed = change(text);
  return changed === text ? run : Buffer.from(changed, "latin1").toString(/[-_]/.test(run) ? "base64url" : "base64");
}

/** Where `forms` stand in the text, or in what it decodes to. The spans are in order, and apart. */
function find(text: string, forms: string[], depth: number): Span[] {
  const plain = occurrences(text, forms);
  const decoded = depth < DEEPEST ? decode(text, ESCAPES) : text;
  if (decoded !== text) return merge([...plain, ...traceBack(find(decoded, forms, depth + 1), text, ESCAPES)]);
  // This comes last, since it also drops a secret that stands in a tag's attribute.
  const visible = decode(text, INVISIBLES);
  return visible === text ? plain : merge([...plain, ...traceBack(occurrences(visible, forms), text, INVISIBLES)]);
}

function occurrences(text: string, forms: string[]): Span[] {
  const spans: Span[] = [];
  for (const form of forms) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
      spans.push([at, at + form.length]);
    }
  }
  return merge(spans);
}

function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

function decode(text: string, { pattern, read }: Decoding): string {
  return text.replace(pattern, read);
}

/** Turns spans of the decoded text into the spans of `source` that they were read from. */
function traceBack(spans: Span[], source: string, { pattern, read }: Decoding): Span[] {
  if (spans.length === 0) return spans;
  const matches = source.matchAll(pattern);
  let match = matches.next().value;
  let shrunk = 0;

  function sourceOf(at: number): Span {
    while (match && match.index - shrunk <= at) {
      const { length } = read(match[0]);
      if (at < match.index - shrunk + length) return [match.index, match.index + match[0].length];
      shrunk += match[0].length - length;
      match = matches.next().value;
    }
    return [at + shrunk, at + shrunk + 1];
  }
  return spans.map(([start, end]) => [sourceOf(start)[0], sourceOf(end - 1)[1]]);
}

function unescaped(match: string): string {
  if (match.startsWith("%")) return String.fromCharCode(Number.parseInt(match.slice(1), 16));
  if (match.startsWith("&")) {
    const exact = decodeHTML(match);
    return exact === match ? decodeHTML(match.toLowerCase()) : exact;
  }
  if (match.length > 2) return String.fromCharCode(Number.parseInt(match.slice(2), 16));
  return CONTROLS[match.charAt(1)] ?? match.charAt(1);
}

function withMarks(text: string, spans: Span[]): string {
  let marked = "";
  let done = 0;
  for (const [start, end] of spans) {
    // In UTF-16, a mark of single bytes would garble all that follows it.
    marked += text.slice(done, start) + (text[start + 1] === "\0" ? [...MARK].join("\0") : MARK);
    done = end;
  }
  return marked + text.slice(done);
}
