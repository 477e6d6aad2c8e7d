import { z } from "zod";
import { chatSummarySchema, type MessageBody } from "../../../../shared/chat/chat.ts";
import { StageFailure } from "../../../../shared/run/run-error.ts";
import { PagedTexts, withAdviceForChat } from "../../../agent/index.ts";
import { DEATH_LIMIT } from "../../../kernel/advance.ts";
import { ClaimLost, HandOver } from "../../../kernel/interruptions.ts";
import type { Crew } from "../../../kernel/job.ts";
import { isConnectionLoss } from "../../../platform/db/index.ts";
import { Refusal, type Services } from "../../../platform/rpc/index.ts";
import { findUser } from "../../accounts/index.ts";
import { CHAT_CHANNELS, type ChatChange, changeChat } from "../chat-change.ts";
import type { ChatRow } from "../tables.ts";
import { ChatJournal } from "./chat-journal.ts";
import { endTurn } from "./end-turn.ts";
import { enqueueTurn } from "./queue.ts";
import { MOST_REPLIES, runTurn } from "./run-turn.ts";
import { AwaitingApproval, QuestionsAsked } from "./turn.ts";

const payloadSchema = z.object({ chat_id: z.string() });
/** Saving an App changes both, and a later pass over the turn must not see that. */
const openingSchema = chatSummarySchema.pick({ kind: true, app_id: true });

/** The job that works on a chat's turn. It is resumed like a stage: from the top, over its journal. */
export async function answerChat(services: Services, crew: Crew, payload: unknown): Promise<void> {
  const { chat_id } = payloadSchema.parse(payload);
  const interruption = new AbortController();
  let stopListening: (() => void) | undefined;
  try {
    const chat = await changeChat(services.db, chat_id, (change) => claim(change, crew.poolId));
    // Listening any sooner could hear the stop of an earlier turn.
    stopListening = services.pubsub.subscribe(CHAT_CHANNELS.interrupted, (id) => {
      if (id === chat_id) interruption.abort(new ClaimLost());
    });
    if (chat) await work(services, crew, chat, interruption.signal);
  } catch (error) {
    // The turn was stopped, or its chat deleted. After anything else the queue tries again.
    if (!(error instanceof ClaimLost || error instanceof Refusal)) throw error;
  } finally {
    stopListening?.();
  }
}

async function claim(change: ChatChange, poolId: string): Promise<ChatRow | undefined> {
  const { chat, messages } = change;
  if (chat.status !== "working") return undefined;
  if (chat.pool_id !== null) chat.deaths += 1;
  if (chat.deaths >= DEATH_LIMIT) {
    const text = `The server stopped ${chat.deaths} times at the same point of this reply, so it was not tried again.`;
    await endTurn(change, { role: "notice", level: "error", code: "worker_crashed", text });
    return undefined;
  }
  messages.push({ role: "delta", text: "", reasoning: "", restart: true });
  chat.claim += 1;
  chat.pool_id = poolId;
  return chat;
}

async function work(services: Services, crew: Crew, chat: ChatRow, interrupted: AbortSignal): Promise<void> {
  const { db, log } = services;
  const rows = await db.selectFrom("chat_steps").select(["name", "value"]).where("chat_id", "=", chat.id).execute();
  const steps = new Map(rows.map(({ name, value }) => [name, value]));
  const journal = new ChatJournal(db, chat, steps, AbortSignal.any([interrupted, crew.signals.leaving]));
  try {
    const actor = await findUser(db, { id: chat.user_id });
    if (!actor) throw new Refusal("forbidden", "This account has been closed.");
    const skills = await services.skills.list(actor.id);
    const capabilities = { ...services.capabilities, skills: services.skills.describe(actor.id) };
    const opening = await journal.commit("opening", openingSchema, async () => openingSchema.parse(chat));
    const effectSignal = AbortSignal.any([interrupted, crew.signals.gone]);
    const turn = { db, actor, capabilities, skills, journal, effectSignal, pagedTexts: new PagedTexts() };
    await runTurn({ ...turn, chat: { ...chat, ...opening } }, crew.models);
    await journal.write(endTurn);
  } catch (error) {
    if (error instanceof ClaimLost || isConnectionLoss(error)) throw error;
    if (error instanceof HandOver) return journal.write(enqueueTurn);
    if (error instanceof AwaitingApproval) return journal.write(waitForApproval);
    if (error instanceof QuestionsAsked) return journal.write(endTurn);
    const isExpected = error instanceof StageFailure || error instanceof Refusal;
    if (!isExpected) log.error({ err: error, chat_id: chat.id }, "A chat's turn failed");
    await journal.write((change) => endTurn(change, describeFailure(error)));
  }
}

/** The user may have answered already. */
async function waitForApproval(change: ChatChange): Promise<void> {
  const { db, chat } = change;
  const open = await db
    .selectFrom("chat_proposals")
    .select("id")
    .where((eb) => eb.and({ chat_id: chat.id, kind: "call", status: "pending" }))
    .executeTakeFirst();
  if (!open) return enqueueTurn(change);
  chat.status = "waiting";
  chat.pool_id = null;
}

function describeFailure(error: unknown): MessageBody {
  const notice = { role: "notice", level: "error" } as const;
  if (error instanceof Refusal) return { ...notice, text: error.message };
  if (!(error instanceof StageFailure)) {
    return {
      ...notice,
      code: "internal_error",
      text: "Stagecraft met a fault of its own. The server's log has the cause.",
    };
  }
  // The loop's advice for these two is about a stage's goal.
  const { code, message } = error;
  if (code === "step_limit") {
    return { ...notice, code, text: `The model had not finished after ${MOST_REPLIES} steps. Ask for less at a time.` };
  }
  const text = code === "tool_error" ? message.slice(0, message.lastIndexOf("\n")) : withAdviceForChat(message);
  return { ...notice, code, text };
}
