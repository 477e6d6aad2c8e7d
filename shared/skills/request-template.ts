import type { Format } from "../app/data-type.ts";
import { isExactNumber, isRecord, jsonIn, stringifyJson } from "../json.ts";
import { parseTemplate, type TemplatePart } from "../language/parse-template.ts";
import { parsed } from "../language/syntax.ts";
import { type Insertion, percentEncode, unfoldTemplate } from "../language/template.ts";
import type { Scope } from "../language/values.ts";
import { type BodyFormat, bodyFormatOf, opensAsJson } from "./body-format.ts";

interface Filling extends Insertion {
  /** Of a whole port, which may be written in the body's own syntax. */
  format?: Format;
}

/** Gives a template's own text and its values, in turn. */
export type Fillings = (source: string) => (string | Filling)[];

export function fillingsIn(scope: Scope, formatAt?: (path: string[]) => Format | undefined): Fillings {
  return (source) =>
    unfoldTemplate(source, scope).map((piece) =>
      typeof piece === "string" ? piece : Object.assign(piece, { format: piece.path && formatAt?.(piece.path) }),
    );
}

/** For a look at a template before a run: `sample` is every value, and a block is entered once if it `holds`. */
export function sampleFillings(sample: string | number, holds: boolean): Fillings {
  const filling = { name: "", value: () => sample, text: () => String(sample) };
  const unfold = (part: TemplatePart): (string | Filling)[] => {
    if (part.kind === "text") return [part.text];
    return part.kind === "value" ? [filling] : (holds ? part.body : part.otherwise).flatMap(unfold);
  };
  return (source) => parsed(parseTemplate(source)).flatMap(unfold);
}

/** A value that cannot be written where it stands. */
export class Unwritable extends Error {}

// Each blank stands in the author's text as its number between two noncharacters. So the syntax is read from that
// text alone, and no value has a say in where the next one stands.
const BLANK = "\uFDD0\\d+\uFDD1";
const BLANKS = new RegExp(BLANK, "g");
const SOLE_BLANK = new RegExp(`^\\s*(${BLANK})\\s*$`);

const STRING = String.raw`"(?:[^"\\]|\\.)*"?`;
const JSON_TOKENS = new RegExp(String.raw`("query"\s*:\s*)?(${STRING})|\[\s*${BLANK}\s*\]|${BLANK}`, "gs");
const GRAPHQL_TOKENS = new RegExp(
  String.raw`[()]|#[^\n]*|"""[^]*?(?:(?<!\\)"""|$)|${STRING}|([:=[]\s*)?${BLANK}`,
  "gs",
);
const XML_TOKENS = new RegExp(String.raw`<!\[CDATA\[.*?(?:\]\]>|$)|<\w(?:"[^"]*"|'[^']*'|[^<>"'])*|${BLANK}`, "gs");
const ATTRIBUTE_TOKENS = new RegExp(String.raw`"[^"]*"|'[^']*'|=[^\s"']+|${BLANK}`, "g");

