import { z } from "zod";
import { jsonValue } from "../../../shared/json.ts";
import type { Skill, ToolOutcome } from "../../kernel/index.ts";
import { cleanFileName, cleanMime, toToolFile } from "../../platform/content/index.ts";
import type { Requester } from "../../platform/memory/index.ts";
import { type OutboundRules, rulesFor, sendGuarded } from "../../platform/outbound/index.ts";
import { inThread } from "../../platform/threads/index.ts";
import { defineTool } from "../define-tool.ts";
import { httpOutcome, rateLimitOf } from "../http-outcome.ts";
import { decodeText } from "../http-text.ts";
import { responseBody } from "../response-body.ts";
import { readDocument } from "./files.ts";
import type readPage from "./web-page.thread.ts";

const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Stagecraft)",
  accept: "text/html, text/markdown, text/plain;q=0.9, */*;q=0.8",
  "accept-encoding": "gzip, br",
};
/** A page can be built to take minutes to parse, so none is parsed on the event loop. */
const PARSING = { isLong: true, deadlineMs: 30_000 };
/** What a page's tree of elements takes, for each character. */
const BYTES_IN_MEMORY = 50;

export function webFetchSkill({ allowHosts }: Pick<OutboundRules, "allowHosts">): Skill {
  const rules = { allowHosts, maxBodyMb: 10, timeoutMs: 30_000 };
  const tool = defineTool({
    name: "fetch_page",
    description: "Returns a web page or an online PDF as readable text with its links: { url, title, body }.",
    urlArguments: ["url"],
    effect: "read",
    parameters: z.strictObject({
      url: z.string().describe("The full address, starting with https://."),
      whole_page: z.boolean().optional().describe("Also keep menus and footers, to find links or contact details."),
    }),
    async call({ url: address, whole_page = false }, { principal, signal, untimed }): Promise<ToolOutcome> {
      const url = URL.parse(/^[a-z][\w+.-]*:(?!\d)/i.test(address.trim()) ? address : `https://${address.trim()}`);
      if (!url) return { status: "failed", message: `"${address}" is not a web address.` };
      const request = { method: "GET", url, headers: HEADERS, signal };
      const result = await sendGuarded(request, rulesFor(principal, rules));
      if (result.kind !== "answered") return httpOutcome(request, result);
      if (result.head.status >= 400) {
        const message = `${url.origin}${url.pathname} answered ${result.head.status}.`;
        return { status: "failed", message, rateLimit: rateLimitOf(result.head) };
      }
      const page = { url: result.url, type: result.head.headers["content-type"] ?? "", bytes: result.body };
      return readResponse(page, whole_page, { owner: principal.userId ?? undefined, signal, untimed });
    },
  });
  return { id: "web-fetch", description: "Read web pages as text.", tools: [tool] };
}

async function readResponse(
  { url, type, bytes }: { url: URL; type: string; bytes: Buffer },
  whole: boolean,
  requester: Requester,
): Promise<ToolOutcome> {
  const start = bytes.subarray(0, 2048).toString("latin1");
  if (/html/i.test(type) || (!type && /^\s*<(?:!doctype html|html)/i.test(start))) {
    const html = (await decodeText(bytes, type || "text/html")) ?? "";
    const page = await inThread<typeof readPage>(
      "web-page",
      { html, url: url.href, whole },
      { ...PARSING, ...requester, bytes: html.length * BYTES_IN_MEMORY },
    );
    if (page?.body.trim()) return { status: "ok", value: { url: url.href, ...page } };
    const reason = page ? "has no text of its own. It may need JavaScript, which is not run" : "is too complex to read";
    return { status: "failed", message: `The page at ${url.origin}${url.pathname} ${reason}.` };
  }
  const file = { name: cleanFileName(url.pathname), mime: cleanMime(type), bytes };
  const { body, encoding } = await responseBody(bytes, type);
  const isText = !encoding && !start.startsWith("%PDF-");
  if (isText) return { status: "ok", value: { url: url.href, title: file.name, body } };
  const document = await readDocument(file);
  const read = document.status === "ok" ? z.record(z.string(), jsonValue).parse(document.value) : undefined;
  return { status: "ok", value: { url: url.href, ...(read ?? { file: toToolFile(file) }) } };
}
