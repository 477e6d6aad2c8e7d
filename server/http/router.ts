import { accountsRouter } from "../accounts/accounts-router.ts";
import { invitationsRouter } from "../accounts/invitations-router.ts";
import { oidcRouter } from "../accounts/oidc/oidc-router.ts";
import { tokensRouter } from "../accounts/tokens-router.ts";
import { appsRouter } from "../apps/apps-router.ts";
import { forksRouter } from "../apps/forks-router.ts";
import { proposalsRouter } from "../apps/proposals-router.ts";
import { templatesRouter } from "../apps/templates-router.ts";
import { filesRouter } from "../artifacts/files-router.ts";
import { chatsRouter } from "../chat/chats-router.ts";
import { checksRouter } from "../checks/checks-router.ts";
import { examplesRouter } from "../checks/examples-router.ts";
import { connectsRouter } from "../connects/connects-router.ts";
import { publicLinksRouter } from "../links/public-links-router.ts";
import { sharesRouter } from "../links/shares-router.ts";
import { visitsRouter } from "../links/visits-router.ts";
import { mailRouter } from "../mail/mail-router.ts";
import { modelsRouter } from "../models/models-router.ts";
import { noticesRouter } from "../notices/notices-router.ts";
import { operationsRouter } from "../operations/operations-router.ts";
import { router } from "../rpc/procedure.ts";
import { budgetsRouter } from "../runs/budgets-router.ts";
import { consentsRouter } from "../runs/consents-router.ts";
import { gatesRouter } from "../runs/gates-router.ts";
import { pinsRouter } from "../runs/pins-router.ts";
import { retentionRouter } from "../runs/retention-router.ts";
import { runsRouter } from "../runs/runs-router.ts";
import { skillSettingsRouter } from "../runs/skill-settings-router.ts";
import { trialsRouter } from "../runs/trials-router.ts";
import { schedulesRouter } from "../schedules/schedules-router.ts";
import { skillsRouter } from "../skills/skills-router.ts";
import { teamRouter } from "../team/team-router.ts";
import { draftsRouter } from "../versions/drafts-router.ts";
import { versionsRouter } from "../versions/versions-router.ts";
import { incomingRouter } from "../webhooks/incoming-router.ts";
import { webhooksRouter } from "../webhooks/webhooks-router.ts";
import { workspaceRouter } from "./workspace-router.ts";

// biome-ignore format: one feature a line
export const appRouter = router({
  workspace: workspaceRouter,
  operations: operationsRouter,
  accounts: accountsRouter,
  tokens: tokensRouter,
  invitations: invitationsRouter,
  oidc: oidcRouter,
  team: teamRouter,
  apps: appsRouter,
  versions: versionsRouter,
  drafts: draftsRouter,
  forks: forksRouter,
  proposals: proposalsRouter,
  templates: templatesRouter,
  files: filesRouter,
  models: modelsRouter,
  connects: connectsRouter,
  consents: consentsRouter,
  skills: skillsRouter,
  skillSettings: skillSettingsRouter,
  runs: runsRouter,
  gates: gatesRouter,
  pins: pinsRouter,
  checks: checksRouter,
  examples: examplesRouter,
  publicLinks: publicLinksRouter,
  visits: visitsRouter,
  shares: sharesRouter,
  schedules: schedulesRouter,
  webhooks: webhooksRouter,
  incoming: incomingRouter,
  notices: noticesRouter,
  mail: mailRouter,
  trials: trialsRouter,
  chats: chatsRouter,
  budgets: budgetsRouter,
  retention: retentionRouter,
});

export type AppRouter = typeof appRouter;
