import { z } from "zod";
import { clashSchema, resolutionsSchema } from "../../../../shared/change/clash.ts";
import {
  authorSchema,
  discardSchema,
  editSchema,
  LONGEST_SUMMARY,
  MOST_EDITS_AT_ONCE,
} from "../../../../shared/change/draft-protocol.ts";
import type { Patch } from "../../../../shared/change/patch.ts";
import { aboutApp, memberProcedure, router } from "../../../platform/rpc/index.ts";
import { requireApp } from "../access.ts";
import { storedDefinitionSchema } from "../app-reply.ts";
import { withDraft } from "./draft.ts";
import { discardDraft, draftAuthors, readDiscard, restoreDiscard } from "./draft-discards.ts";
import { resolveClashes } from "./draft-merge.ts";
import { saveDraft } from "./draft-save.ts";
import { snapshotOf, syncDraft } from "./draft-sync.ts";

const editorProcedure = memberProcedure.input(z.object({ app_id: z.string() })).use(async ({ ctx, input, next }) => {
  await requireApp(ctx.db, ctx.actor, input.app_id, "edit");
  return next();
});

const DRAFT = "/api/apps/:app_id/draft";

/** Parsing a patch again would reorder the keys of the parts in it. */
const madePatchSchema = z.custom<Patch>().meta({ type: "array", description: "Operations, as an edit sends them" });

const snapshotSchema = z.object({
  revision: z.int(),
  definition: storedDefinitionSchema,
  base: storedDefinitionSchema,
  base_version: z.int(),
  clashes: z.array(clashSchema),
  discards: z.array(discardSchema),
});

const shownSchema = z.int32().min(0).optional();

const revisionSchema = z.object({
  revision: z.int(),
  edit_id: z.string().nullable(),
  patch: madePatchSchema.nullable(),
});

const syncReplySchema = z.object({
  refused: z.array(z.object({ id: z.string(), message: z.string() })),
  news: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("revisions"), revisions: z.array(revisionSchema) }),
    z.object({ kind: z.literal("snapshot"), snapshot: snapshotSchema, revisions: z.array(revisionSchema) }),
  ]),
});

export const draftsRouter = router({
  get: editorProcedure
    .meta({ token: ["read", aboutApp("app_id")], rest: { method: "GET", path: DRAFT, summary: "Read an App's draft" } })
    .output(snapshotSchema)
    .query(({ ctx, input }) => withDraft(ctx.db, input.app_id, snapshotOf)),

  patch: editorProcedure
    .meta({
      rest: { method: "POST", path: `${DRAFT}/edits`, summary: "Edit the draft, and get what is new since `revision`" },
    })
    .input(z.object({ revision: z.int32().min(0).nullable(), edits: z.array(editSchema).max(MOST_EDITS_AT_ONCE) }))
    .output(syncReplySchema)
    .mutation(({ ctx, input }) => syncDraft(ctx.db, input.app_id, ctx.actor.id, input)),

  save: editorProcedure
    .meta({ rest: { method: "POST", path: `${DRAFT}/save`, summary: "Save the draft as a version" } })
    .input(
      z.object({
        summary: z.string().max(LONGEST_SUMMARY).optional(),
        revision: shownSchema.describe("The revision to save, by default the latest. Later edits stay in the draft."),
      }),
    )
    .output(z.object({ version: z.int() }))
    .mutation(({ ctx: { db, actor, capabilities }, input: { app_id, summary, revision } }) =>
      saveDraft(db, { appId: app_id, actor, summary, revision, capabilities }),
    ),

  discard: editorProcedure
    .meta({ rest: { method: "POST", path: `${DRAFT}/discard`, summary: "Take the draft back to its version" } })
    .input(z.object({ revision: shownSchema.describe("Refuses if the draft is no longer at this revision.") }))
    .output(z.object({ patch: madePatchSchema, id: z.string().nullable() }))
    .mutation(({ ctx, input }) => discardDraft(ctx.db, input.app_id, ctx.actor.id, input.revision)),

  authors: editorProcedure
    .meta({ rest: { method: "GET", path: `${DRAFT}/authors`, summary: "List whose edits the draft holds" } })
    .output(z.array(authorSchema))
    .query(({ ctx, input }) => draftAuthors(ctx.db, input.app_id)),

  discarded: editorProcedure
    .meta({ rest: { method: "GET", path: `${DRAFT}/discards/:id`, summary: "Read a draft as it was discarded" } })
    .input(z.object({ id: z.string() }))
    .output(z.object({ base: storedDefinitionSchema, definition: storedDefinitionSchema }))
    .query(({ ctx, input }) => readDiscard(ctx.db, input.app_id, input.id)),

  restore: editorProcedure
    .meta({ rest: { method: "POST", path: `${DRAFT}/discards/:id/restore`, summary: "Bring discarded changes back" } })
    .input(z.object({ id: z.string(), resolutions: resolutionsSchema.optional() }))
    .output(z.object({ patch: madePatchSchema }))
    .mutation(async ({ ctx, input }) => ({ patch: await restoreDiscard(ctx.db, input.app_id, ctx.actor.id, input) })),

  resolveClashes: editorProcedure
    .meta({ rest: { method: "POST", path: `${DRAFT}/resolutions`, summary: "Settle the draft's clashes" } })
    .input(z.object({ resolutions: resolutionsSchema }))
    .output(z.object({ patch: madePatchSchema }))
    .mutation(async ({ ctx, input }) => ({
      patch: await resolveClashes(ctx.db, input.app_id, ctx.actor.id, input.resolutions),
    })),
});
