import { z } from "zod";
import type { Chat } from "../../../shared/chat/chat.ts";
import type { Context } from "../../platform/rpc/index.ts";
import { waitUntil } from "../runs/wait-until.ts";
import { CHAT_CHANNELS } from "./chat-change.ts";
import { readChat } from "./read-chat.ts";

export const waitShape = {
  wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for the reply to end or need an approval"),
};

export async function chatAfterWaiting(ctx: Context, id: string, seconds: number | undefined): Promise<Chat> {
  await waitUntil(ctx, { channel: CHAT_CHANNELS.changed, id, seconds }, async () => {
    const chat = await ctx.db.selectFrom("chats").select("status").where("id", "=", id).executeTakeFirst();
    return chat?.status !== "working";
  });
  return readChat(ctx.db, id);
}
