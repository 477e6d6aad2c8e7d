import type { Feature } from "../../platform/rpc/index.ts";
import { accountsRouter } from "./accounts-router.ts";
import { invitationsRouter } from "./invitations-router.ts";
import { oidcRouter } from "./oidc/oidc-router.ts";
import { registerOidcRoutes } from "./oidc/oidc-routes.ts";
import { tokensRouter } from "./tokens-router.ts";

export const accountsFeature = {
  routers: { accounts: accountsRouter, tokens: tokensRouter, invitations: invitationsRouter, oidc: oidcRouter },
  routes: registerOidcRoutes,
} satisfies Feature;
