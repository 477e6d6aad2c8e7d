import { z } from "zod";
import { resolutionsSchema } from "../../../shared/change/clash.ts";
import { chatSchema, chatSummarySchema, LONGEST_MESSAGE } from "../../../shared/chat/chat.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { byId, memberRoute, pageOf, Refusal, router } from "../../platform/rpc/index.ts";
import { mergePreviewSchema } from "../apps/index.ts";
import { changeChat, enqueueTurn } from "./chat-change.ts";
import { createChat, deleteChats, newChatSchema } from "./chats.ts";
import { decideProposal, reviewChange } from "./proposals.ts";
import { chatAfterWaiting, chatFilterSchema, listChats, readChat, requireChat, waitShape } from "./read-chat.ts";
import { endTurn } from "./turn/end-turn.ts";

const CHATS = "/api/chats";
const PROPOSAL = `${CHATS}/:id/proposals/:proposal`;
const byProposal = byId.extend({ proposal: z.string() });

const textSchema = z
  .string()
  .trim()
  .min(1, "Write a message first.")
  .max(LONGEST_MESSAGE, `A message holds up to ${LONGEST_MESSAGE.toLocaleString("en")} characters.`);

export const chatsRouter = router({
  create: memberRoute("POST", CHATS, "Start a chat", { status: 201 })
    .input(newChatSchema)
    .output(chatSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => readChat(db, await createChat(db, actor, input))),

  list: memberRoute("GET", CHATS, "List your chats, the latest first", { token: ["read"], paged: true })
    .input(chatFilterSchema)
    .output(pageOf(chatSummarySchema))
    .query(({ ctx, input }) => listChats(ctx.db, ctx.actor, input)),

  get: memberRoute("GET", `${CHATS}/:id`, "Read a chat", { token: ["read"] })
    .input(byId.extend(waitShape))
    .output(chatSchema)
    .query(async ({ ctx, input }) =>
      chatAfterWaiting(ctx, (await requireChat(ctx.db, ctx.actor, input.id)).id, input.wait),
    ),

  send: memberRoute("POST", `${CHATS}/:id/messages`, "Send a message")
    .input(byId.extend({ text: textSchema, ...waitShape }))
    .output(chatSchema)
    .mutation(async ({ ctx, input: { id, text, wait } }) => {
      await requireChat(ctx.db, ctx.actor, id);
      await sendMessage(ctx.db, id, text);
      return chatAfterWaiting(ctx, id, wait);
    }),

  stop: memberRoute("POST", `${CHATS}/:id/stop`, "Stop the reply under way")
    .input(byId)
    .output(chatSchema)
    .mutation(async ({ ctx: { db, actor }, input: { id } }) => {
      await requireChat(db, actor, id);
      await stopTurn(db, id);
      return readChat(db, id);
    }),

  review: memberRoute("GET", PROPOSAL, "See what a proposed change would do", { token: ["read"] })
    .input(byProposal)
    .output(
      mergePreviewSchema.extend({
        onto_version: z.number().describe("The version that `before` is, unless the change is to the draft"),
        onto_draft: z.string().optional().describe("For an open change to the draft: stands for these clashes"),
      }),
    )
    .query(async ({ ctx, input }) => reviewChange(ctx, await requireChat(ctx.db, ctx.actor, input.id), input.proposal)),

  decide: memberRoute("POST", PROPOSAL, "Approve or reject a proposed change or call")
    .input(
      byProposal.extend({
        action: z.enum(["approved", "rejected"]),
        resolutions: resolutionsSchema.optional(),
        onto_version: z
          .int()
          .optional()
          .describe("The version that you reviewed. Clashes with a later one are never settled"),
        onto_draft: z.string().optional().describe("As the review gave it. Clashes other than those are never settled"),
        ...waitShape,
      }),
    )
    .output(chatSchema)
    .mutation(async ({ ctx, input: { id, wait, ...decision } }) => {
      await requireChat(ctx.db, ctx.actor, id);
      await decideProposal(ctx, id, decision);
      return chatAfterWaiting(ctx, id, wait);
    }),

  remove: memberRoute("DELETE", `${CHATS}/:id`, "Delete a chat")
    .input(byId)
    .output(byId)
    .mutation(async ({ ctx: { db, actor }, input: { id } }) => {
      await requireChat(db, actor, id);
      await deleteChats(db, { user_id: actor.id, id });
      return { id };
    }),
});

const LONGEST_TITLE = 80;

/** Starts a turn. Writing instead of answering a call's approval cancels that call. */
function sendMessage(db: Db, id: string, text: string): Promise<void> {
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
function stopTurn(db: Db, id: string): Promise<void> {
  return changeChat(db, id, async (change) => {
    if (change.chat.status === "idle") return;
    await endTurn(change, { role: "notice", level: "info", text: "Stopped." });
  });
}

function titleOf(text: string): string {
  const characters = [...text.replace(/\s+/g, " ")];
  return storableText(characters.slice(0, LONGEST_TITLE).join("") + (characters.length > LONGEST_TITLE ? "…" : ""));
}
