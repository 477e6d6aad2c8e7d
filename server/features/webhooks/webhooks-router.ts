import { z } from "zod";
import { byApp, byId, memberRoute, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { listDeliveries, sendByHand, sendUndelivered } from "./deliveries.ts";
import { deliverySchema, webhookEditSchema, webhookSchema, webhookUrlSchema } from "./webhook-schemas.ts";
import {
  controlWebhook,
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

export const webhooksRouter = router({
  list: memberRoute("GET", OF_APP, "List the outgoing webhooks on an App: yours, and for an editor its own")
    .input(byApp)
    .output(z.array(webhookSchema))
    .query(({ ctx, input }) => listWebhooks(ctx, ctx.actor, input.app_id)),

  create: memberRoute("POST", OF_APP, "Add a webhook for when your runs end, or the App's own", { status: 201 })
    .input(webhookEditSchema.extend({ ...byApp.shape, url: webhookUrlSchema }))
    .output(webhookSchema)
    .mutation(async ({ ctx, input }) => {
      const { id, secret } = await createWebhook(ctx, ctx.actor, { app_id: input.app_id, schedule_id: null }, input);
      return { ...(await readWebhook(ctx, ctx.actor, id)), secret };
    }),

  update: memberRoute("PUT", ONE, "Change, pause, resume or hand over a webhook")
    .input(webhookEditSchema.extend(byId.shape))
    .output(webhookSchema)
    .mutation(async ({ ctx, input }) => {
      const secret = await updateWebhook(ctx, ctx.actor, input.id, input);
      return { ...(await readWebhook(ctx, ctx.actor, input.id)), secret };
    }),

  delete: memberRoute("DELETE", ONE, "Delete a webhook")
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => deleteWebhook(ctx, ctx.actor, input.id)),

  replaceSecret: memberRoute("POST", `${ONE}/secret`, "Replace a webhook's signing secret")
    .input(byId)
    .output(z.object({ secret: z.string() }))
    .mutation(async ({ ctx, input }) => ({ secret: await replaceSecret(ctx, ctx.actor, input.id) })),

  deliveries: memberRoute("GET", `${ONE}/deliveries`, "List a webhook's deliveries", { paged: true })
    .input(byId.extend(pageInput))
    .output(pageOf(deliverySchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      listDeliveries(db, (await requireWebhook(db, actor, input.id)).id, { ...input, reader: actor }),
    ),

  send: memberRoute("POST", `${ONE}/deliveries`, "Send a run, by default your latest", { status: 201 })
    .input(byId.extend({ execution_id: z.string().optional() }))
    .output(byId)
    .mutation(async ({ ctx, input }) =>
      sendByHand(ctx, await controlWebhook(ctx.db, ctx.actor, input.id), input.execution_id),
    ),

  sendUndelivered: memberRoute("POST", `${ONE}/undelivered`, "Send again every run that was not delivered")
    .input(byId)
    .output(z.object({ sent: z.int() }))
    .mutation(async ({ ctx, input }) => sendUndelivered(ctx, (await controlWebhook(ctx.db, ctx.actor, input.id)).id)),
});
