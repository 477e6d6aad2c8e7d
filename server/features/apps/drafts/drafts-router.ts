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
import { aboutApp, memberProcedure, routeOn, router } from "../../../platform/rpc/index.ts";
import { requireApp } from "../access.ts";
import { storedDefinitionSchema } from "../app-reply.ts";
import { withDraft } from "./draft.ts";
import { discardDraft, draftAuthors, readDiscard, restoreDiscard } from "./draft-discards.ts";
import { resolveClashes } from "./draft-merge.ts";
import { saveDraft, snapshotOf, syncDraft } from "./draft-sync.ts";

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
const editorRoute = routeOn(editorProcedure);

export const draftsRouter = router({
  get: editorRoute("GET", DRAFT, "Read an App's draft", { token: ["read", aboutApp("app_id")] })
    .output(snapshotSchema)
    .query(({ ctx, input }) => withDraft(ctx.db, input.app_id, snapshotOf)),

  patch: editorRoute("POST", `${DRAFT}/edits`, "Edit the draft, and get what is new since `revision`")
    .input(z.object({ revision: z.int32().min(0).nullable(), edits: z.array(editSchema).max(MOST_EDITS_AT_ONCE) }))
    .output(syncReplySchema)
    .mutation(({ ctx, input }) => syncDraft(ctx.db, input.app_id, ctx.actor.id, input)),

  save: editorRoute("POST", `${DRAFT}/save`, "Save the draft as a version")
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

  discard: editorRoute("POST", `${DRAFT}/discard`, "Take the draft back to its version")
    .input(z.object({ revision: shownSchema.describe("Refuses if the draft is no longer at this revision.") }))
    .output(z.object({ patch: madePatchSchema, id: z.string().nullable() }))
    .mutation(({ ctx, input }) => discardDraft(ctx.db, input.app_id, ctx.actor.id, input.revision)),

  authors: editorRoute("GET", `${DRAFT}/authors`, "List whose edits the draft holds")
    .output(z.array(authorSchema))
    .query(({ ctx, input }) => draftAuthors(ctx.db, input.app_id)),

  discarded: editorRoute("GET", `${DRAFT}/discards/:id`, "Read a draft as it was discarded")
    .input(z.object({ id: z.string() }))
    .output(z.object({ base: storedDefinitionSchema, definition: storedDefinitionSchema }))
    .query(({ ctx, input }) => readDiscard(ctx.db, input.app_id, input.id)),

  restore: editorRoute("POST", `${DRAFT}/discards/:id/restore`, "Bring discarded changes back")
    .input(z.object({ id: z.string(), resolutions: resolutionsSchema.optional() }))
    .output(z.object({ patch: madePatchSchema }))
    .mutation(async ({ ctx, input }) => ({ patch: await restoreDiscard(ctx.db, input.app_id, ctx.actor.id, input) })),

  resolveClashes: editorRoute("POST", `${DRAFT}/resolutions`, "Settle the draft's clashes")
    .input(z.object({ resolutions: resolutionsSchema }))
    .output(z.object({ patch: madePatchSchema }))
    .mutation(async ({ ctx, input }) => ({
      patch: await resolveClashes(ctx.db, input.app_id, ctx.actor.id, input.resolutions),
    })),
});
