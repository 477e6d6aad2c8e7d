import type OpenAI from "openai";
import type { AssistantMessage, Attachment, ModelReply, ModelRequest } from "../conversation.ts";

export type AdapterReply = Omit<ModelReply, "message"> & Pick<AssistantMessage, "text" | "calls" | "extras">;

/** One wire protocol. */
export interface Adapter {
  /** Makes one attempt. It throws when the stream ends before the server has said that the reply is over. */
  stream(client: OpenAI, model: string, request: ModelRequest): Promise<AdapterReply>;
  /** The parameters that `stream` sends unless they are in `request.refused`. */
  expendable(request: ModelRequest): string[];
}

export const UNFINISHED = "the stream closed before the reply was finished";

export function dataUrl({ mime, bytes }: Attachment): string {
  return `data:${mime};base64,${Buffer.from(bytes).toString("base64")}`;
}
