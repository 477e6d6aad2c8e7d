import { type RawBuilder, sql } from "kysely";
import type { DefaultEventsMap, Namespace } from "socket.io";
import { z } from "zod";
import type { Chat, ChatSummary } from "../../../shared/chat/chat.ts";
import type { ChatClientEvents, ChatServerEvents, ChatUpdate, NumberedRow } from "../../../shared/chat/chat-updates.ts";
import { watchNews } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import {
  type Actor,
  type Context,
  type Page,
  pageInput,
  Refusal,
  type Services,
  toPage,
} from "../../platform/rpc/index.ts";
import { waitUntil } from "../runs/index.ts";
import { CHAT_CHANGED, noSuchChat } from "./chat-change.ts";
import type { ChatRow } from "./tables.ts";

const storedText = z.string().transform(storableText);

export const chatFilterSchema = z.object({
  ...pageInput,
  app_id: storedText.optional(),
  artifact_id: storedText.optional(),
});

/** A chat may hold its maker's private data, so it is open to them alone. */
export async function requireChat(db: Db, actor: Actor, id: string): Promise<ChatRow> {
  return db
    .selectFrom("chats")
    .selectAll()
    .where((eb) => eb.and({ id: storableText(id), user_id: actor.id }))
    .executeTakeFirstOrThrow(noSuchChat);
}

/** The most recently used first. One in which nothing has been said is left out. */
export async function listChats(
  db: Db,
  actor: Actor,
  { limit, cursor, artifact_id, ...about }: z.output<typeof chatFilterSchema>,
): Promise<Page<ChatSummary>> {
  const after = storableText(cursor ?? "");
  const rows = await db
    .selectFrom("chats")
    .selectAll()
    .where((eb) => eb.and({ user_id: actor.id, ...about }))
    .where("turn", ">", 0)
    .$if(artifact_id !== undefined, (query) => query.where(editsOrMade(artifact_id ?? "")))
    .$if(after !== "", (query) =>
      query.where(sql<boolean>`(updated_at, id) < (select updated_at, id from chats where id = ${after})`),
    )
    .orderBy("updated_at", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows.map(toSummary), limit, ({ id }) => id);
}

/** A chat that began with this artifact, or made it as a revision. */
function editsOrMade(id: string): RawBuilder<boolean> {
  // Postgres cannot look inside JSON that holds the escape of NUL, so the text is searched.
  return sql`(artifact_id = ${id} or (artifact_id is not null and exists (
    select from chat_messages
    where chat_id = chats.id and role = 'revision' and strpos(body::text, ${`"id":${JSON.stringify(id)}`}) > 0
  )))`;
}

export function readChat(db: Db, id: string): Promise<Chat> {
  return atOneMoment(db, async (trx) => ({
    ...(await readState(trx, id)),
    messages: (await rowsAfter(trx, id, 0)).filter((row) => row.role !== "delta"),
  }));
}

/** A follower's first update must have the state, whatever its rows are. */
function readUpdate(db: Db, id: string, after: number, isFirst: boolean): Promise<ChatUpdate> {
  return atOneMoment(db, async (trx) => {
    const rows = await rowsAfter(trx, id, after);
    const onlyDeltas = !isFirst && rows.length > 0 && rows.every(({ role }) => role === "delta");
    return { chat_id: id, rows, state: onlyDeltas ? undefined : await readState(trx, id) };
  });
}

function atOneMoment<T>(db: Db, read: (trx: Db) => Promise<T>): Promise<T> {
  return db.transaction().setIsolationLevel("repeatable read").execute(read);
}

async function readState(db: Db, id: string): Promise<Omit<Chat, "messages">> {
  const chat = await db.selectFrom("chats").selectAll().where("id", "=", id).executeTakeFirst();
  if (!chat) throw noSuchChat();
  const proposals = await db
    .selectFrom("chat_proposals")
    .select(["id", "kind", "status", "summary", "base_version", "saved_version", "call"])
    .select(sql<boolean>`base_draft is not null`.as("to_draft"))
    .where("chat_id", "=", id)
    .orderBy("created_at")
    .execute();
  return { ...toSummary(chat), proposals };
}

async function rowsAfter(db: Db, id: string, after: number): Promise<NumberedRow[]> {
  const rows = await db
    .selectFrom("chat_messages")
    .select(["seq", "body"])
    .where("chat_id", "=", id)
    .where("seq", ">", after)
    .orderBy("seq")
    .execute();
  return rows.map(({ seq, body }) => ({ id: `msg_${seq}`, seq, ...body }));
}

function toSummary({ id, kind, title, status, app_id, run_id, artifact_id, usage, updated_at }: ChatRow): ChatSummary {
  const about = { app_id, execution_id: run_id, artifact_id };
  return { id, kind, title, status, ...about, usage, updated_at: updated_at.toISOString() };
}

export const waitShape = {
  wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for the reply to end or need an approval"),
};

export async function chatAfterWaiting(ctx: Context, id: string, seconds: number | undefined): Promise<Chat> {
  await waitUntil(ctx, { channel: CHAT_CHANGED, id, seconds }, async () => {
    const chat = await ctx.db.selectFrom("chats").select("status").where("id", "=", id).executeTakeFirst();
    return chat?.status !== "working";
  });
  return readChat(ctx.db, id);
}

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
