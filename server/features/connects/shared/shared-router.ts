import { z } from "zod";
import { serverSchema } from "../../../../shared/connects/login.ts";
import {
  appConnectSchema,
  grantRequestSchema,
  grantReviewSchema,
  purposesSchema,
  sharedConnectSchema,
  sharedNameSchema,
} from "../../../../shared/connects/shared-connect.ts";
import { aboutApp, adminRoute, byId, memberRoute, router } from "../../../platform/rpc/index.ts";
import { beginAuthorization, permissionsSchema } from "../authorization.ts";
import { connectWith, enteredSchema, type Person, savedServer } from "../own-connects.ts";
import { grantToApp, reviewGrant, revokeGrant, type SharedRow } from "./granting.ts";
import { declineRequest, giveUp, listAppConnects, listRequests, requestGrant } from "./requests.ts";
import { deleteShared, listShared, makeShared, renameShared, requireShared, viewShared } from "./shared-connects.ts";

const ONE = "/api/shared-connects/:id";
const GRANT = `${ONE}/grants/:app_id`;
const OF_APP = "/api/apps/:app_id/shared-connects";

const byGrant = byId.extend({ app_id: z.string() });
const subjectSchema = byGrant.extend({
  with_draft: z.boolean().default(false).describe("Also cover the draft of an App that you edit"),
});
const byProvider = z.object({ app_id: z.string(), provider: z.string() });
const noteSchema = z.string().trim().max(1000).default("");

function holding<Admin extends Person>(admin: Admin, { id, name }: SharedRow): Admin {
  return { ...admin, holder: { id, sharedName: name } };
}

export const sharedConnectsRouter = router({
  list: adminRoute("GET", "/api/shared-connects", "List the shared connects, with their grants")
    .output(z.array(sharedConnectSchema))
    .query(({ ctx }) => listShared(ctx)),

  make: adminRoute("POST", "/api/shared-connects", "Make a shared connect, which is then authorized or given a key")
    .input(z.object({ name: sharedNameSchema, provider: z.string() }))
    .output(sharedConnectSchema)
    .mutation(async ({ ctx, input }) => viewShared(ctx, await makeShared(ctx, input.name, input.provider))),

  rename: adminRoute("PUT", ONE, "Rename a shared connect")
    .input(byId.extend({ name: sharedNameSchema }))
    .output(sharedConnectSchema)
    .mutation(async ({ ctx, input }) =>
      viewShared(ctx, await renameShared(ctx, await requireShared(ctx.db, input.id), input.name)),
    ),

  delete: adminRoute("DELETE", ONE, "Delete a shared connect, and revoke its grants")
    .input(byId)
    .output(z.object({ revoked_at_provider: z.boolean() }))
    .mutation(async ({ ctx, input }) => deleteShared(ctx, await requireShared(ctx.db, input.id))),

  authorize: adminRoute("POST", `${ONE}/authorize`, "Get the address at which to authorize a shared connect")
    .input(byId.extend({ permissions: permissionsSchema }))
    .output(z.object({ url: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const shared = await requireShared(ctx.db, input.id);
      return beginAuthorization(holding(ctx, shared), ctx.http.origin, shared.provider_id, input.permissions);
    }),

  pasteKey: adminRoute("PUT", `${ONE}/key`, "Give a shared connect a key, or a login at a server")
    .input(byId.extend(enteredSchema.shape))
    .output(sharedConnectSchema)
    .mutation(async ({ ctx, input }) => {
      const shared = await requireShared(ctx.db, input.id);
      await connectWith(holding(ctx, shared), shared.provider_id, input);
      return viewShared(ctx, shared);
    }),

  server: adminRoute("GET", `${ONE}/server`, "See a shared connect's login, without its password")
    .input(byId)
    .output(z.object({ server: serverSchema.nullable() }))
    .query(async ({ ctx, input }) => {
      const shared = await requireShared(ctx.db, input.id);
      return { server: await savedServer(holding(ctx, shared), shared.provider_id) };
    }),

  review: adminRoute("GET", GRANT, "See what an App would do with a shared connect, and who would see it")
    .input(subjectSchema)
    .output(grantReviewSchema)
    .query(async ({ ctx, input }) => reviewGrant(ctx, await requireShared(ctx.db, input.id), input)),

  grant: adminRoute("PUT", GRANT, "Grant a shared connect to an App")
    .input(
      subjectSchema.extend({ ...purposesSchema.shape, fingerprint: z.string().describe("From what you were shown") }),
    )
    .output(z.void())
    .mutation(async ({ ctx, input }) => grantToApp(ctx, await requireShared(ctx.db, input.id), input)),

  revoke: adminRoute("DELETE", GRANT, "Take a shared connect from an App")
    .input(byGrant)
    .output(z.void())
    .mutation(async ({ ctx, input }) =>
      revokeGrant(ctx.db, ctx.actor, await requireShared(ctx.db, input.id), input.app_id),
    ),

  requests: adminRoute("GET", "/api/grant-requests", "List the requests for shared connects")
    .output(z.array(grantRequestSchema))
    .query(({ ctx }) => listRequests(ctx.db)),

  decline: adminRoute("POST", "/api/grant-requests/:app_id/:provider/decline", "Decline a request for a shared connect")
    .input(byProvider.extend({ note: noteSchema }))
    .output(z.void())
    .mutation(({ ctx, input }) => declineRequest(ctx.db, ctx.actor, input.app_id, input.provider, input.note)),

  ofApp: memberRoute("GET", OF_APP, "See which shared connects an App has, and has asked for", {
    token: ["write", aboutApp("app_id")],
  })
    .input(byProvider.pick({ app_id: true }))
    .output(z.array(appConnectSchema))
    .query(({ ctx, input }) => listAppConnects(ctx, input.app_id)),

  request: memberRoute("PUT", `${OF_APP}/:provider/request`, "Ask the admins for a shared connect, or for a new grant")
    .input(
      byProvider.extend({
        ...purposesSchema.shape,
        note: noteSchema,
        with_draft: z.boolean().default(false).describe("Also ask for what the draft does"),
      }),
    )
    .output(z.void())
    .mutation(({ ctx, input }) => requestGrant(ctx, input)),

  withdraw: memberRoute("DELETE", `${OF_APP}/:provider/request`, "Withdraw a request for a shared connect")
    .input(byProvider)
    .output(z.void())
    .mutation(({ ctx, input }) => giveUp(ctx, input.app_id, input.provider, "request")),

  giveUp: memberRoute("DELETE", `${OF_APP}/:provider`, "Give a shared connect up, and use each runner's own")
    .input(byProvider)
    .output(z.void())
    .mutation(({ ctx, input }) => giveUp(ctx, input.app_id, input.provider, "grant")),
});
