import type { ChatCompletionCreateParamsStreaming } from "openai/resources";
import { z } from "zod";
import { type JsonObject, jsonValue } from "../../../../shared/json.ts";
import type { ModelClient } from "../client.ts";
import type { ModelReply, ModelRequest, TokenCounts } from "../conversation.ts";
import { type Adapter, type AdapterReply, UNFINISHED, withinToolLimit } from "./adapter.ts";
import { assembleCalls, type CallPiece, callPieceSchema, mergeExtras } from "./chat-calls.ts";
import { chatMessages, expendableInHistory } from "./chat-messages.ts";
import { readUsage } from "./usage.ts";

const partSchema = z.object({ text: z.string().optional() });

/** Mistral's reasoning models send their thinking as a part of the content. */
const contentSchema = z
  .union([
    z.string().transform((text) => [{ text, thinking: [] }]),
    z.array(partSchema.extend({ thinking: z.array(partSchema).catch([]) })),
  ])
  .nullish()
  .transform((parts) => ({
    text: joinText(parts ?? []),
    thinking: joinText((parts ?? []).flatMap(({ thinking }) => thinking)),
  }));

const deltaSchema = z
  .object({
    role: z.string().nullish(),
    content: contentSchema,
    refusal: z.string().nullish(),
    tool_calls: z.array(callPieceSchema).nullish(),
  })
  .catchall(jsonValue);

/** Compatible servers follow the SDK's types only loosely. */
const chunkSchema = z.object({
  choices: z.array(z.object({ delta: deltaSchema.nullish(), finish_reason: z.string().nullish() })).nullish(),
  usage: z.unknown().optional(),
  /** Where Groq puts the counts, and the reason why it stopped a stream early. */
  x_groq: z.object({ usage: z.unknown().optional(), error: z.string().nullish() }).nullish().catch(null),
});

export const chatCompletions: Adapter = withinToolLimit({ stream, expendable });

async function stream(client: ModelClient, model: string, request: ModelRequest): Promise<AdapterReply> {
  const chunks = client.events("/chat/completions", bodyOf(model, request), request.signal);
  const pieces: CallPiece[] = [];
  let text = "";
  let extras: JsonObject = {};
  let tokens: TokenCounts | null = null;
  let finish: string | undefined;
  let refusing = false;

  for await (const chunk of chunks) {
    const { choices, usage, x_groq } = chunkSchema.parse(chunk);
    if (x_groq?.error) throw new Error(x_groq.error);
    tokens = readUsage(usage) ?? readUsage(x_groq?.usage) ?? tokens;
    finish = choices?.[0]?.finish_reason || finish;
    if (!choices?.[0]?.delta) continue;
    const { role: _, content, refusal, tool_calls, ...others } = choices[0].delta;
    const written = content.text + (refusal ?? "");
    text += written;
    refusing ||= Boolean(refusal);
    pieces.push(...(tool_calls ?? []));
    if (tool_calls) request.onArguments?.(tool_calls.map((piece) => piece.arguments).join(""));
    if (Object.keys(others).length > 0) extras = mergeExtras(extras, others);
    const reasoning = others.reasoning_content ?? others.reasoning;
    request.onDelta({ text: written, reasoning: typeof reasoning === "string" ? reasoning : content.thinking });
  }
  if (!finish || finish === "error" || finish === "abort") throw new Error(UNFINISHED);
  return { text, calls: assembleCalls(pieces), extras, tokens, ending: refusing ? "declined" : endingOf(finish) };
}

function joinText(parts: z.output<typeof partSchema>[]): string {
  return parts.map(({ text }) => text ?? "").join("");
}

function endingOf(finishReason: string): ModelReply["ending"] {
  if (/length|max_tokens/i.test(finishReason)) return "cut_off";
  return finishReason === "content_filter" ? "declined" : "finished";
}

function expendable({ temperature, maxOutputTokens, messages, tools, replySchema }: ModelRequest): string[] {
  return [
    "stream_options",
    ...(temperature === undefined ? [] : ["temperature"]),
    ...(maxOutputTokens === undefined ? [] : ["max_tokens"]),
    ...(replySchema ? ["response_format"] : []),
    ...(tools.length > 0 ? ["reasoning_effort"] : []),
    ...expendableInHistory(messages),
  ];
}

function bodyOf(model: string, request: ModelRequest): ChatCompletionCreateParamsStreaming {
  const { tools, refused, temperature, maxOutputTokens } = request;
  const schema = refused.includes("response_format") ? undefined : request.replySchema;
  return {
    model,
    stream: true,
    messages: chatMessages(request),
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    // Local servers follow either the tools' grammar or the schema's, not both.
    tool_choice: schema && tools.length > 0 ? "none" : undefined,
    response_format: schema && { type: "json_schema", json_schema: { name: "reply", schema } },
    // GPT-5.6 reasons unless it is told not to, and over this protocol refuses to do so with tools.
    reasoning_effort: refused.includes("reasoning_effort") && tools.length > 0 ? "none" : undefined,
    stream_options: refused.includes("stream_options") ? undefined : { include_usage: true },
    temperature: refused.includes("temperature") ? undefined : temperature,
    [refused.includes("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
  };
}
