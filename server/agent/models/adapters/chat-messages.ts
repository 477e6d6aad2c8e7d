import { createHash } from "node:crypto";
import type { ChatCompletionMessageParam } from "openai/resources";
import type { Message, ModelRequest } from "../conversation.ts";
import { dataUrl } from "./adapter.ts";

/** Mistral takes no other. A history holds others when a second model goes on from the first. */
const SHORT_ID = /^[a-zA-Z\d]{9}$/;
const FILLER = "(no reply)";

type Conversation = Pick<ModelRequest, "system" | "messages" | "refused">;

export function chatMessages({ system, messages, refused }: Conversation): ChatCompletionMessageParam[] {
  const history = refused.includes("message_order") ? messages.flatMap(withReplyBeforeUser) : messages;
  return [{ role: "system", content: system }, ...history.map((message) => wireMessage(message, refused))];
}

/** The names under which a server may refuse something in the history that can be sent in another way. */
export function expendableInHistory(messages: Message[]): string[] {
  return messages.flatMap((message) =>
    message.role === "assistant"
      ? [
          ...Object.keys(message.extras),
          ...(message.calls.some(({ id }) => !SHORT_ID.test(id)) ? ["tool_call_id"] : []),
          "message_order",
        ]
      : [],
  );
}

/** Mistral refuses an empty reply, and a user's message straight after a tool's result. */
function withReplyBeforeUser(message: Message, index: number, all: Message[]): Message[] {
  if (message.role === "assistant" && !message.text && message.calls.length === 0) {
    return [{ ...message, text: FILLER }];
  }
  if (message.role !== "user" || all[index - 1]?.role !== "tool") return [message];
  return [{ role: "assistant", text: FILLER, calls: [], extras: {}, origin: "" }, message];
}

function wireMessage(message: Message, refused: string[]): ChatCompletionMessageParam {
  switch (message.role) {
    case "user": {
      const { text, images = [] } = message;
      const parts = images.map((image) => ({ type: "image_url" as const, image_url: { url: dataUrl(image) } }));
      return { role: "user", content: parts.length > 0 ? [{ type: "text", text }, ...parts] : text };
    }
    case "assistant": {
      const calls = message.calls.map(({ id, name, arguments: written, extras }) => ({
        ...extras,
        id: wireId(id, refused),
        type: "function" as const,
        function: { name, arguments: written },
      }));
      const extras = Object.fromEntries(Object.entries(message.extras).filter(([key]) => !refused.includes(key)));
      if (calls.length === 0) return { ...extras, role: "assistant", content: message.text };
      return { ...extras, role: "assistant", content: message.text || null, tool_calls: calls };
    }
    case "tool":
      return { role: "tool", tool_call_id: wireId(message.call.id, refused), content: message.text };
  }
}

function wireId(id: string, refused: string[]): string {
  if (!refused.includes("tool_call_id") || SHORT_ID.test(id)) return id;
  return createHash("sha256").update(id).digest("hex").slice(0, 9);
}
