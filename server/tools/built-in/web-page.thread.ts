import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { NodeHtmlMarkdown } from "node-html-markdown";

/** Undefined for a page that the parser gives up on, as one nested too deeply. */
export default function readPage(job: PageJob): ReadablePage | undefined {
  try {
    return readablePage(job);
  } catch {
    return undefined;
  }
}

interface PageJob {
  html: string;
  url: string;
  /** Keep the menus and footers too. */
  whole: boolean;
}

type ReadablePage = { title: string; body: string };

/** Less than this is more likely a scrap of a home page than its article. */
const SHORTEST_ARTICLE = 500;
const NOT_TEXT = "script, style, noscript, template, svg, img, picture, iframe, canvas, select, [hidden]";

function readablePage({ html, url, whole }: PageJob): ReadablePage {
  // Unlike a browser, the parser supplies no missing tags.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  const title = document.querySelector("title")?.textContent?.trim() ?? "";
  const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
  for (const element of document.querySelectorAll(NOT_TEXT)) element.remove();
  for (const link of document.querySelectorAll("a[href]")) {
    const target = URL.parse(link.getAttribute("href") ?? "", base);
    if (target && /^(?:https?|mailto|tel):$/.test(target.protocol)) link.setAttribute("href", target.href);
    else link.removeAttribute("href");
  }
  // Readability takes the document apart.
  const everything = document.querySelector("body")?.innerHTML ?? "";
  const article = whole ? null : new Readability(document).parse();
  const chosen = article?.content && (article.length ?? 0) >= SHORTEST_ARTICLE ? article.content : everything;
  return { title, body: NodeHtmlMarkdown.translate(chosen, { bulletMarker: "-", ignore: ["title"] }) };
}
