import { APIError } from "openai";
import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { z } from "zod";
import type { ModelClient } from "../client.ts";
import type { AssistantMessage, Message, ModelReply, ModelRequest } from "../conversation.ts";
import { type Adapter, type AdapterReply, dataUrl, UNFINISHED, withinToolLimit } from "./adapter.ts";
import { readUsage } from "./usage.ts";

/** Compatible servers follow the SDK's types only loosely. The whole text comes again with the last event. */
const deltaSchema = z.string().catch("");

export const responses: Adapter = withinToolLimit({ stream, expendable });

async function stream(client: ModelClient, model: string, request: ModelRequest): Promise<AdapterReply> {
  const events = client.events<ResponseStreamEvent>("/responses", bodyOf(model, request), request.signal);
  for await (const event of events) {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        request.onDelta({ text: deltaSchema.parse(event.delta), reasoning: "" });
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        request.onDelta({ text: "", reasoning: deltaSchema.parse(event.delta) });
        break;
      case "response.reasoning_summary_part.done":
        request.onDelta({ text: "", reasoning: "\n\n" });
        break;
      case "response.function_call_arguments.delta":
        request.onArguments?.(deltaSchema.parse(event.delta));
        break;
      case "response.completed":
      case "response.incomplete":
        return replyOf(event.response, request);
      case "response.failed":
        throw streamedError(event.response.error);
      case "error":
        throw streamedError(event);
    }
  }
  throw new Error(UNFINISHED);
}

/** The error that the server would have answered with, had the stream not begun. */
function streamedError(error: { code: string | null; message: string } | null): APIError {
  const code = error?.code ?? "server_error";
  const status = /rate_limit|too_many_requests/.test(code) ? 429 : code.startsWith("server_") ? 500 : 400;
  return new APIError(status, error ?? undefined, undefined, undefined);
}

function replyOf(response: Response, request: ModelRequest): AdapterReply {
  const { declined, ...written } = readOutput(response.output);
  const tokens = readUsage(response.usage);
  return { ...written, tokens, ending: declined ? "declined" : endingOf(response, request) };
}

function endingOf(
  { status, incomplete_details, usage }: Response,
  { maxOutputTokens = Infinity }: ModelRequest,
): ModelReply["ending"] {
  if (status === "incomplete") return incomplete_details?.reason === "content_filter" ? "declined" : "cut_off";
  // llama.cpp calls a response completed even when it stopped at the limit.
  return (usage?.output_tokens ?? 0) >= maxOutputTokens ? "cut_off" : "finished";
}

function expendable({ temperature, replySchema }: ModelRequest): string[] {
  return [
    "reasoning",
    "include",
    ...(temperature === undefined ? [] : ["temperature"]),
    ...(replySchema ? ["response_format"] : []),
  ];
}

function bodyOf(model: string, request: ModelRequest): ResponseCreateParamsStreaming {
  const { system, messages, tools, refused, temperature, maxOutputTokens } = request;
  const schema = refused.includes("response_format") ? undefined : request.replySchema;
  return {
    model,
    stream: true,
    // The journal is the only record of the conversation, so reasoning has to come back sealed, to be sent again.
    store: false,
    include: refused.includes("include") ? undefined : ["reasoning.encrypted_content"],
    reasoning: refused.includes("reasoning") ? undefined : { summary: "auto" },
    instructions: system,
    input: messages.flatMap(inputItemsOf),
    // Strict mode would make every optional argument required.
    tools: tools.map((tool) => ({ type: "function", strict: false, ...tool })),
    tool_choice: schema && tools.length > 0 ? "none" : undefined,
    text: schema && { format: { type: "json_schema", name: "reply", strict: false, schema } },
    temperature: refused.includes("temperature") ? undefined : temperature,
    max_output_tokens: maxOutputTokens,
  };
}

const textPartSchema = z.object({ type: z.literal("output_text"), text: z.string() });
const callSchema = z.object({ call_id: z.string(), name: z.string(), arguments: z.string() });

/** The items of a reply that can be sent back to a server that stored nothing. */
const replayableSchema = z.array(
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("reasoning"),
      id: z.string(),
      summary: z.array(z.object({ type: z.literal("summary_text"), text: z.string() })),
      encrypted_content: z.string(),
    }),
    z.object({
      type: z.literal("message"),
      id: z.string(),
      role: z.literal("assistant"),
      status: z.enum(["in_progress", "completed", "incomplete"]),
      phase: z.enum(["commentary", "final_answer"]).nullable().default(null),
      content: z.array(textPartSchema),
    }),
    z.object({ type: z.literal("function_call"), id: z.string(), call_id: z.string(), name: z.string() }),
  ]),
);

type Output = Pick<AssistantMessage, "text" | "calls" | "extras"> & { declined: boolean };

function readOutput(output: ResponseOutputItem[]): Output {
  const messages = output.filter((item) => item.type === "message");
  const answers = messages.filter(({ phase }) => phase !== "commentary");
  const parts = (answers.length > 0 ? answers : messages).flatMap(({ content }) => content);
  return {
    text: parts.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join(""),
    declined: parts.some(({ type }) => type === "refusal"),
    calls: output
      .filter((item) => item.type === "function_call")
      .map((item) => callSchema.parse(item))
      .map(({ call_id, ...call }) => ({ id: call_id, ...call, extras: {} })),
    extras: { items: replayableSchema.safeParse(output).data ?? null },
  };
}

function inputItemsOf(message: Message): ResponseInputItem[] {
  switch (message.role) {
    case "user": {
      const images = (message.images ?? []).map((image) => ({
        type: "input_image" as const,
        detail: "auto" as const,
        image_url: dataUrl(image),
      }));
      return [{ role: "user", content: [{ type: "input_text", text: message.text }, ...images] }];
    }
    case "assistant":
      return replayedItems(message) ?? plainItems(message);
    case "tool":
      return [{ type: "function_call_output", call_id: message.call.id, output: message.text }];
  }
}

/** The server pairs each reasoning item with the item after it, so all go back, in order and with their ids. */
function replayedItems({ extras, calls }: AssistantMessage): ResponseInputItem[] | undefined {
  return replayableSchema.safeParse(extras.items).data?.map((item) => {
    if (item.type === "reasoning") return item;
    if (item.type === "function_call") {
      const call = calls.find(({ id }) => id === item.call_id);
      return { ...item, name: call?.name ?? item.name, arguments: call?.arguments ?? "{}" };
    }
    const content = item.content.map((part) => ({ ...part, annotations: [] }));
    return { ...item, phase: item.phase ?? undefined, content };
  });
}

function plainItems({ text, calls }: AssistantMessage): ResponseInputItem[] {
  return [
    ...(text ? [{ role: "assistant" as const, content: text }] : []),
    ...calls.map(({ id, name, arguments: written }) => ({
      type: "function_call" as const,
      call_id: id,
      name,
      arguments: written,
    })),
  ];
}
