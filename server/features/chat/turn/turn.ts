import type { Agent, PagedTexts } from "../../../agent/index.ts";
import type { Skill } from "../../../kernel/index.ts";
import type { Caller } from "../../apps/index.ts";
import type { ChatRow } from "../tables.ts";
import type { ChatJournal } from "./chat-journal.ts";

/** One pass over the answer to one message. It has its user's rights, as they are now. */
export interface Turn extends Caller {
  /** As it was when the turn began. */
  chat: ChatRow;
  journal: ChatJournal;
  pagedTexts: PagedTexts;
  skills: Skill[];
  /** Outlasts the journal's signal when the worker is stopping, so that a write in flight can be answered. */
  effectSignal: AbortSignal;
}

/** What one kind of chat gives the agent loop. */
export interface Brief extends Pick<Agent<null>, "system" | "tools" | "needsTools" | "conclude"> {
  /** What the chat is about, marked as data. It goes before the user's message. */
  context: string[];
}

/** Thrown through the loop: a call needs the user's approval. */
export class AwaitingApproval extends Error {}

/** Thrown through the loop: the builder has asked its questions or made its own reply, and the next word is the user's. */
export class QuestionsAsked extends Error {}
