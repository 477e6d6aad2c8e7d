import { z } from "zod";
import { NO_USAGE } from "../../../shared/run/usage.ts";
import { revokeLease } from "../../kernel/index.ts";
import { type Db, inTransaction, newId } from "../../platform/db/index.ts";
import { publishAll } from "../../platform/pubsub/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { requireOwnRun, requireRevisable } from "../runs/index.ts";
import { CHAT_CHANGED } from "./chat-change.ts";
import type { ChatRow } from "./tables.ts";

export const newChatSchema = z.strictObject({
  app_id: z.string().nullish().describe("To edit this App"),
  execution_id: z.string().nullish().describe("To debug this run"),
  artifact_id: z.string().nullish().describe("To edit this artifact"),
  build: z.boolean().optional().describe("With none of those: starts in the builder, not in plain chat"),
});
type NewChat = z.output<typeof newChatSchema>;

type Subject = Pick<ChatRow, "kind"> & Partial<Pick<ChatRow, "app_id" | "run_id" | "artifact_id">>;

export async function createChat(db: Db, actor: Actor, request: NewChat): Promise<string> {
  const subject = await subjectOf(db, actor, request);
  const { app_id, execution_id } = request;
  if ((app_id && app_id !== subject.app_id) || (execution_id && execution_id !== subject.run_id)) {
    throw new Refusal("invalid", "These do not belong together. Give one of app_id, execution_id and artifact_id.");
  }
  const id = newId("chat");
  await db
    .insertInto("chats")
    .values({ id, user_id: actor.id, usage: JSON.stringify(NO_USAGE), ...subject })
    .execute();
  return id;
}

/** One of a person's chats, or all. A turn under way stops. */
export async function deleteChats(db: Db, match: { user_id: string; id?: string }): Promise<void> {
  await inTransaction(db, async (trx) => {
    const chats = await trx
      .selectFrom("chats")
      .select(["id", "status"])
      .where((eb) => eb.and(match))
      .forUpdate()
      .execute();
    for (const { id, status } of chats) if (status === "working") await revokeLease(trx, id);
    await trx
      .deleteFrom("chats")
      .where((eb) => eb.and(match))
      .execute();
    await publishAll(
      trx,
      chats.map(({ id }) => [CHAT_CHANGED, id]),
    );
  });
}

async function subjectOf(db: Db, actor: Actor, request: NewChat): Promise<Subject> {
  const { app_id, execution_id, artifact_id, build } = request;
  if (artifact_id) {
    const { run } = await requireRevisable(db, actor, artifact_id);
    return { kind: "artifact", app_id: run.app_id, run_id: run.id, artifact_id };
  }
  if (execution_id) {
    const run = await requireOwnRun(db, actor, execution_id);
    await requireApp(db, actor, run.app_id, "read");
    return { kind: "debug", app_id: run.app_id, run_id: run.id };
  }
  if (app_id) return { kind: "edit", app_id: (await requireApp(db, actor, app_id, "read")).id };
  return { kind: build ? "build" : "plain" };
}
