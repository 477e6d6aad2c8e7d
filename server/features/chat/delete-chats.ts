import type { Db } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/pubsub.ts";
import { CHAT_CHANNELS } from "./chat-change.ts";

/** One of a person's chats, or all. A turn under way stops. */
export async function deleteChats(db: Db, match: { user_id: string; id?: string }): Promise<void> {
  const gone = await db
    .deleteFrom("chats")
    .where((eb) => eb.and(match))
    .returning(["id", "status"])
    .execute();
  for (const { id, status } of gone) {
    if (status === "working") await publish(db, CHAT_CHANNELS.interrupted, id);
    await publish(db, CHAT_CHANNELS.changed, id);
  }
}
