import { undoneEdits } from "../../../../shared/chat/chat.ts";
import { isRecord, stringifyJson } from "../../../../shared/json.ts";
import type { Message, ModelCall } from "../../../agent/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { ChatRow, RowBody } from "../tables.ts";

/** About 20,000 tokens. */
const LONGEST_HISTORY = 80_000;
const LONGEST_OLD_RESULT = 4000;

const UNDONE = "Undone: the reply ended before this edit could be kept.";
const FATES = {
  kept: "Those edits are made, and must not be made a second time.",
  undone: "None of those edits is in effect.",
};

interface History {
  earlier: Message[];
  /** The message to answer. */
  request: string;
  /** Whether the oldest turns had to be left out. */
  isCut: boolean;
}

export async function loadHistory(db: Db, chat: ChatRow): Promise<History> {
  const rows = await db
    .selectFrom("chat_messages")
    .select(["seq", "body"])
    .where("chat_id", "=", chat.id)
    .where("role", "in", ["user", "assistant", "tool", "notice"])
    .orderBy("seq")
    .execute();
  const undone = undoneEdits(rows.flatMap(({ body }) => (body.role === "notice" ? [body] : [])));
  const turns: Message[][] = [];
  for (const { seq, body } of rows) {
    if (body.role === "user") turns.push([]);
    turns.at(-1)?.push(...toMessages(body.role === "tool" && undone.has(seq) ? { ...body, text: UNDONE } : body, seq));
  }
  const request = turns.pop()?.[0]?.text ?? "";
  let length = 0;
  const lastLeftOut = turns.findLastIndex((turn) => {
    length += stringifyJson(turn).length;
    return length > LONGEST_HISTORY;
  });
  return { earlier: turns.slice(lastLeftOut + 1).flatMap(alternating), request, isCut: lastLeftOut >= 0 };
}

function toMessages(body: RowBody, seq: number): Message[] {
  if (body.role === "user") return [{ role: "user", text: body.text }];
  if (body.role === "assistant") return body.text.trim() ? [said(body.text, [])] : [];
  if (body.role === "notice") return body.edits ? [said(`(${body.text} ${FATES[body.edits]})`, [])] : [];
  if (body.role !== "tool") return [];
  // Mistral takes only ids of nine letters and digits.
  const id = `c${String(seq).padStart(8, "0")}`;
  const call = {
    id,
    name: body.tool,
    arguments: stringifyJson(isRecord(body.arguments) ? body.arguments : {}),
    extras: {},
  };
  const isLong = body.text.length > LONGEST_OLD_RESULT;
  const text = isLong
    ? `${body.text.slice(0, LONGEST_OLD_RESULT)}\n[The rest of this old result is left out.]`
    : body.text;
  return [said("", [call]), { role: "tool", call, text }];
}

function said(text: string, calls: ModelCall[]): Message {
  return { role: "assistant", text, calls, extras: {}, origin: "" };
}

/** Some chat templates refuse two replies in a row, and a turn that ends without one. */
function alternating(turn: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of turn) {
    const last = joined.at(-1);
    if (last?.role === "assistant" && message.role === "assistant") {
      joined.splice(-1, 1, said([last.text, message.text].filter(Boolean).join("\n\n"), message.calls));
    } else {
      joined.push(message);
    }
  }
  return joined.at(-1)?.role === "assistant" ? joined : [...joined, said("(The turn ended here.)", [])];
}
