import { z } from "zod";
import { resolutionsSchema } from "../../../shared/change/clash.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { memberProcedure, pageInput, router } from "../../platform/rpc/index.ts";
import {
  acceptProposal,
  declineProposal,
  proposalReviewSchema,
  reviewProposal,
  sendProposal,
  withdrawProposal,
} from "./proposal-changes.ts";
import { listProposals, pendingProposals, proposalSchema } from "./proposal-list.ts";

const byId = z.object({ id: z.string() });
const withNote = byId.extend({ note: z.string().trim().max(LIMITS.proposalNote).default("") });

export const proposalsRouter = router({
  send: memberProcedure
    .meta({
      rest: { method: "POST", path: "/api/apps/:id/proposals", status: 201, summary: "Propose a fork's changes" },
    })
    .input(withNote)
    .output(proposalSchema)
    .mutation(({ ctx, input }) => sendProposal(ctx, input.id, input.note)),

  list: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/apps/:id/proposals", paged: true, summary: "List an App's proposals" },
    })
    .input(byId.extend(pageInput))
    .output(z.object({ items: z.array(proposalSchema), next_cursor: z.string().nullable() }))
    .query(({ ctx, input }) => listProposals(ctx.db, ctx.actor, input)),

  pending: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/proposals", summary: "List the proposals that wait for you" },
    })
    .output(z.array(proposalSchema))
    .query(({ ctx }) => pendingProposals(ctx.db, ctx.actor)),

  get: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/proposals/:id", summary: "Read a proposal and what it would change" },
    })
    .input(byId)
    .output(proposalReviewSchema)
    .query(({ ctx, input }) => reviewProposal(ctx, input.id)),

  accept: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/proposals/:id/accept", summary: "Merge a proposal as a new version" } })
    .input(withNote.extend({ onto_version: z.number().int().optional(), resolutions: resolutionsSchema.optional() }))
    .output(proposalSchema)
    .mutation(({ ctx, input }) => acceptProposal(ctx, input)),

  decline: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/proposals/:id/decline", summary: "Decline a proposal" } })
    .input(withNote)
    .output(proposalSchema)
    .mutation(({ ctx, input }) => declineProposal(ctx, input.id, input.note)),

  withdraw: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/proposals/:id/withdraw", summary: "Take back your proposal" } })
    .input(byId)
    .output(proposalSchema)
    .mutation(({ ctx, input }) => withdrawProposal(ctx, input.id)),
});
