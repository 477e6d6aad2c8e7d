import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  type ContentBlock,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool,
  ToolSchema,
} from "@modelcontextprotocol/sdk/types.js";
import mime from "mime";
import { z } from "zod";
import { type Json, type JsonObject, jsonValue, markValue, unmarkValue } from "../../../shared/json.ts";
import { reasonOf } from "../../../shared/result.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { retryAfterMs, withoutErrorPage } from "../../../shared/service-reply.ts";
import { mcpToolSchema, type ToolOfKind } from "../../../shared/skills/own-skill.ts";
import type { ToolOutcome } from "../../kernel/index.ts";
import { cleanFileName, cleanMime } from "../../platform/content/index.ts";
import { type Fetch, Unsent } from "../../platform/outbound/index.ts";
import { type Program, ProgramTransport, withExactNumbers } from "./exact-transports.ts";

export type Route = { transport: "http"; url: string; fetch: Fetch } | ({ transport: "stdio" } & Program);

/** A first start through npx or uvx includes a download. */
const START_MS = 60_000;
const CALL_MS = 10 * 60_000;
const GOODBYE_MS = 2000;
const MOST_TOOLS = 500;
const STDERR_CHARS = 50_000;
const CHECK_ADDRESS = "No MCP server is at that address. Check its path, which often ends in /mcp.";
/** The JSON-RPC errors that are given before a tool runs. */
const NOT_ATTEMPTED: readonly number[] = [
  ErrorCode.ParseError,
  ErrorCode.InvalidRequest,
  ErrorCode.MethodNotFound,
  ErrorCode.InvalidParams,
];

/** One session with an MCP server. Its messages may quote the server, so whoever shows them redacts them first. */
export class McpConnection {
  readonly #client = new Client({ name: "Stagecraft", version: "1" });
  readonly #transport: ProgramTransport | StreamableHTTPClientTransport;
  #stderr = "";
  #ended = false;
  /** The SDK's errors leave the headers out. */
  #rateLimit: { waitMs?: number } = {};

