import { chatSummarySchema, type MessageBody } from "../../../../shared/chat/chat.ts";
import { DEATH_LIMIT } from "../../../../shared/run/decide.ts";
import { StageFailure } from "../../../../shared/run/run-error.ts";
import { PagedTexts, withAdviceForChat } from "../../../agent/index.ts";
import {
  HandOver,
  type Lease,
  LeaseLost,
  loadSteps,
  revokeLease,
  type StopSignals,
  type WorkerContext,
} from "../../../kernel/index.ts";
import { isConnectionLoss } from "../../../platform/db/index.ts";
import { Refusal, type Services } from "../../../platform/rpc/index.ts";
import { findUser } from "../../accounts/index.ts";
import { loadDirectory } from "../../groups/index.ts";
import { describeTables } from "../../stored-tables/index.ts";
import { readVariables } from "../../variables/index.ts";
import { type ChatChange, changeChat, enqueueTurn } from "../chat-change.ts";
import type { ChatRow } from "../tables.ts";
import { ChatJournal, TURN } from "./chat-journal.ts";
import { endTurn } from "./end-turn.ts";
import { MOST_REPLIES, runTurn } from "./run-turn.ts";
import { AwaitingApproval, QuestionsAsked } from "./turn.ts";

/** Saving an App changes both, and a later pass over the turn must not see that. */
const openingSchema = chatSummarySchema.pick({ kind: true, app_id: true });

type ChatServices = Pick<Services, "db" | "log" | "features" | "skills" | "capabilities" | "models">;

/** The program of a chat's lease. A turn is resumed like a stage: from the top, over its journal. */
export async function answerChat(services: ChatServices, lease: Lease, { signals }: WorkerContext): Promise<void> {
  try {
    const chat = await changeChat(services.db, lease.id, (change) => begin(change, lease));
    if (chat) await work(services, chat, lease, signals);
  } catch (error) {
    // Its chat was deleted.
    if (!(error instanceof Refusal)) throw error;
  }
}

async function begin(change: ChatChange, lease: Lease): Promise<ChatRow | undefined> {
  await lease.fence(change.db);
  if (lease.deaths >= DEATH_LIMIT) {
    const text = `The server stopped ${lease.deaths} times at the same point of this reply, so it was not tried again.`;
    await endTurn(change, { role: "notice", level: "error", code: "worker_crashed", text });
    return undefined;
  }
  change.messages.push({ role: "delta", text: "", reasoning: "", restart: true });
  return change.chat;
}

async function work(services: ChatServices, chat: ChatRow, lease: Lease, signals: StopSignals): Promise<void> {
  const { db, log } = services;
  const steps = await loadSteps(db, lease.id, TURN);
  const journal = new ChatJournal(services, chat, lease, steps, AbortSignal.any([lease.lost, signals.leaving]));
  try {
    const actor = await findUser(db, { id: chat.user_id });
    if (!actor) throw new Refusal("forbidden", "This account has been closed.");
    const skills = await services.skills.list(actor.id);
    const capabilities = {
      ...services.capabilities,
      directory: await loadDirectory(db),
      skills: services.skills.describe(actor.id),
      tables: await describeTables(db, actor),
      variables: await readVariables(db),
    };
    const opening = await journal.commit("opening", openingSchema, async () => openingSchema.parse(chat));
    const effectSignal = AbortSignal.any([lease.lost, signals.gone]);
    const turn = { db, actor, capabilities, skills, journal, effectSignal, pagedTexts: new PagedTexts() };
    await runTurn({ ...turn, chat: { ...chat, ...opening } }, services.models);
    await journal.write(endTurn);
  } catch (error) {
    if (error instanceof LeaseLost || isConnectionLoss(error)) throw error;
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
  await revokeLease(db, chat.id);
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
