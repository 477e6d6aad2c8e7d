import { CHAT_NAMESPACE } from "../../../shared/chat/chat-updates.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { ANSWER_CHAT } from "./chat-change.ts";
import { registerChatFileRoute } from "./chat-files.ts";
import { deleteChats } from "./chats.ts";
import { chatsRouter } from "./chats-router.ts";
import { serveChatSockets } from "./read-chat.ts";
import { answerChat } from "./turn/answer-chat.ts";
import { showChatCost } from "./turn/chat-journal.ts";

export const chatFeature = {
  topic: "Chat",
  routers: { chats: chatsRouter },
  routes: registerChatFileRoute,
  sockets: (io, services) => serveChatSockets(io.of(CHAT_NAMESPACE), services),
  programs: (services) => ({ [ANSWER_CHAT]: (lease, worker) => answerChat(services, lease, worker) }),
  onCharged: showChatCost,
  async dependents({ db, member }): Promise<Dependent[]> {
    const chats = await db.selectFrom("chats").select("id").where("user_id", "=", member.id).execute();
    return chats.length > 0 ? [{ kind: "chat", name: "Their own chats", fate: "ends", count: chats.length }] : [];
  },
  onMemberRemoved: (trx, { member }) => deleteChats(trx, { user_id: member.id }),
  async onRestored(trx): Promise<void> {
    await trx
      .updateTable("chat_proposals")
      .set({ is_sent: true })
      .where((eb) => eb.and({ kind: "call", status: "approved" }))
      .execute();
  },
} satisfies Feature;
