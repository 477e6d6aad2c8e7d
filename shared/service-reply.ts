import { decodeHTML } from "entities";

/** A page's opening, or one of the fragments that small servers send in its place. */
const PAGE_START = /(?:<\?xml[^>]{0,200}>\s*)?<(?:!doctype\s+html|html|head|body|title|h1)[\s>]/i;
/** Express, for one, titles every page "Error" and says what is wrong in a `<pre>`. */
const HEADLINES = ["title", "h1", "pre"].map((tag) => new RegExp(`<${tag}\\b[^>]{0,200}>([^]{0,300}?)</${tag}>`, "i"));
const SEARCHED_CHARACTERS = 200_000;

/** What a service said, with a few words in place of the web page that it sent. Other text is left as it is. */
export function withoutErrorPage(said: string): string {
  const start = said.slice(0, 1000).search(PAGE_START);
  // JSON that quotes a tag is still JSON.
  if (start < 0 || /[{[]\s*"/.test(said.slice(0, start))) return said;
  const page = said.slice(start, SEARCHED_CHARACTERS);
  const headline = HEADLINES.map((pattern) =>
    decodeHTML(pattern.exec(page)?.[1]?.replace(/<[^>]*>/g, " ") ?? "")
      .replace(/\s+/g, " ")
      .trim(),
  ).find((words) => words !== "" && !/^error$/i.test(words));
  return `${said.slice(0, start)}${headline ? `a web page that says “${headline}”` : "a web page"}`;
}

/** `Retry-After` holds seconds or a date. A date is by the server's clock, which its `Date` header shows. */
export function retryAfterMs(headers: Record<string, string>): number | undefined {
  const value = headers["retry-after"]?.trim();
  if (!value) return undefined;
  const now = Date.parse(headers.date ?? "") || Date.now();
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - now : Number(value) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

const QUOTE_LENGTH = 300;

/** A model's or a tool's words, short enough to quote in an error message. */
export function shorten(text: string): string {
  return text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}…` : text;
}
