import { type Db, storableText } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { changeChat, enqueueTurn } from "./chat-change.ts";
import { endTurn } from "./turn/end-turn.ts";

const LONGEST_TITLE = 80;

/** Starts a turn. Writing instead of answering a call's approval cancels that call. */
export function sendMessage(db: Db, id: string, text: string): Promise<void> {
  return changeChat(db, id, async (change) => {
    const { chat } = change;
    if (chat.status === "working") {
      throw new Refusal("conflict", "The last message is still being answered. Wait for that, or stop it.");
    }
    if (chat.status === "waiting") await endTurn(change);
    chat.turn += 1;
    chat.title ||= titleOf(text);
    change.messages.push({ role: "user", text });
    await enqueueTurn(change);
  });
}

/** The turn has ended when this returns, whichever process works on it: that one can write nothing more. */
export function stopTurn(db: Db, id: string): Promise<void> {
  return changeChat(db, id, async (change) => {
    if (change.chat.status === "idle") return;
    await endTurn(change, { role: "notice", level: "info", text: "Stopped." });
  });
}

function titleOf(text: string): string {
  const characters = [...text.replace(/\s+/g, " ")];
  return storableText(characters.slice(0, LONGEST_TITLE).join("") + (characters.length > LONGEST_TITLE ? "…" : ""));
}
