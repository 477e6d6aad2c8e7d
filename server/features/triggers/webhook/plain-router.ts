import { z } from "zod";
import { belongsToSchema } from "../../../../shared/team/automation.ts";
import {
  type Actor,
  byApp,
  type Context,
  memberRoute,
  Refusal,
  router,
  timestampSchema,
} from "../../../platform/rpc/index.ts";
import { requireApp, requireControl } from "../../apps/index.ts";
import { createTrigger, replaceAddress, updateTrigger } from "../save-trigger.ts";
import type { TriggerRow } from "../tables.ts";
import { addressOf, deleteTrigger, selectEvents, selectTriggers } from "../triggers.ts";

type Caller = Context & { actor: Actor };

const plainSchema = z.object({
  url: z.string().nullable().describe("Whoever has it can start runs as its owner. Null while it is off, or hidden"),
  is_hidden: z.boolean().describe("It works, but a restore without the secret left no way to show its address"),
  ignore_unknown_keys: z.boolean(),
  last_called_at: timestampSchema.nullable(),
  last_refusal: z.string().nullable().describe("Why the last call started no run"),
});

const whichSchema = byApp.extend({
  belongs_to: belongsToSchema.optional().describe("`app` for the App's own, in place of yours"),
});
type Which = z.output<typeof whichSchema>;

const saveSchema = whichSchema.extend({ ignore_unknown_keys: z.boolean().optional(), replace: z.boolean().optional() });

async function findPlain({ db, actor }: Caller, { app_id, belongs_to }: Which): Promise<TriggerRow | undefined> {
  await requireApp(db, actor, app_id, "read");
  const owner_id = belongs_to === "app" ? app_id : actor.id;
  await requireControl(db, actor, { app_id, owner_id });
  return selectTriggers(db)
    .where((eb) => eb.and({ app_id, owner_id, is_plain: true }))
    .orderBy("seq")
    .executeTakeFirst();
}

async function readPlain(ctx: Caller, which: Which): Promise<z.input<typeof plainSchema>> {
  const trigger = await findPlain(ctx, which);
  if (trigger?.kind !== "webhook")
    return { url: null, is_hidden: false, ignore_unknown_keys: false, last_called_at: null, last_refusal: null };
  const url = await addressOf(ctx, trigger);
  const last = await selectEvents(ctx.db, trigger.id, ctx.actor).limit(1).executeTakeFirst();
  return {
    url,
    is_hidden: url === null,
    ignore_unknown_keys: trigger.config.ignore_unknown_keys ?? false,
    last_called_at: last?.received_at ?? null,
    last_refusal: last && last.outcome !== "repeated" ? last.reason : null,
  };
}

async function savePlain(ctx: Caller, request: z.output<typeof saveSchema>): Promise<void> {
  const { app_id, belongs_to, ignore_unknown_keys, replace } = request;
  const config = { plain: true, ...(ignore_unknown_keys !== undefined && { ignore_unknown_keys }) };
  const trigger = await findPlain(ctx, request);
  try {
    if (!trigger) return void (await createTrigger(ctx, { app_id, belongs_to, kind: "webhook", config }));
    await updateTrigger(ctx, trigger, { config, enabled: true }, ctx.http.signal);
  } catch (error) {
    // Another save of it came between.
    if (error instanceof Refusal && error.code === "conflict") return savePlain(ctx, request);
    throw error;
  }
  if (replace) await replaceAddress(ctx, trigger);
}

const MINE = "/api/apps/:app_id/incoming-webhook";

/** A person's plain webhook of an App, or the App's own, which needs no id and no settings. */
export const plainRouter = router({
  get: memberRoute("GET", MINE, "Read your plain webhook for an App")
    .input(whichSchema)
    .output(plainSchema)
    .query(({ ctx, input }) => readPlain(ctx, input)),

  save: memberRoute("PUT", MINE, "Turn your plain webhook on, change it or replace its address")
    .input(saveSchema)
    .output(plainSchema)
    .mutation(async ({ ctx, input }) => {
      await savePlain(ctx, input);
      return readPlain(ctx, input);
    }),

  remove: memberRoute("DELETE", MINE, "Turn your plain webhook off")
    .input(whichSchema)
    .output(plainSchema)
    .mutation(async ({ ctx, input }) => {
      const trigger = await findPlain(ctx, input);
      if (trigger) await deleteTrigger(ctx.db, ctx.actor, trigger);
      return readPlain(ctx, input);
    }),
});