  constructor(route: Route) {
    if (route.transport === "http") {
      const fetch: Fetch = async (url, init) => {
        const response = await route.fetch(url, init);
        if (response.status === 429) this.#rateLimit = { waitMs: retryAfterMs(Object.fromEntries(response.headers)) };
        return response;
      };
      this.#transport = new StreamableHTTPClientTransport(new URL(route.url), {
        fetch: withoutListening(withExactNumbers(fetch)),
      });
    } else {
      this.#transport = new ProgramTransport(route, (chunk) => {
        this.#stderr = `${this.#stderr}${chunk}`.slice(-STDERR_CHARS);
      });
    }
    this.#client.onclose = () => {
      this.#ended = true;
    };
    // The SDK would leave a call whose stream broke waiting until its timeout.
    this.#client.onerror = ({ message }) => message.startsWith("SSE stream disconnected") && void this.close();
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** The `cause` of what it throws has the HTTP `status` that the server gave. */
  async open(): Promise<void> {
    try {
      await this.#client.connect(this.#transport, { timeout: START_MS });
    } catch (error) {
      await this.close();
      throw new Error(this.#explain(error), { cause: { status: statusOf(error) } });
    }
  }

  async listTools(signal: AbortSignal): Promise<Tool[]> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MOST_TOOLS && tools.length <= MOST_TOOLS; pages++) {
      // Not `listTools`, which compiles each output schema, and would fail on a marked number in one.
      const request = { method: "tools/list", params: { cursor } };
      const page = await this.#client.request(request, ListToolsResultSchema, { signal, timeout: START_MS });
      tools.push(...unmarkValue(page.tools));
      cursor = page.nextCursor;
      if (!cursor && tools.length <= MOST_TOOLS) return tools;
    }
    throw new Error(`it lists more than ${MOST_TOOLS} tools`);
  }

  /** `expired` says that the server has forgotten the session, and so did nothing. */
  async call(name: string, args: JsonObject, signal: AbortSignal): Promise<ToolOutcome | "expired"> {
    try {
      const request = { method: "tools/call", params: { name, arguments: markValue(args) } };
      // The SDK never removes its listener.
      const options = { signal: AbortSignal.any([signal]), timeout: CALL_MS };
      return resultOutcome(unmarkValue(await this.#client.request(request, CallToolResultSchema, options)));
    } catch (error) {
      signal.throwIfAborted();
      const status = statusOf(error);
      if (status === 404 && this.#client.transport?.sessionId) return "expired";
      const answered = error instanceof McpError && !this.#ended && error.code !== ErrorCode.RequestTimeout;
      const saidNo = (answered && NOT_ATTEMPTED.includes(error.code)) || (status >= 300 && status < 500);
      if (!answered && status !== 429) void this.close();
      const message = `The call to ${name} failed: ${this.#explain(error)}`;
      if (!saidNo && !(error instanceof Unsent)) return { status: "unknown", message };
      return {
        status: "failed",
        message,
        rateLimit: status === 429 ? this.#rateLimit : undefined,
        ...(status === 401 && { unauthorized: true }),
      };
    }
  }

  async close(): Promise<void> {
    if (this.#ended) return;
    this.#ended = true;
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const impatience = setTimeout(() => void this.#client.close(), GOODBYE_MS);
      await this.#transport.terminateSession().catch(() => {});
      clearTimeout(impatience);
    }
    await this.#client.close();
  }

  #explain(error: unknown): string {
    const said = reasonOf(error).replace(/^Streamable HTTP error: (?:Error POSTing to endpoint: )?/, "");
    const reason = withoutErrorPage(said);
    if (error instanceof StreamableHTTPError && error.code && error.code > 0) {
      const answer =
        reason === said ? `it answered ${error.code}. ${reason}` : `it answered ${error.code} with ${reason}.`;
      const isElsewhere = [404, 405].includes(error.code) && !this.#client.transport?.sessionId;
      return isElsewhere ? `${answer.trim()} ${CHECK_ADDRESS}` : answer;
    }
    if (/^Unexpected content type: text\/html/.test(reason)) return `it answered with a web page. ${CHECK_ADDRESS}`;
    if (/^spawn .* ENOENT$/.test(reason)) return "there is no such program on the server's PATH";
    const lastLines = this.#ended ? this.#stderr.trim().split("\n").slice(-12).join("\n") : "";
    return lastLines ? `${reason}. It last wrote: ${lastLines}` : reason;
  }
}

function statusOf(error: unknown): number {
  return error instanceof StreamableHTTPError ? (error.code ?? 0) : 0;
}

/** Nothing here wants a server's unasked messages, so that stream is declined without a request. */
function withoutListening(fetch: Fetch): Fetch {
  return async (url, init) =>
    init?.method === "GET" && !new Headers(init.headers).has("last-event-id")
      ? new Response(null, { status: 405 })
      : fetch(url, init);
}

/** `{ body, files }`. The body is the structured result if there is one, and otherwise all of the text. */
function resultOutcome({ content, structuredContent, isError }: CallToolResult): ToolOutcome {
  const parts = content.map(partOf);
  const text = parts.filter((part) => typeof part === "string").join("\n");
  // Servers report any exception this way, a timeout behind them included.
  const message = text || "The tool reported an error, and gave no reason.";
  if (isError) return { status: "failed", message, mayHaveHappened: true };
  const files = parts.filter((part) => typeof part !== "string");
  const body = structuredContent ? jsonValue.parse(structuredContent) : text;
  return { status: "ok", value: files.length > 0 ? { body, files } : { body } };
}

function partOf(block: ContentBlock): string | ToolFile {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio": {
      const type = cleanMime(block.mimeType);
      return { name: `${block.type}.${mime.getExtension(type) ?? "bin"}`, mime: type, base64: block.data };
    }
    case "resource_link":
      return `[${block.name}](${block.uri})`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return resource.text;
      return { name: cleanFileName(resource.uri), mime: cleanMime(resource.mimeType), base64: resource.blob };
    }
  }
}

const LONGEST_NAME = 60;

/** A server's tools as a skill keeps them. Each name starts with the skill's, since many servers have a `search`. */
export function describeListed(skillId: string, listed: Json): ToolOfKind<"mcp">[] {
  const prefix = skillId.replaceAll("-", "_").replace(/^\d/, "mcp_$&").slice(0, 24);
  const taken = new Set<string>();
  return z
    .array(ToolSchema)
    .parse(listed)
    .filter(({ execution }) => execution?.taskSupport !== "required")
    .map(({ name: remote_name, title, description, inputSchema, annotations }) => {
      const own = remote_name.replace(/\W+/g, "_");
      const stem = (own.startsWith(`${prefix}_`) ? own : `${prefix}_${own}`).slice(0, LONGEST_NAME);
      let name = stem;
      for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
      taken.add(name);
      return mcpToolSchema.parse({
        kind: "mcp",
        name,
        remote_name,
        description: (description ?? title ?? "").slice(0, 20_000),
        // Some model servers refuse an object's schema that has no properties.
        parameters: { properties: {}, ...inputSchema },
        says_read_only: annotations?.readOnlyHint === true,
      });
    });
}
