import { sql } from "kysely";
import type { MessageBody } from "../../../../shared/chat/chat.ts";
import { type Draft, NO_DRAFT, withDelta } from "../../../../shared/chat/chat-updates.ts";
import { previewArguments } from "../../../../shared/run/preview.ts";
import { deleteSteps, revokeLease } from "../../../kernel/index.ts";
import type { ChatChange } from "../chat-change.ts";
import { settleLooseEdits } from "./loose-edits.ts";

export const UNKNOWN_OUTCOME =
  "The call was sent, but no answer was stored, so it may or may not have happened. It was not sent again. Tell the user, and do not repeat it unless they ask.";

/** Ends the turn wherever it stands. What had been written of a reply is kept, and no edit is dropped unsaid. */
export async function endTurn(change: ChatChange, last?: MessageBody): Promise<void> {
  const { db, chat, messages } = change;
  await revokeLease(db, chat.id);
  const draft = await dropDeltas(change);
  if (draft.text.trim()) messages.push({ role: "assistant", ...draft });
  await closeCalls(change, await deleteSteps(db, chat.id));
  await settleLooseEdits(change);
  if (last) messages.push(last);
  chat.status = "idle";
}

/** Deletes the parts of the reply under way, and returns what they came to. */
export async function dropDeltas(change: ChatChange): Promise<Draft> {
  const stored = await change.db
    .deleteFrom("chat_messages")
    .where((eb) => eb.and({ chat_id: change.chat.id, role: "delta" }))
    .returning(["seq", "body"])
    .execute();
  const rows = [...stored.sort((a, b) => a.seq - b.seq).map(({ body }) => body), ...change.messages];
  const kept = change.messages.filter(({ role }) => role !== "delta");
  change.messages.splice(0, change.messages.length, ...kept);
  return rows.filter((row) => row.role === "delta").reduce(withDelta, NO_DRAFT);
}

/** A call with no step in the journal has no answer: it either never left, or nobody knows what became of it. */
async function closeCalls({ db, chat, messages }: ChatChange, steps: string[]): Promise<void> {
  const closed = await db
    .updateTable("chat_proposals")
    .set((eb) => ({
      status: eb
        .case()
        .when("is_sent", "=", true)
        .then("unknown" as const)
        .else("cancelled" as const)
        .end(),
    }))
    .where((eb) => eb.and({ chat_id: chat.id, turn: chat.turn, kind: "call" }))
    .where("status", "in", ["pending", "approved"])
    .where(sql<boolean>`step <> all(${steps})`)
    .returning(["call", "is_sent"])
    .execute();
  for (const { call, is_sent } of closed) {
    const text = is_sent ? UNKNOWN_OUTCOME : "The call was cancelled before it was sent.";
    if (call)
      messages.push({ role: "tool", tool: call.tool, arguments: previewArguments(call.arguments), ok: false, text });
  }
}
