import { z } from "zod";
import { memberProcedure, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { listDeliveries, sendByHand } from "./deliveries.ts";
import { deliverySchema, webhookEditSchema, webhookSchema, webhookUrlSchema } from "./webhook-schemas.ts";
import {
  createWebhook,
  deleteWebhook,
  listWebhooks,
  readWebhook,
  replaceSecret,
  requireWebhook,
  updateWebhook,
} from "./webhooks.ts";

const OF_APP = "/api/apps/:app_id/webhooks";
const ONE = "/api/webhooks/:id";
const byId = z.object({ id: z.string() });
const byApp = z.object({ app_id: z.string() });

export const webhooksRouter = router({
  list: memberProcedure
    .meta({ rest: { method: "GET", path: OF_APP, summary: "List your outgoing webhooks on an App" } })
    .input(byApp)
    .output(z.array(webhookSchema))
    .query(({ ctx, input }) => listWebhooks(ctx, ctx.actor, input.app_id)),

  create: memberProcedure
    .meta({ rest: { method: "POST", path: OF_APP, status: 201, summary: "Add a webhook for when your runs end" } })
    .input(webhookEditSchema.extend({ ...byApp.shape, url: webhookUrlSchema }))
    .output(webhookSchema)
    .mutation(async ({ ctx, input }) => {
      const { id, secret } = await createWebhook(ctx, ctx.actor, { app_id: input.app_id, schedule_id: null }, input);
      return { ...(await readWebhook(ctx, ctx.actor, id)), secret };
    }),

  update: memberProcedure
    .meta({ rest: { method: "PUT", path: ONE, summary: "Change, pause or resume a webhook" } })
    .input(webhookEditSchema.extend(byId.shape))
    .output(webhookSchema)
    .mutation(async ({ ctx, input }) => {
      const secret = await updateWebhook(ctx, ctx.actor, input.id, input);
      return { ...(await readWebhook(ctx, ctx.actor, input.id)), secret };
    }),

  delete: memberProcedure
    .meta({ rest: { method: "DELETE", path: ONE, summary: "Delete a webhook" } })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => deleteWebhook(ctx.db, ctx.actor, input.id)),

  replaceSecret: memberProcedure
    .meta({ rest: { method: "POST", path: `${ONE}/secret`, summary: "Replace a webhook's signing secret" } })
    .input(byId)
    .output(z.object({ secret: z.string() }))
    .mutation(async ({ ctx, input }) => ({ secret: await replaceSecret(ctx, ctx.actor, input.id) })),

  deliveries: memberProcedure
    .meta({ rest: { method: "GET", path: `${ONE}/deliveries`, paged: true, summary: "List a webhook's deliveries" } })
    .input(byId.extend(pageInput))
    .output(pageOf(deliverySchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      listDeliveries(db, (await requireWebhook(db, actor, input.id)).id, input),
    ),

  send: memberProcedure
    .meta({
      rest: { method: "POST", path: `${ONE}/deliveries`, status: 201, summary: "Send a run, by default your latest" },
    })
    .input(byId.extend({ execution_id: z.string().optional() }))
    .output(byId)
    .mutation(async ({ ctx, input }) =>
      sendByHand(ctx, await requireWebhook(ctx.db, ctx.actor, input.id), input.execution_id),
    ),
});
