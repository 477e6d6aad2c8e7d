import type { ResponseInputItem, ResponseOutputItem } from "openai/resources/responses/responses";
import { z } from "zod";
import type { AssistantMessage, Message } from "../conversation.ts";
import { dataUrl } from "./adapter.ts";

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

export function readOutput(output: ResponseOutputItem[]): Output {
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

export function inputItemsOf(message: Message): ResponseInputItem[] {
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
