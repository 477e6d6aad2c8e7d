import { scriptedRun } from "../../../../../shared/scripted.ts";
import { type Look, mark, type Span } from "./blocks.ts";

const WORD = /[\p{L}\p{N}]/u;
const MARKUP = /\*+|_+|`+|~+|[\\[\]]|<(?![\s=])|<(?==[^\s<]*@)|&(?=#?\w+;)|(?<=\])\(/g;
/** A bare address becomes a link as it stands, and a backslash would be part of it. */
const ADDRESS_OR_MARKUP = new RegExp(`https?://[a-z\\d.-]+/[\\w/.%?=#+-]*[A-Za-z\\d]|${MARKUP.source}`, "g");
/** Stars beside one of these open and close whatever is between them. The last three are by the CJK extension. */
const BESIDE_STARS = /^$|[\t\p{Zs}]|(?![*_\\])[\p{P}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;

/**
 * A paragraph's lines as inline Markdown, in which its text stays text. A model reads the Markdown itself, so a
 * character is escaped only where it could mean something: `a@b.com`, `[1]` and `Name: ____` stay as they are.
 */
export function writeSpans(spans: Span[]): string[] {
  const whole = withPrompts(
    joined(spans, isSameLook).map((span) => ({ ...span, text: scriptedRun(span.text, span.script) })),
  );
  const lines: Span[][] = [[]];
  for (const span of whole) {
    span.text.split("\n").forEach((text, at) => {
      if (at > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ ...span, text });
    });
  }
  const asText = escaperFor(whole);
  return lines.map((line) => writeStruck(line, asText).trim());
}

type Escape = (text: string, isLinkText: boolean) => string;

function isSameLook(a: Look, b: Look): boolean {
  return (
    isSameStars(a, b) &&
    !a.struck === !b.struck &&
    a.script === b.script &&
    a.link === b.link &&
    !a.unfilled === !b.unfilled
  );
}

function isSameStars(a: Look, b: Look): boolean {
  return !a.bold === !b.bold && !a.italic === !b.italic;
}

function groups(spans: Span[], isSame: (a: Look, b: Look) => boolean): [Span, ...Span[]][] {
  const found: [Span, ...Span[]][] = [];
  for (const span of spans) {
    const last = found.at(-1);
    if (last && isSame(last[0], span)) last.push(span);
    else found.push([span]);
  }
  return found;
}

function joined(spans: Span[], isSame: (a: Look, b: Look) => boolean): Span[] {
  return groups(spans, isSame).map((group) => ({ ...group[0], text: group.map(({ text }) => text).join("") }));
}

/** Rewrites what is between the white space at a text's ends. */
function inside(text: string, write: (core: string) => string): string {
  const core = text.trim();
  if (!core) return text;
  const start = text.length - text.trimStart().length;
  return text.slice(0, start) + write(core) + text.slice(start + core.length);
}

function withPrompts(spans: Span[]): Span[] {
  if (!spans.some(({ unfilled }) => unfilled)) return spans;
  return joined(spans, (a, b) => Boolean(a.unfilled && b.unfilled)).map((span) =>
    span.unfilled ? { text: mark("Not filled in", span.text), struck: span.struck } : span,
  );
}

