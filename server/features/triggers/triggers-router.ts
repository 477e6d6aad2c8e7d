import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { belongsToSchema } from "../../../shared/team/automation.ts";
import { foundListSchema, pollConfigSchema } from "../../../shared/triggers/poll.ts";
import {
  eventPreviewSchema,
  eventSchema,
  eventSummarySchema,
  lookReportSchema,
  mappingSchema,
  OUTCOMES,
  TRIGGER_LIMITS,
  triggerReplySchema,
} from "../../../shared/triggers/trigger.ts";
import { byApp, byId, memberRoute, numberedPageInput, pageOf, Refusal, router } from "../../platform/rpc/index.ts";
import { chooseOwner, requireApp } from "../apps/index.ts";
import { asAppQuerySchema, asAppSchema, foreseeAsApp } from "./as-app.ts";
import { discardKept, listEvents, readEvent, replayEvent, retractIfNoneKept, retryKept } from "./events.ts";
import { catchSample, look } from "./looks.ts";
import { previewEvent } from "./preview.ts";
import { createTrigger, replaceAddress, triggerEditSchema, updateTrigger } from "./save-trigger.ts";
import { findLists } from "./sources/find-lists.ts";
import { controlTrigger, deleteTrigger, listTriggers, readTrigger, requireTrigger } from "./triggers.ts";

const ALL = "/api/triggers";
const ONE = `${ALL}/:id`;
const EVENT = `${ONE}/events/:event_id`;

const byEvent = byId.extend({ event_id: z.string() });

