import { z } from "zod";
import type { AgentTool, Journal, ToolAnswer } from "./agent.ts";
import { localTool } from "./local-tool.ts";
import type { Message, ToolMessage } from "./models/conversation.ts";

const PAGE_LENGTH = 12_000;
export const READ_TOOL = "read_artifact";

const readSchema = z.object({ id: z.string(), page: z.coerce.number().min(1).default(1) });

/** Holds texts that may be too long for a prompt, and lets the model read them a page at a time. */
export class PagedTexts {
  readonly #texts = new Map<string, string>();
  /** Results that are themselves a page of something, whose end is not the end of that. */
  readonly #pages = new Set<string>();

  /** Keeps `text` under `id`, and gives what a prompt should hold: all of it, or a first page that says so. */
  show(id: string, text: string, longestWhole: number): string {
    this.#texts.set(id, text);
    return text.length <= longestWhole ? text : this.#read(id, 1).text;
  }

  /** Makes sure that each tool result can be read again, should it have to leave the prompt. */
  keepResults(messages: Message[]): void {
    for (const [index, message] of messages.entries()) {
      if (message.role !== "tool") continue;
      const id = resultId(message, index);
      if (!this.#texts.has(id)) this.#texts.set(id, message.text);
      if (message.call.name === READ_TOOL) this.#pages.add(id);
    }
  }

  /** Shorter pages go by an id of their own, so that a page's number never changes its meaning. */
  firstShortPage(id: string, length: number): string {
    return this.#read(`${id}@${Math.min(length, PAGE_LENGTH)}`, 1).text;
  }

  pagedOutNote(id: string): string {
    return `[This result was put aside to make room. If you need it, call ${READ_TOOL} with ${JSON.stringify({ id, page: 1 })}.]`;
  }

  tool(journal: Journal): AgentTool {
    return localTool(journal, {
      name: READ_TOOL,
      description: "Read one page of an input or tool result that was shown only as an excerpt.",
      arguments: readSchema,
      answer: ({ id, page }) => this.#read(id, page),
    });
  }

  #read(id: string, page: number): ToolAnswer {
    const [, source = id, length = PAGE_LENGTH] = /^(.*)@([1-9]\d{3,4})$/.exec(id) ?? [];
    const text = this.#texts.get(source);
    if (text === undefined) {
      const ids = [...this.#texts.keys()].sort().join(", ") || "none";
      return { ok: false, text: `There is nothing called "${id}" to read. The ids are: ${ids}.` };
    }
    const pages = pagesOf(text, Number(length));
    const shown = pages[page - 1];
    if (shown === undefined) return { ok: false, text: `"${id}" has pages 1 to ${pages.length}.` };
    if (page === pages.length && this.#pages.has(source)) return { ok: true, text: shown };
    const next = JSON.stringify({ id, page: page + 1 });
    const more = page < pages.length ? `Call ${READ_TOOL} with ${next} for more.` : "This is the end.";
    return { ok: true, text: `${shown}\n[Excerpt: page ${page} of ${pages.length} of "${id}". ${more}]` };
  }
}

/** A tool keeps its whole result under the name of its step. */
export function resultId({ step }: ToolMessage, index: number): string {
  return step ?? `result-${index}`;
}

/** A page ends with a whole line where it can, and always with a whole character. */
function pagesOf(text: string, length: number): string[] {
  const pages: string[] = [];
  let start = 0;
  while (text.length - start > length) {
    const most = text.slice(start, start + length).replace(/[\ud800-\udbff]$/, "");
    const lines = most.slice(0, most.lastIndexOf("\n") + 1);
    const page = lines.length > length / 2 ? lines : most;
    pages.push(page);
    start += page.length;
  }
  return [...pages, text.slice(start)];
}
