import { LOST, type LostKey } from "../../platform/config/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { accountsRouter } from "./accounts-router.ts";
import { invitationsRouter } from "./invitations.ts";
import { registerOidcRoutes } from "./oidc/oidc-routes.ts";
import { oidcRouter } from "./oidc/provider.ts";
import { createSessions } from "./sessions.ts";
import { waysInOf } from "./ways-in.ts";

export { needsSetup, setupToken } from "./accounts-router.ts";
export { findAddressees, findHeir, hasHeir, setHeir } from "./heirs.ts";
export { bearerToken, endAllSessions, identify, onSignOut, whileSignedIn } from "./identify.ts";
export { closeAccount, holdLeaver, setRole } from "./membership.ts";
export { accountsHeldBy, allHoldersIn, findRunner, isAppAccount, openServiceAccount } from "./service-accounts.ts";
export { createSessions, knownTo } from "./sessions.ts";
export { createToken, revokeToken, tokenLimitsSchema, tokensView } from "./tokens.ts";
export {
  ACTOR_COLUMNS,
  addUser,
  emailSchema,
  findEmailPreference,
  findUser,
  holdMember,
  listUsers,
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
  services: async (platform) => ({ sessions: createSessions(platform) }),
  topic: "Team",
  otherTopics: { "Account and tokens": /^\/api\/(session|account)/ },
  routers: { accounts: accountsRouter, invitations: invitationsRouter, oidc: oidcRouter },
  routes: registerOidcRoutes,
  async lostKeys(db): Promise<LostKey[]> {
    const lost = await db.selectFrom("oidc_provider").select("name").where("sealed_secret", "=", LOST).execute();
    return lost.map(({ name }) => ({
      kind: "sign_in",
      name: `The client secret for single sign-on with ${name}`,
      path: "/settings/sign-in",
    }));
  },
  dependents: waysInOf,
} satisfies Feature;