/** A delimiter means nothing until it has a partner in its paragraph. */
function escaperFor(spans: Span[]): Escape {
  const all = spans.map(({ text }) => text).join("\n");
  const isPaired = (runs: RegExp): boolean => (all.match(runs)?.length ?? 0) > 1;
  const hasStars = isPaired(/\*+/g) || spans.some(({ bold, italic }) => bold || italic);
  const hasTildes = isPaired(/~+/g) || spans.some(({ struck }) => struck);
  const hasTicks = isPaired(/`+/g);
  // Only a run that could open emphasis counts, which the blanks of a form cannot.
  const hasUnderscores = /(?<![\p{L}\p{N}_])_+(?![ \t]+\S)[^_]+_/u.test(all);
  return (text, isLinkText) =>
    text.replace(isLinkText ? MARKUP : ADDRESS_OR_MARKUP, (run: string, at: number) => {
      const [before, after] = [text.charAt(at - 1), text.charAt(at + run.length)];

      const escaped = run.replace(/./g, "\\$&");
      switch (run.charAt(0)) {
        case "h":
          return run;
        case "*":
          return hasStars && !(before === " " && after === " ") ? escaped : run;
        case "_":
          return hasUnderscores && !WORD.test(before) ? escaped : run;
        case "`":
          return hasTicks || run.length > 2 ? escaped : run;
        case "~":
          return run.length > 1 || (hasTildes && !(before.trim() && after.trim())) ? escaped : run;
        case "\\":
          return WORD.test(after) ? run : escaped;
        case "[":
        case "]":
          return isLinkText || (run === "[" && after === "^") ? escaped : run;
        default:
          return escaped;
      }
    });
}

/** Struck text must never read as valid, so a space is added where tildes would not count without one. */
function writeStruck(line: Span[], asText: Escape): string {
  const parts = groups(line, (a, b) => !a.struck === !b.struck).map((group) => ({
    struck: group[0].struck,
    text: writeLinks(group[0].struck ? group.map(withoutStars) : group, asText),
  }));
  const gap = (outer = "", inner = ""): string => (outer.trim() && !WORD.test(inner) ? " " : "");
  const written = parts.map(({ struck, text }, at) => {
    if (!struck) return text;
    const before = /^\s/.test(text) ? "" : gap(parts[at - 1]?.text.at(-1), text.at(0));
    const after = /\s/.test(text.slice(-1)) ? "" : gap(parts[at + 1]?.text.at(0), text.at(-1));
    return inside(text, (core) => `${before}~~${core}~~${after}`);
  });
  return written.join("");
}

function withoutStars(span: Span): Span {
  return { ...span, bold: false, italic: false };
}

function writeLinks(spans: Span[], asText: Escape): string {
  const parts = groups(spans, (a, b) => a.link === b.link).map((group) => {
    const { link } = group[0];
    const text = writeStars(group, (each) => asText(each, Boolean(link)));
    const address = link?.replace(/[\s<>()\\`|]/g, (each) =>
      each === "(" ? "%28" : each === ")" ? "%29" : encodeURIComponent(each),
    );
    return {
      link,
      text: address ? inside(text, (core) => `[${core}](${address.replace(/&(?=#?\w+;)/g, "\\&")})`) : text,
    };
  });
  // A `!` before a link would make it a picture.
  return parts.map(({ text }, at) => (parts[at + 1]?.link ? text.replace(/!$/, "\\!") : text)).join("");
}

/** Emphasis on a part of a word is dropped: stars there would cut a name or an amount in two. */
function writeStars(spans: Span[], asText: (text: string) => string): string {
  const parts = joined(spans, isSameStars);
  const written: string[] = [];
  let plain = "";
  let before = "";
  parts.forEach(({ text, bold, italic }, at) => {
    const stars = "*".repeat((bold ? 2 : 0) + (italic ? 1 : 0));
    const core = text.trim();
    const start = text.length - text.trimStart().length;
    const [lead, trail] = [text.slice(0, start), text.slice(start + core.length)];
    const sides = [lead.at(-1) ?? before, trail.at(0) ?? parts[at + 1]?.text.at(0) ?? ""];
    const closesCjk = /[\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f]$/.test(core);
    if (stars && WORD.test(core) && sides.every((side, end) => BESIDE_STARS.test(side) || (end && closesCjk))) {
      written.push(asText(plain + lead), stars, asText(core), stars);
      plain = trail;
      before = trail.at(-1) ?? "*";
    } else {
      plain += text;
      before = text.slice(-1);
    }
  });
  return written.join("") + asText(plain);
}
