import type OpenAI from "openai";
import { APIError } from "openai";
import type { Response, ResponseCreateParamsStreaming } from "openai/resources/responses/responses";
import { z } from "zod";
import { withMarks } from "../client.ts";
import type { ModelReply, ModelRequest } from "../conversation.ts";
import { type Adapter, type AdapterReply, UNFINISHED } from "./adapter.ts";
import { inputItemsOf, readOutput } from "./responses-items.ts";
import { withinToolLimit } from "./tool-limit.ts";
import { readUsage } from "./usage.ts";

/** Compatible servers follow the SDK's types only loosely. The whole text comes again with the last event. */
const deltaSchema = z.string().catch("");

export const responses: Adapter = withinToolLimit({ stream, expendable });

async function stream(client: OpenAI, model: string, request: ModelRequest): Promise<AdapterReply> {
  const events = await client.responses.create(bodyOf(model, withMarks(request)), { signal: request.signal });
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
