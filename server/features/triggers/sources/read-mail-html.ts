import { Parser } from "htmlparser2";

export interface MailPage {
  text: string;
  /** The area at which each embedded picture is shown, by its Content-ID. 0 where the page does not say. */
  pictures: Map<string, number>;
}

const UNSEEN = new Set(["title", "style", "script", "template"]);
const PARAGRAPHS = /^(?:p|h[1-6]|table|ul|ol|blockquote|pre|hr)$/;
const LINES = /^(?:div|tr|li|dt|dd|center|section|article|header|footer|address|caption)$/;

/**
 * A message's HTML as it reads on screen, with each link's address. Markdown would not do: its escapes change codes
 * such as `AB_12`, and mail's tables are mostly layout.
 */
export function readMailHtml(html: string): MailPage {
  const pictures = new Map<string, number>();
  const lines: string[] = [];
  const open: { isUnseen: boolean; isPre: boolean; href?: string; wordsBefore: number }[] = [];
  let line = "";
  let words = 0;
  const endLine = (): void => {
    lines.push(open.at(-1)?.isPre ? line.trimEnd() : line.replace(/ +/g, " ").trim());
    line = "";
  };
  const breakAt = (name: string): void => {
    if (name === "td" || name === "th") line += " ";
    if ((LINES.test(name) || PARAGRAPHS.test(name)) && !/^\s*-?\s*$/.test(line)) endLine();
    if (PARAGRAPHS.test(name) && !line.trim()) lines.push("");
  };

  new Parser({
    onopentag(name, { href, src = "", style = "", width, height }): void {
      if (name === "img" && src.startsWith("cid:"))
        pictures.set(`<${src.slice(4)}>`, Number(width) * Number(height) || 0);
      const outer = open.at(-1);
      const isUnseen = outer?.isUnseen || UNSEEN.has(name) || /(?:^|[;\s])display\s*:\s*none/i.test(style);
      if (!isUnseen) {
        breakAt(name);
        if (name === "br") endLine();
        if (name === "li") line = "- ";
      }
      open.push({ isUnseen, isPre: outer?.isPre || name === "pre", href, wordsBefore: words });
    },
    ontext(text): void {
      const element = open.at(-1);
      if (element?.isUnseen) return;
      if (text.trim()) words++;
      const [first, ...rest] = element?.isPre ? text.split("\n") : [text.replace(/\s+/g, " ")];
      line += first;
      for (const next of rest) {
        endLine();
        line = next;
      }
    },
    onclosetag(name): void {
      const { isUnseen, href = "", wordsBefore } = open.at(-1) ?? {};
      const isLink = name === "a" && /^https?:/i.test(href) && words !== wordsBefore;
      if (isLink && !line.trimEnd().endsWith(href)) line += ` (${href})`;
      if (!isUnseen) breakAt(name);
      open.pop();
    },
  }).end(html);
  endLine();
  return {
    text: lines
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    pictures,
  };
}
