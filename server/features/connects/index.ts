import type { Feature } from "../../platform/rpc/index.ts";
import { connectSkills } from "./connect-skills.ts";
import { connectsRouter } from "./connects-router.ts";
import { awaitedConsents } from "./consent/awaited-consents.ts";
import { consentsRouter } from "./consent/consents.ts";
import { connectsOfMember, dropConnects, lapseConnects, lostConnectKeys } from "./own-connects.ts";
import { outgrownGrants } from "./shared/outgrown.ts";
import { sharedConnectsRouter } from "./shared/shared-router.ts";

export { acceptedVersion } from "./consent/accepted-version.ts";
export { admitRun, describeEdits, mayUseConnects } from "./consent/admit-run.ts";
export { type AppSource, appTree, personOf } from "./consent/app-tree.ts";
export { assess } from "./consent/assess.ts";
export { othersEdits, othersEditsOf } from "./consent/grants.ts";
export { editsSinceSignIn } from "./consent/needs.ts";
export { moveStandingRead, setStandingRead } from "./consent/standing-reads.ts";
export { connectsView, isSharedConnect, type LapsedConnect } from "./lapse.ts";
export { accountAt, checkMailbox, checkWatchable, watchMailbox } from "./mailboxes.ts";
export { whyUngranted } from "./shared/outgrown.ts";
export { canPostToSlack, postToSlack } from "./shared/slack-alerts.ts";

export const connectsFeature = {
  topic: "Connects",
  routers: { connects: connectsRouter, consents: consentsRouter, sharedConnects: sharedConnectsRouter },
  skills: connectSkills,
  versionWarnings: outgrownGrants,
  liveWarnings: awaitedConsents,
  dependents: connectsOfMember,
  onMemberRemoved: (trx, { member }) => dropConnects(trx, member.id),
  onSecretLost: lapseConnects,
  lostKeys: lostConnectKeys,
} satisfies Feature;