export const triggersRouter = router({
  list: memberRoute("GET", ALL, "List your triggers, and those of the Apps that you edit", { paged: true })
    .input(byApp.partial().extend(numberedPageInput))
    .output(pageOf(triggerReplySchema))
    .query(({ ctx, input }) => listTriggers(ctx, input)),

  create: memberRoute("POST", ALL, "Add a trigger, which starts an App as you or as itself", { status: 201 })
    .input(triggerEditSchema.required({ app_id: true, kind: true }).strict())
    .output(triggerReplySchema)
    .mutation(async ({ ctx, input }) => readTrigger(ctx, await createTrigger(ctx, input))),

  findLists: memberRoute("POST", `${ALL}/lists`, "Call a poll's tool once, and see the lists in its result")
    .input(byApp.extend({ config: pollConfigSchema, belongs_to: belongsToSchema.optional() }))
    .output(z.object({ lists: z.array(foundListSchema) }))
    .mutation(async ({ ctx, input: { app_id, config, belongs_to } }) => {
      const { id: appId } = await requireApp(ctx.db, ctx.actor, app_id, "run");
      const owner = await chooseOwner(ctx.db, ctx.actor, appId, belongs_to);
      return { lists: await findLists({ services: ctx, owner, appId, config, signal: ctx.http.signal }) };
    }),

  asApp: memberRoute(
    "POST",
    "/api/apps/:app_id/as-app",
    "See who would have a schedule or a trigger of the App's own, and what it would lack",
  )
    .input(asAppQuerySchema)
    .output(asAppSchema)
    .query(({ ctx, input }) => foreseeAsApp(ctx, input)),

  get: memberRoute("GET", ONE, "Read a trigger")
    .input(byId)
    .output(triggerReplySchema)
    .query(({ ctx, input }) => readTrigger(ctx, input.id)),

  update: memberRoute("PUT", ONE, "Change, pause, resume or hand over a trigger. Kept events that now fit start")
    .input(triggerEditSchema.extend(byId.shape))
    .output(triggerReplySchema)
    .mutation(async ({ ctx, input }) => {
      await updateTrigger(ctx, await controlTrigger(ctx.db, ctx.actor, input.id), input, ctx.http.signal);
      await retryKept(ctx, ctx.http.signal, input.id);
      return readTrigger(ctx, input.id);
    }),

  delete: memberRoute("DELETE", ONE, "Delete a trigger, with its log")
    .input(byId)
    .output(byId)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await deleteTrigger(db, actor, await controlTrigger(db, actor, input.id));
      return input;
    }),

  replaceAddress: memberRoute("POST", `${ONE}/address`, "Give a webhook a new address, and end the old one")
    .input(byId)
    .output(triggerReplySchema)
    .mutation(async ({ ctx, input }) => {
      await replaceAddress(ctx, await controlTrigger(ctx.db, ctx.actor, input.id));
      return readTrigger(ctx, input.id);
    }),

  poll: memberRoute("POST", `${ONE}/poll`, "Look now, and answer once the runs exist", { token: ["run"] })
    .input(byId)
    .output(lookReportSchema)
    .mutation(async ({ ctx, input }) => {
      const trigger = await controlTrigger(ctx.db, ctx.actor, input.id);
      if (trigger.kind === "webhook")
        throw new Refusal("invalid", "A webhook is called by its sender, and has nothing to look at.");
      if (!trigger.enabled) throw new Refusal("conflict", "This trigger is paused. Turn it on first.");
      await retryKept(ctx, ctx.http.signal, trigger.id);
      return look(ctx, trigger, ctx.http.signal);
    }),

  listen: memberRoute("POST", `${ONE}/listen`, "Catch a sample: a webhook's next call, or a source's newest item")
    .input(byId.extend({ on: z.boolean().default(true) }))
    .output(triggerReplySchema)
    .mutation(async ({ ctx, input: { id, on } }) => {
      const trigger = await controlTrigger(ctx.db, ctx.actor, id);
      const listening_until = on ? new Date(ctx.now().getTime() + TRIGGER_LIMITS.listenMinutes * 60_000) : null;
      await ctx.db.updateTable("triggers").set({ listening_until }).where("id", "=", id).execute();
      if (!on || trigger.kind === "webhook") return readTrigger(ctx, id);
      const error = await catchSample(ctx, { ...trigger, listening_until }, ctx.http.signal);
      if (error) await ctx.db.updateTable("triggers").set({ listening_until: null }).where("id", "=", id).execute();
      return { ...(await readTrigger(ctx, id)), error };
    }),

  events: memberRoute("GET", `${ONE}/events`, "List what became of each arrival, newest first", {
    token: ["read"],
    paged: true,
  })
    .input(byId.extend({ outcome: z.enum(OUTCOMES).optional(), ...numberedPageInput }))
    .output(pageOf(eventSummarySchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      listEvents(db, actor, await requireTrigger(db, actor, input.id), input),
    ),

  event: memberRoute("GET", EVENT, "Read an event")
    .input(byEvent)
    .output(eventSchema)
    .query(async ({ ctx: { db, actor }, input }) =>
      readEvent(db, actor, await requireTrigger(db, actor, input.id), input.event_id),
    ),

  replay: memberRoute("POST", `${EVENT}/replay`, "Start a stored event, by today's filter and mapping", {
    token: ["run"],
    status: 201,
  })
    .input(
      byEvent.extend({
        again: z.boolean().optional().describe("Start it although it has had a run"),
        ignore_filter: z.boolean().optional(),
      }),
    )
    .output(eventSummarySchema)
    .mutation(async ({ ctx, input }) => {
      const trigger = await controlTrigger(ctx.db, ctx.actor, input.id);
      const id = await replayEvent(ctx, trigger, input, ctx.http.signal);
      await retractIfNoneKept(ctx.db, trigger);
      return readEvent(ctx.db, ctx.actor, trigger, id);
    }),

  discard: memberRoute("POST", `${ONE}/discard`, "Give up one kept event, or all")
    .input(byEvent.partial({ event_id: true }))
    .output(z.object({ discarded: z.int() }))
    .mutation(async ({ ctx: { db, actor }, input }) => ({
      discarded: await discardKept(db, await controlTrigger(db, actor, input.id), input.event_id),
    })),

  preview: memberRoute("POST", `${EVENT}/preview`, "See the answers that an event gives, and start nothing")
    .input(
      byEvent.extend({
        when: z.string().max(LIMITS.conditionCharacters).optional(),
        mapping: mappingSchema.nullable().optional(),
        draft: z.boolean().optional().describe("For the draft's form"),
        fetch_links: z
          .boolean()
          .optional()
          .describe("Upload the files that links name, so that a test run can use them"),
      }),
    )
    .output(eventPreviewSchema)
    .query(async ({ ctx, input }) =>
      previewEvent(ctx, await requireTrigger(ctx.db, ctx.actor, input.id), input, ctx.http.signal),
    ),
});
