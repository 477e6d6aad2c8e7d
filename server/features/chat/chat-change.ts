import { sql } from "kysely";
import { stringifyJson } from "../../../shared/json.ts";
import { scheduleLease } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { ChatRow, RowBody } from "./tables.ts";

/** Carries a chat's id. */
export const CHAT_CHANGED = "chat";

/** The program of a chat's lease. */
export const ANSWER_CHAT = "answer_chat";

/** One transaction on a locked chat. What is set in `chat` and pushed to `messages` is stored when it ends. */
export interface ChatChange {
  db: Db;
  chat: ChatRow;
  messages: RowBody[];
}

export function noSuchChat(): Refusal {
  return new Refusal("not_found", "There is no such chat, or it is not yours to see.");
}

/** The lock numbers a chat's rows in the order of their commits, so a follower can miss none. */
export function changeChat<T>(db: Db, id: string, work: (change: ChatChange) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (trx) => {
    const chat = await trx.selectFrom("chats").selectAll().where("id", "=", id).forNoKeyUpdate().executeTakeFirst();
    if (!chat) throw noSuchChat();
    const change: ChatChange = { db: trx, chat, messages: [] };
    const result = await work(change);
    await store(change);
    return result;
  });
}

/** A person's chats have a queue of their own, so a reply never waits for their runs. */
export async function enqueueTurn({ db, chat }: ChatChange): Promise<void> {
  chat.status = "working";
  await scheduleLease(db, { id: chat.id, chat_id: chat.id, program: ANSWER_CHAT, queue: `chat ${chat.user_id}` });
}

async function store({ db, chat, messages }: ChatChange): Promise<void> {
  const { id, kind, title, app_id, status, turn } = chat;
  const rows = messages.map((body, index) => ({
    chat_id: id,
    seq: chat.last_seq + index + 1,
    turn,
    role: body.role,
    body: stringifyJson(body),
  }));
  if (rows.length > 0) await db.insertInto("chat_messages").values(rows).execute();
  await db
    .updateTable("chats")
    .set({ kind, title, app_id, status, turn })
    .set({ last_seq: chat.last_seq + rows.length, usage: JSON.stringify(chat.usage), updated_at: sql`now()` })
    .where("id", "=", id)
    .execute();
  await publish(db, CHAT_CHANGED, id);
}
