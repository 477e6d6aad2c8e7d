import type { Feature } from "../../platform/rpc/index.ts";
import { accountsRouter } from "./accounts-router.ts";
import { invitationsRouter } from "./invitations.ts";
import { registerOidcRoutes } from "./oidc/oidc-routes.ts";
import { oidcRouter } from "./oidc/provider.ts";

export { needsSetup, setupToken } from "./first-admin.ts";
export { knownTo } from "./guess-limit.ts";
export { bearerToken, identify, onSignOut, whileSignedIn } from "./identify.ts";
export { closeAccount, setRole } from "./membership.ts";
export { createSessions } from "./sessions.ts";
export { createToken, revokeToken, tokenLimitsSchema, tokensView } from "./tokens.ts";
export {
  addUser,
  emailSchema,
  findEmailPreference,
  findUser,
  holdMember,
  memberIdsOf,
  memberSchema,
  namesOfUsers,
  noSuchMember,
  notAMember,
  requireUser,
  roleSchema,
  setEmailPreference,
  usersView,
} from "./users.ts";

export const accountsFeature = {
  routers: { accounts: accountsRouter, invitations: invitationsRouter, oidc: oidcRouter },
  routes: registerOidcRoutes,
} satisfies Feature;
