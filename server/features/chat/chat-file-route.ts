import type { FastifyInstance } from "fastify";
import { sendDownload } from "../../platform/content/index.ts";
import { storableText } from "../../platform/db/index.ts";
import { Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import { requireChat } from "./read-chat.ts";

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
