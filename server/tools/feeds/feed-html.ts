import { Parser } from "htmlparser2";

const BLOCKS = new Set(
  "article blockquote br dd div dt figcaption h1 h2 h3 h4 h5 h6 hr li p pre section table tr".split(" "),
);
const UNSHOWN = new Set(["script", "style"]);
/** A feed need not say whether a field is HTML, and `Vec<T>` or `a <b` in plain text must stay. */
const MARKUP = /<\/[a-z][a-z\d]*>|<(?:br|hr|img|p)(?:\s[^<>]*)?\/?>/i;
const FEED_TYPE = /^application\/(?:(?:rss|atom|rdf)\+xml|feed\+json)/i;

export function hasMarkup(text: string): boolean {
  return MARKUP.test(text);
}

/** With a line for each paragraph. */
export function textOfHtml(html: string): string {
  let text = "";
  let unshown = 0;
  const atTag = (name: string, step: number): void => {
    if (UNSHOWN.has(name)) unshown += step;
    text += BLOCKS.has(name) ? "\n" : name === "td" || name === "th" ? " " : "";
  };
  const parser = new Parser({
    onopentagname: (name) => atTag(name, 1),
    onclosetag: (name) => atTag(name, -1),
    ontext(part): void {
      if (unshown === 0) text += part.replace(/\s+/g, " ");
    },
  });
  parser.end(html);
  return text
    .split("\n")
    .flatMap((line) => line.replace(/ +/g, " ").trim() || [])
    .join("\n");
}

/** Undefined for what is no web address, such as `javascript:`. */
export function webAddress(href: string | undefined, base?: string): string | undefined {
  const url = href ? URL.parse(href, base) : null;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

/** The same markup, with each relative link and picture written in full. */
export function withFullLinks(html: string, base: string): string {
  let written = "";
  let copied = 0;
  const parser: Parser = new Parser({
    onattribute(name, value): void {
      const full = (name === "href" || name === "src") && !URL.canParse(value) && webAddress(value, base);
      if (!full) return;
      written += `${html.slice(copied, parser.startIndex)}${name}="${full.replaceAll("&", "&amp;")}"`;
      copied = parser.endIndex;
    },
  });
  parser.end(html);
  return written + html.slice(copied);
}

export function advertisedFeeds(page: string, url: string): string[] {
  const found = new Set<string>();
  let base = url;
  const parser = new Parser({
    onopentag(name, { href, type = "" }): void {
      if (name === "base") base = webAddress(href, url) ?? base;
      const address = FEED_TYPE.test(type) && webAddress(href, base);
      if (address) found.add(address);
    },
  });
  parser.end(page);
  return [...found];
}
