import { accountsFeature } from "../../features/accounts/index.ts";
import { appsFeature } from "../../features/apps/index.ts";
import { budgetsFeature } from "../../features/budgets/feature.ts";
import { chatFeature } from "../../features/chat/feature.ts";
import { checksFeature } from "../../features/checks/feature.ts";
import { connectsFeature } from "../../features/connects/feature.ts";
import { filesFeature } from "../../features/files/index.ts";
import { forksFeature } from "../../features/forks/feature.ts";
import { linksFeature } from "../../features/links/feature.ts";
import { mailFeature } from "../../features/mail/feature.ts";
import { modelsFeature } from "../../features/models/feature.ts";
import { noticesFeature } from "../../features/notices/feature.ts";
import { operationsFeature } from "../../features/operations/feature.ts";
import { retentionFeature } from "../../features/retention/feature.ts";
import { runsFeature } from "../../features/runs/feature.ts";
import { schedulesFeature } from "../../features/schedules/feature.ts";
import { skillsFeature } from "../../features/skills/feature.ts";
import { teamFeature } from "../../features/team/feature.ts";
import { templatesFeature } from "../../features/templates/feature.ts";
import { webhooksFeature } from "../../features/webhooks/feature.ts";
import { router } from "../../platform/rpc/index.ts";
import { workspaceRouter } from "./workspace-router.ts";

// biome-ignore format: one feature a line
export const FEATURES = [
  operationsFeature,
  accountsFeature,
  teamFeature,
  appsFeature,
  forksFeature,
  templatesFeature,
  filesFeature,
  modelsFeature,
  skillsFeature,
  connectsFeature,
  runsFeature,
  checksFeature,
  linksFeature,
  schedulesFeature,
  webhooksFeature,
  noticesFeature,
  mailFeature,
  chatFeature,
  budgetsFeature,
  retentionFeature,
] as const;

type Routers<List> = List extends readonly [{ routers: infer First }, ...infer Rest] ? First & Routers<Rest> : unknown;

const routers: Routers<typeof FEATURES> = Object.assign({}, ...FEATURES.map((feature) => feature.routers));

export const appRouter = router({ workspace: workspaceRouter, ...routers });

export type AppRouter = typeof appRouter;
