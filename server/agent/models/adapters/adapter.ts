import type { ToolDescription } from "../../../../shared/app/capabilities.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import type { ModelClient } from "../client.ts";
import {
  type AssistantMessage,
  type Attachment,
  argumentsOf,
  type Message,
  type ModelCall,
  type ModelReply,
  type ModelRequest,
} from "../conversation.ts";

export type AdapterReply = Omit<ModelReply, "message"> & Pick<AssistantMessage, "text" | "calls" | "extras">;

/** One wire protocol. */
export interface Adapter {
  /** Makes one attempt. It throws when the stream ends before the server has said that the reply is over. */
  stream(client: ModelClient, model: string, request: ModelRequest): Promise<AdapterReply>;
  /** The parameters that `stream` sends unless they are in `request.refused`. */
  expendable(request: ModelRequest): string[];
}

export const UNFINISHED = "the stream closed before the reply was finished";

export function dataUrl({ mime, bytes }: Attachment): string {
  return `data:${mime};base64,${Buffer.from(bytes).toString("base64")}`;
}

/** OpenAI and Groq refuse a request with more. */
const MOST_TOOLS = 128;
/** An agent's built-in tools come last in its list. */
const KEPT_AT_END = 16;

/**
 * Keeps every tool within reach of a server that limits their number. Those beyond the limit are listed in the system
 * message and called through one more tool. The caller sees only calls of the real tools.
 */
export function withinToolLimit(adapter: Adapter): Adapter {
  return {
    expendable: adapter.expendable,
    async stream(client, model, request): Promise<AdapterReply> {
      const { system, messages, tools } = request;
      if (tools.length <= MOST_TOOLS) return adapter.stream(client, model, request);
      const listed = tools.slice(MOST_TOOLS - 1 - KEPT_AT_END, -KEPT_AT_END);
      const names = new Set(listed.map(({ name }) => name));
      const dispatcher = dispatcherBeside(tools);
      const reply = await adapter.stream(client, model, {
        ...request,
        // Some servers limit a tool's description to 1,024 characters, so the list cannot go there.
        system: `${system}\n\n${listing(listed, dispatcher.name)}`,
        messages: messages.map((message) => asDispatched(message, names, dispatcher.name)),
        tools: [...tools.filter(({ name }) => !names.has(name)), dispatcher],
      });
      return { ...reply, calls: reply.calls.map((call) => (call.name === dispatcher.name ? realCall(call) : call)) };
    },
  };
}

function dispatcherBeside(tools: ToolDescription[]): ToolDescription {
  let name = "call_listed_tool";
  while (tools.some((tool) => tool.name === name)) name += "_";
  return {
    name,
    description: "Call one of the further tools that the system message lists.",
    parameters: {
      type: "object",
      properties: {
        name: { type: "string", description: "The listed tool's name" },
        // Not every server accepts an object whose properties are left open.
        arguments: { type: "string", description: "A JSON object that fits the listed tool's parameters" },
      },
      required: ["name", "arguments"],
    },
  };
}

function listing(tools: ToolDescription[], dispatcher: string): string {
  const lines = tools.map(({ name, description, parameters }) => stringifyJson({ name, description, parameters }));
  return [`You also have these tools, one to a line. Call them through ${dispatcher}.`, ...lines].join("\n");
}

function asDispatched(message: Message, listed: Set<string>, dispatcher: string): Message {
  if (message.role !== "assistant") return message;
  const calls = message.calls.map((call) =>
    listed.has(call.name)
      ? { ...call, name: dispatcher, arguments: stringifyJson({ name: call.name, arguments: call.arguments }) }
      : call,
  );
  return { ...message, calls };
}

function realCall(call: ModelCall): ModelCall {
  const written = argumentsOf(call);
  // Broken JSON is reported to the model under the name of the tool that it meant.
  if (!written) return { ...call, name: /"name"\s*:\s*"([^"]+)"/.exec(call.arguments)?.[1] ?? call.name };
  const { name, arguments: inner, ...beside } = written;
  if (typeof name !== "string") return call;
  return { ...call, name, arguments: typeof inner === "string" ? inner : stringifyJson(inner ?? beside) };
}
