import { z } from "zod";
import {
  CALLBACK_PATH,
  type IntegrationView,
  integrationViewSchema,
  setupInputSchema,
  setupViewSchema,
} from "../../../shared/connects/integration.ts";
import { serverSchema } from "../../../shared/connects/login.ts";
import { mailFolderSchema } from "../../../shared/triggers/mail.ts";
import { adminRoute, byId, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import {
  beginAuthorization,
  finishAuthorization,
  listSetups,
  permissionsSchema,
  removeSetup,
  saveSetup,
} from "./authorization.ts";
import { listFolders } from "./mailboxes.ts";
import { connectWith, enteredSchema, type Person, providerViews, revokeConnect, savedServer } from "./own-connects.ts";

const setupsSchema = z.object({ redirect_uri: z.string(), providers: z.array(setupViewSchema) });

async function viewOf({ db, actor }: Person, id: string, holderId = actor.id): Promise<IntegrationView> {
  const view = (await providerViews(db, holderId)).find((provider) => provider.id === id);
  if (!view) throw new Refusal("not_found", "This provider has just been removed.");
  return view;
}

export const connectsRouter = router({
  list: memberRoute("GET", "/api/connects", "List the providers, each with your connect")
    .output(z.array(integrationViewSchema))
    .query(({ ctx }) => providerViews(ctx.db, ctx.actor.id)),

  authorize: memberRoute("POST", "/api/connects/:id/authorize", "Get the address at which to authorize")
    .input(byId.extend({ permissions: permissionsSchema }))
    .output(z.object({ url: z.string() }))
    .mutation(({ ctx, input }) => beginAuthorization(ctx, ctx.http.origin, input.id, input.permissions)),

  finish: memberRoute("POST", "/api/connects", "Finish an authorization, with what the provider sent back")
    .input(z.object({ state: z.string().max(500), code: z.string().min(1).max(8000) }))
    .output(integrationViewSchema)
    .mutation(async ({ ctx, input }) => {
      const { providerId, holderId } = await finishAuthorization(ctx, input.state, input.code);
      return viewOf(ctx, providerId, holderId);
    }),

  pasteKey: memberRoute("PUT", "/api/connects/:id", "Connect with a key, or with a login at a server")
    .input(byId.extend(enteredSchema.shape))
    .output(integrationViewSchema)
    .mutation(async ({ ctx, input }) => {
      await connectWith(ctx, input.id, input);
      return viewOf(ctx, input.id);
    }),

  server: memberRoute("GET", "/api/connects/:id/server", "See your login at a server, without its password")
    .input(byId)
    .output(z.object({ server: serverSchema.nullable() }))
    .query(async ({ ctx, input }) => ({ server: await savedServer(ctx, input.id) })),

  folders: memberRoute("GET", "/api/connects/:id/folders", "List the folders of your mailbox there")
    .input(
      byId.extend({
        app_id: z.string().optional().describe("For its editors: the shared mailbox that this App's triggers may read"),
      }),
    )
    .output(z.array(mailFolderSchema))
    .query(async ({ ctx, input: { id, app_id } }) => {
      const appId = app_id === undefined ? null : (await requireApp(ctx.db, ctx.actor, app_id, "edit")).id;
      return listFolders(ctx, { connect: id, userId: ctx.actor.id, appId, signal: ctx.http.signal });
    }),

  revoke: memberRoute("DELETE", "/api/connects/:id", "Revoke your connect")
    .input(byId)
    .output(z.object({ revoked_at_provider: z.boolean() }))
    .mutation(({ ctx, input }) => revokeConnect(ctx, input.id)),

  setups: adminRoute("GET", "/api/connect-providers", "See how each provider is set up")
    .output(setupsSchema)
    .query(async ({ ctx }) => ({
      redirect_uri: `${ctx.http.origin}${CALLBACK_PATH}`,
      providers: await listSetups(ctx.db),
    })),

  saveSetup: adminRoute("PUT", "/api/connect-providers/:id", "Set a provider up, or describe a service")
    .input(setupInputSchema)
    .output(byId)
    .mutation(async ({ ctx, input }) => {
      await saveSetup(ctx, input);
      await ctx.skills.changed();
      return { id: input.id };
    }),

  removeSetup: adminRoute("DELETE", "/api/connect-providers/:id", "Remove a set-up, and everyone's connects to it")
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      await removeSetup(ctx, input.id);
      await ctx.skills.changed();
    }),
});
