import { z } from "zod";
import { resolutionsSchema } from "../../../shared/change/clash.ts";
import { chatSchema, chatSummarySchema, LONGEST_MESSAGE } from "../../../shared/chat/chat.ts";
import { memberProcedure, pageOf, router } from "../../platform/rpc/index.ts";
import { mergePreviewSchema } from "../apps/index.ts";
import { createChat, deleteChats, newChatSchema } from "./chats.ts";
import { decideProposal, reviewChange } from "./proposals.ts";
import { chatAfterWaiting, chatFilterSchema, listChats, readChat, requireChat, waitShape } from "./read-chat.ts";
import { sendMessage, stopTurn } from "./send-message.ts";

const CHATS = "/api/chats";
const PROPOSAL = `${CHATS}/:id/proposals/:proposal`;
const byId = z.object({ id: z.string() });
const byProposal = byId.extend({ proposal: z.string() });

const textSchema = z
  .string()
  .trim()
  .min(1, "Write a message first.")
  .max(LONGEST_MESSAGE, `A message holds up to ${LONGEST_MESSAGE.toLocaleString("en")} characters.`);

export const chatsRouter = router({
  create: memberProcedure
    .meta({ rest: { method: "POST", path: CHATS, status: 201, summary: "Start a chat" } })
    .input(newChatSchema)
    .output(chatSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => readChat(db, await createChat(db, actor, input))),

  list: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: CHATS, paged: true, summary: "List your chats, the latest first" },
    })
    .input(chatFilterSchema)
    .output(pageOf(chatSummarySchema))
    .query(({ ctx, input }) => listChats(ctx.db, ctx.actor, input)),

  get: memberProcedure
    .meta({ token: ["read"], rest: { method: "GET", path: `${CHATS}/:id`, summary: "Read a chat" } })
    .input(byId.extend(waitShape))
    .output(chatSchema)
    .query(async ({ ctx, input }) =>
      chatAfterWaiting(ctx, (await requireChat(ctx.db, ctx.actor, input.id)).id, input.wait),
    ),

  send: memberProcedure
    .meta({ rest: { method: "POST", path: `${CHATS}/:id/messages`, summary: "Send a message" } })
    .input(byId.extend({ text: textSchema, ...waitShape }))
    .output(chatSchema)
    .mutation(async ({ ctx, input: { id, text, wait } }) => {
      await requireChat(ctx.db, ctx.actor, id);
      await sendMessage(ctx.db, id, text);
      return chatAfterWaiting(ctx, id, wait);
    }),

  stop: memberProcedure
    .meta({ rest: { method: "POST", path: `${CHATS}/:id/stop`, summary: "Stop the reply under way" } })
    .input(byId)
    .output(chatSchema)
    .mutation(async ({ ctx: { db, actor }, input: { id } }) => {
      await requireChat(db, actor, id);
      await stopTurn(db, id);
      return readChat(db, id);
    }),

  review: memberProcedure
    .meta({ token: ["read"], rest: { method: "GET", path: PROPOSAL, summary: "See what a proposed change would do" } })
    .input(byProposal)
    .output(
      mergePreviewSchema.extend({
        onto_version: z.number().describe("The version that `before` is, unless the change is to the draft"),
        onto_draft: z.string().optional().describe("For an open change to the draft: stands for these clashes"),
      }),
    )
    .query(async ({ ctx, input }) => reviewChange(ctx, await requireChat(ctx.db, ctx.actor, input.id), input.proposal)),

  decide: memberProcedure
    .meta({ rest: { method: "POST", path: PROPOSAL, summary: "Approve or reject a proposed change or call" } })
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

  remove: memberProcedure
    .meta({ rest: { method: "DELETE", path: `${CHATS}/:id`, summary: "Delete a chat" } })
    .input(byId)
    .output(byId)
    .mutation(async ({ ctx: { db, actor }, input: { id } }) => {
      await requireChat(db, actor, id);
      await deleteChats(db, { user_id: actor.id, id });
      return { id };
    }),
});
