import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { Json } from "../../../shared/json.ts";
import { filesIn } from "../../../shared/run/tool-file.ts";
import type { FileHandles } from "../../agent/index.ts";
import { putBlob, readBlob } from "../../platform/blobs/index.ts";
import { cleanFileName, cleanMime, fromToolFile, sendDownload, toToolFile } from "../../platform/content/index.ts";
import { storableText } from "../../platform/db/index.ts";
import { Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import { requireChat } from "./read-chat.ts";
import type { Turn } from "./turn/turn.ts";

/** A file's id is what follows this in its handle. */
const HANDLE = "file:";

/** Stores the files in a tool's result, and shows each in the chat. */
export async function keepFiles({ journal }: Turn, handles: FileHandles, result: Json, step: string): Promise<void> {
  const files = filesIn(result);
  if (files.length === 0) return;
  await journal.commit(`${step}-files`, z.null(), async ({ db, chat, messages }) => {
    for (const file of files) {
      const { hash, size } = await putBlob(db, fromToolFile(file).bytes);
      const id = handles.handleFor(file).slice(HANDLE.length);
      const facts = { id, name: cleanFileName(file.name), mime: cleanMime(file.mime), size };
      await db
        .insertInto("chat_files")
        .values({ ...facts, chat_id: chat.id, blob_hash: hash })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      messages.push({ role: "file", text: facts.name, file: facts });
    }
    return null;
  });
}

/** Brings back the files of earlier messages that a model's arguments name. */
export async function recallFiles({ db, chat }: Turn, handles: FileHandles, args: Json): Promise<void> {
  const written = JSON.stringify(args);
  if (!written.includes(HANDLE)) return;
  const kept = await db.selectFrom("chat_files").selectAll().where("chat_id", "=", chat.id).execute();
  for (const { id, name, mime, blob_hash } of kept) {
    if (!written.includes(HANDLE + id) || handles.find(HANDLE + id)) continue;
    const file = toToolFile({ name, mime, bytes: await readBlob(db, blob_hash) });
    handles.offer(id, () => file);
  }
}

const THE_FILE = [{ status: 200, type: "*/*", description: "The file" }];

export function registerChatFileRoute(fastify: FastifyInstance, { db }: Services): void {
  fastify.get<{ Params: { id: string; file: string } }>(
    "/api/chats/:id/files/:file/download",
    { config: { summary: "Download a file that a tool returned in a chat", reply: THE_FILE } },
    async (request, reply) => {
      const chat = await requireChat(db, requestActor(request), request.params.id);
      const file = await db
        .selectFrom("chat_files")
        .selectAll()
        .where((eb) => eb.and({ chat_id: chat.id, id: storableText(request.params.file) }))
        .executeTakeFirst();
      if (!file) throw new Refusal("not_found", "This chat has no such file.");
      return sendDownload(reply, db, { ...file, format: "file" });
    },
  );
}