const JSON_SCALAR = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const GRAPHQL_START = /^\s*(?:(?:query|mutation|subscription|fragment)\b[^{]*)?\{/;
const GRAPHQL_NAME = /^[A-Za-z_]\w*$/;
const XML_ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
/** XML 1.0 cannot carry these, even as references. */
const NOT_XML = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;
const DOT_SEGMENT = /^(?:\.|%2e){1,2}$/i;

/** One template of a request. Each value is escaped for the place where it stands. Its methods throw `Unwritable`. */
export class RequestTemplate {
  readonly #fillings = new Map<string, Filling>();
  readonly #text: string;

  constructor(source: string, fillings: Fillings) {
    const mark = (piece: string | Filling): string => {
      if (typeof piece === "string") return piece;
      const blank = `\uFDD0${this.#fillings.size}\uFDD1`;
      this.#fillings.set(blank, piece);
      return blank;
    };
    this.#text = fillings(source).map(mark).join("");
  }

  /** The one value of a template that has nothing else but white space. */
  get sole(): Filling | undefined {
    const filling = this.#soleIn(this.#text);
    return filling?.isRepeated ? undefined : filling;
  }

  asBody(contentType: string | undefined): string {
    const text = this.#text;
    const format = bodyFormatOf(contentType);
    if (this.sole) return this.#plain(text);
    switch (format) {
      case "json":
      case "ndjson":
        return this.#json(text);
      case "form":
        return opensAsJson(text) ? this.#json(text) : this.#form(text);
      case "multipart":
        return opensAsJson(text) ? this.#json(text) : this.#parts(text, contentType);
      case "xml":
      case "html":
        return this.#markup(text, format);
      case "csv":
        return this.#csv(text);
      case "graphql":
        return this.#graphql(text);
      case "other":
        return this.#inner(text, false);
    }
  }

  /** As one of a body's named values. */
  asValue(key: string): string {
    return this.#inner(this.#text, key === "query");
  }

  /** An address may begin with a value that is itself an address. Any other value stays within its part. */
  asAddress(): string {
    if (this.sole) return this.#plain(this.#text);
    const [, first = "", after = ""] = new RegExp(`^(${BLANK})(.*)`, "s").exec(this.#text) ?? [];
    const start = this.#plain(first).trim();
    const isBase = /^https?:\/\//i.test(start) && (start.endsWith("/") || /^[/?&#]/.test(after));
    if (!isBase || this.#soleIn(first)?.isRepeated) return this.#address(this.#text);
    if (start.includes("#") || (start.includes("?") && after.startsWith("/")))
      throw new Unwritable(`Nothing can be added to the address “${start}”, since it has a query or a # part.`);
    const rest = this.#address(after);
    if (start.includes("?")) return start + rest.replace(/^\?/, "&");
    return (after.startsWith("/") ? start.replace(/\/$/, "") : start) + rest;
  }

  #soleIn(text: string): Filling | undefined {
    return this.#fillings.get(SOLE_BLANK.exec(text)?.[1] ?? "");
  }

  #fill(text: string, write: (filling: Filling) => string): string {
    return text.replace(BLANKS, (blank) => {
      const filling = this.#fillings.get(blank);
      return filling ? write(filling) : blank;
    });
  }

  #plain(text: string, encode: (text: string) => string = String): string {
    return this.#fill(text, (filling) => encode(filling.text()));
  }

  /** The content of a string, which may be JSON or a GraphQL query in its turn. */
  #inner(text: string, isQuery: boolean): string {
    if (opensAsJson(text)) return this.#json(text);
    return isQuery && GRAPHQL_START.test(text) ? this.#graphql(text) : this.#plain(text);
  }

  #address(text: string): string {
    const [, path = "", rest = ""] = /^([^?#]*)(.*)/s.exec(text) ?? [];
    const segments = path.split("/").map((segment) => {
      const filled = this.#plain(segment, percentEncode);
      // A URL parser takes it for a step up, however it is encoded.
      if (filled !== segment && DOT_SEGMENT.test(filled))
        throw new Unwritable(`The value “${filled}” would change the path of the address.`);
      return filled;
    });
    return segments.join("/") + this.#plain(rest, percentEncode);
  }

  #json(text: string): string {
    return text.replace(JSON_TOKENS, (token, queryKey = "", string?: string) => {
      if (string !== undefined) return queryKey + this.#string(string, queryKey !== "");
      return this.#fill(token, (filling) => {
        const value = filling.value();
        // In [{{tags}}], the brackets are those of the list.
        const isSpread =
          token.startsWith("[") && !filling.isRepeated && Array.isArray(value) && !value.some(Array.isArray);
        return isSpread ? stringifyJson(value).slice(1, -1) : jsonValueOf(filling);
      });
    });
  }

  /** JSON and GraphQL write a string alike. */
  #string(token: string, isQuery: boolean): string {
    if (!token.includes("\uFDD0")) return token;
    // A template's \\{{name}} leaves one backslash, which would escape the value's first character.
    const whole = token.replace(/\\./gs, (pair) => (pair === "\\\uFDD0" ? `\\${pair}` : pair));
    const content = jsonIn(whole.replace(/[\t\n\r]/g, (space) => JSON.stringify(space).slice(1, -1)));
    if (typeof content === "string") return JSON.stringify(this.#inner(content, isQuery));
    return this.#plain(whole, (text) => JSON.stringify(text).slice(1, -1));
  }

  #form(text: string): string {
    return text.replace(/[^&]+/g, (field) => {
      const [, name = "", value = ""] = /^([^=]*=)(.*)/s.exec(field) ?? [];
      if (!value.includes("\uFDD0") || !opensAsJson(value)) return this.#plain(field, percentEncode);
      return this.#plain(name, percentEncode) + percentEncode(this.#json(value));
    });
  }

  /** A multipart body that was written out, with a boundary of its own. */
  #parts(text: string, contentType = ""): string {
    const boundary = /;\s*boundary="?([^";]+)/i.exec(contentType)?.[1];
    if (!boundary) return this.#plain(text);
    const delimiter = `--${boundary}`;
    const parts = text.split(delimiter).map((part) => {
      const [, head = "", content = ""] = /^(.*?\n\r?\n|)(.*)/s.exec(part) ?? [];
      const filled = this.#plain(head, partHeaderText) + this.#plain(content);
      if (!filled.includes(delimiter)) return filled;
      throw new Unwritable("A value holds the body's boundary. Send the body as named values.");
    });
    return parts.join(delimiter);
  }

  #markup(text: string, format: BodyFormat): string {
    const escaped = (filling: Filling, special: RegExp): string =>
      (format === "xml" ? xmlText(filling) : filling.text()).replace(
        special,
        (character) => XML_ENTITIES[character] ?? `&#${character.charCodeAt(0)};`,
      );
    const attribute = (part: string): string =>
      this.#fill(part, (filling) => escaped(filling, /^["']/.test(part) ? /[&<>"'\t\n\r]/g : /[&<>"'`=\s]/g));
    return text.replace(XML_TOKENS, (token) => {
      if (token.startsWith("<![")) {
        const [, content = "", end = ""] = /^<!\[CDATA\[(.*?)(\]\]>)?$/s.exec(token) ?? [];
        return `<![CDATA[${this.#fill(content, xmlText).replaceAll("]]>", "]]]]><![CDATA[>")}${end}`;
      }
      if (token.startsWith("<")) return token.replace(ATTRIBUTE_TOKENS, attribute);
      return this.#fill(token, (filling) => markupOf(filling, format) ?? escaped(filling, /[&<>"'\r]/g));
    });
  }

  #csv(text: string): string {
    const unquoted = text.replace(/"[^"]*"/g, "");
    const delimiter = /[,;\t]/.exec(unquoted)?.[0] ?? (unquoted.includes("|") ? "|" : ",");
    const doubled = (value: string): string => value.replaceAll('"', '""');
    return text.replace(new RegExp(`"(?:[^"]|"")*"?|[^${delimiter}\r\n]+`, "g"), (field) => {
      if (field.startsWith('"')) return this.#plain(field, doubled);
      const filled = this.#plain(field);
      const isTable = this.#soleIn(field)?.format === "csv";
      const isBare = !/[",;\t\r\n]/.test(filled) && !filled.includes(delimiter);
      return filled === field || isTable || isBare ? filled : `"${doubled(filled)}"`;
    });
  }

  #graphql(text: string): string {
    let isInArguments = false;
    return text.replace(GRAPHQL_TOKENS, (token, opensValue?: string) => {
      if (token === "(" || token === ")") isInArguments = token === "(";
      if (token.startsWith("#")) return this.#plain(token, (value) => value.replace(/[\r\n]/g, " "));
      if (token.startsWith('"""')) {
        if (!token.includes("\uFDD0")) return token;
        // A block string cannot end in a quote or a backslash, and loses its indentation.
        return JSON.stringify(this.#plain(token.slice(3, -3).replaceAll('\\"""', '"""')));
      }
      if (token.startsWith('"')) return this.#string(token, false);
      return this.#fill(token, (filling) => {
        const value = filling.value();
        if (typeof value !== "string") return graphqlValueOf(value);
        // Without quotes, a name is an enum's value, and names outside any arguments are fields.
        const isBare =
          JSON_SCALAR.test(value) || (opensValue || isInArguments ? GRAPHQL_NAME : /^[\w\s,]+$/).test(value);
        return isBare ? value : JSON.stringify(value);
      });
    });
  }
}

