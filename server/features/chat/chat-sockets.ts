import type { DefaultEventsMap, Namespace } from "socket.io";
import { z } from "zod";
import type { ChatClientEvents, ChatServerEvents } from "../../../shared/chat/chat-updates.ts";
import { watchNews } from "../../kernel/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { CHAT_CHANGED } from "./chat-change.ts";
import { readUpdate, requireChat } from "./read-chat.ts";

type ChatNamespace = Namespace<ChatClientEvents, ChatServerEvents, DefaultEventsMap, { actor: Actor }>;

const unwatchSchema = z.object({ chat_id: z.string().regex(/^\w+$/) });
const watchSchema = unwatchSchema.extend({ after: z.int32().min(0) });

/** A page shows one chat at a time, so a socket's new watch ends its last. */
export function serveChatSockets(namespace: ChatNamespace, { db, pubsub, log }: Services): void {
  namespace.on("connection", (socket) => {
    let watch: { chatId: string; controller: AbortController } | undefined;

    socket.on("watch", async (request, reply) => {
      const parsed = watchSchema.safeParse(request);
      if (typeof reply !== "function") return;
      if (!parsed.success) return reply({ ok: false });
      const { chat_id, after } = parsed.data;
      watch?.controller.abort();
      watch = { chatId: chat_id, controller: new AbortController() };
      const { signal } = watch.controller;
      try {
        await requireChat(db, socket.data.actor, chat_id);
        reply({ ok: true });
        let seen: number | undefined;
        for await (const _ of watchNews(pubsub, CHAT_CHANGED, chat_id, signal)) {
          const update = await readUpdate(db, chat_id, seen ?? after, seen === undefined);
          seen = update.rows.at(-1)?.seq ?? seen ?? after;
          if (!signal.aborted) socket.emit("update", update);
        }
      } catch (error) {
        if (error instanceof Refusal) return reply({ ok: false });
        log.warn({ err: error, chat_id }, "A chat could not be followed");
        // The client reconnects, and goes on from its last number.
        socket.conn.close();
      }
    });
    socket.on("unwatch", (request) => {
      if (unwatchSchema.safeParse(request).data?.chat_id === watch?.chatId) watch?.controller.abort();
    });
    socket.on("disconnect", () => watch?.controller.abort());
  });
}
