import type { ArtifactDef } from "../../../../shared/app/stage.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { type Content, contentFromText } from "../../../platform/content/index.ts";
import { addRevision } from "../../runs/index.ts";
import { APP_EDITS } from "../builder/app-edits.ts";
import { propose } from "../builder/hand-in.ts";
import type { ChatChange } from "../chat-change.ts";
import type { LooseEdits } from "../tables.ts";

// An edit is loose from the moment that its tool answers until it is in a proposal or a revision. Loose edits are
// stored apart from the worker that made them, so that whoever ends the turn, in any process, can settle them.

export const REPLACE_TEXT = "replace_text";

const EDITING_TOOLS: ReadonlySet<string> = new Set([REPLACE_TEXT, ...APP_EDITS.map(({ name }) => name)]);

const WORDS = {
  app: {
    kept: "The reply ended early. Its edits so far are kept in the proposed change, which may be incomplete.",
    undone: "The reply ended while its edits left the App with errors, so they were undone.",
  },
  artifact: {
    kept: "The reply ended early. Its edits so far are kept in the new revision, which may be incomplete.",
    undone: "The reply ended while its edits did not fit the result’s type, so they were undone.",
  },
};

/** `edits` is what all the loose edits come to. Call it in the transaction that journals the latest. */
export async function holdLooseEdits({ db, chat }: ChatChange, edits: LooseEdits): Promise<void> {
  await db
    .insertInto("chat_loose_edits")
    .values({ chat_id: chat.id, after_seq: chat.last_seq, edits: stringifyJson(edits) })
    .onConflict((conflict) => conflict.column("chat_id").doUpdateSet(({ ref }) => ({ edits: ref("excluded.edits") })))
    .execute();
}

/** Call it in the transaction that hands them in. */
export async function releaseLooseEdits({ db, chat }: ChatChange): Promise<void> {
  await db.deleteFrom("chat_loose_edits").where("chat_id", "=", chat.id).execute();
}

/** For a turn that ends: keeps its loose edits if they are valid, undoes them if not, and says which. */
export async function settleLooseEdits(change: ChatChange): Promise<void> {
  const { db, chat, messages } = change;
  const loose = await db
    .deleteFrom("chat_loose_edits")
    .where("chat_id", "=", chat.id)
    .returningAll()
    .executeTakeFirst();
  if (!loose) return;
  const words = WORDS[loose.edits.of];
  const before = messages.length;
  if (!(await keep(change, loose.edits))) {
    const undone = await editsAfter(change, loose.after_seq);
    messages.push({ role: "notice", level: "warning", text: words.undone, edits: "undone", undone });
  } else if (messages.length > before) {
    messages.push({ role: "notice", level: "warning", text: words.kept, edits: "kept" });
  }
}

async function keep(change: ChatChange, edits: LooseEdits): Promise<boolean> {
  if (edits.of === "app") {
    if (edits.is_valid) await propose(change, edits.base, edits.definition, "loose-edits");
    return edits.is_valid;
  }
  const content = await contentFromText(edits.text, edits.def);
  if (content.ok) await postRevision(change, edits.from, edits.def, content.value);
  return content.ok;
}

/** Adds a revision of an artifact and shows it in the chat. Returns its number. */
export async function postRevision(
  { db, messages }: ChatChange,
  from: Parameters<typeof addRevision>[1],
  def: ArtifactDef,
  content: Content,
): Promise<number> {
  const revision = await addRevision(db, from, def, content);
  messages.push({ role: "revision", text: `Revision ${revision.number}`, artifact: revision });
  return revision.number;
}

async function editsAfter({ db, chat }: ChatChange, seq: number): Promise<number[]> {
  const rows = await db
    .selectFrom("chat_messages")
    .select(["seq", "body"])
    .where((eb) => eb.and({ chat_id: chat.id, role: "tool" }))
    .where("seq", ">", seq)
    .orderBy("seq")
    .execute();
  return rows
    .filter(({ body }) => body.role === "tool" && body.ok && EDITING_TOOLS.has(body.tool))
    .map(({ seq }) => seq);
}