/** A name in the header of a multipart body's part, as a browser writes it. */
export function partHeaderText(text: string): string {
  return text.replace(/["\r\n]/g, encodeURIComponent);
}

/** Its author left out the quotes, so text that spells a number is one, and a port that holds JSON is that JSON. */
function jsonValueOf(filling: Filling): string {
  const value = filling.value();
  if (typeof value === "string" && JSON_SCALAR.test(value.trim())) return value.trim();
  const isText = filling.format !== undefined && filling.format !== "json" && filling.format !== "csv";
  return stringifyJson((isText ? jsonIn(filling.text()) : undefined) ?? value ?? null);
}

function graphqlValueOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(graphqlValueOf).join(", ")}]`;
  if (!isRecord(value)) return isExactNumber(value) ? value.digits : stringifyJson(value ?? null);
  const fields = Object.entries(value).map(([name, held]) => {
    if (GRAPHQL_NAME.test(name)) return `${name}: ${graphqlValueOf(held)}`;
    throw new Unwritable(`“${name}” cannot be the name of a field in GraphQL.`);
  });
  return `{${fields.join(", ")}}`;
}

/** A port that is itself markup goes between the tags as it is. A page inside XML is text. */
function markupOf(filling: Filling, body: BodyFormat): string | undefined {
  const { format } = filling;
  if (format === "html" && body === "html") return filling.text();
  const text = format === "code" || format === "file" ? filling.text() : "";
  return /^\s*</.test(text) ? text.replace(/^\s*<\?xml\s[^>]*>\s*/, "") : undefined;
}

function xmlText(filling: Filling): string {
  const text = filling.text();
  const code = NOT_XML.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  if (code) throw new Unwritable(`${filling.name} holds the control character U+${code}, which XML cannot carry.`);
  return text;
}
