import { z } from "zod";
import { accountsFeature } from "../../features/accounts/index.ts";
import { alertsFeature } from "../../features/alerts/index.ts";
import { appsFeature } from "../../features/apps/index.ts";
import { artifactLinksFeature } from "../../features/artifact-links/index.ts";
import { automationsFeature } from "../../features/automations/index.ts";
import { budgetsFeature } from "../../features/budgets/index.ts";
import { callbacksFeature } from "../../features/callbacks/index.ts";
import { chatFeature } from "../../features/chat/index.ts";
import { checksFeature } from "../../features/checks/index.ts";
import { connectsFeature } from "../../features/connects/index.ts";
import { filesFeature } from "../../features/files/index.ts";
import { forksFeature } from "../../features/forks/index.ts";
import { keptRowsFeature } from "../../features/kept-rows/index.ts";
import { linksFeature } from "../../features/links/index.ts";
import { mailFeature } from "../../features/mail/index.ts";
import { modelsFeature } from "../../features/models/index.ts";
import { noticesFeature } from "../../features/notices/index.ts";
import { operationsFeature } from "../../features/operations/index.ts";
import { retentionFeature } from "../../features/retention/index.ts";
import { reviewsFeature } from "../../features/reviews/index.ts";
import { runsFeature } from "../../features/runs/index.ts";
import { schedulesFeature } from "../../features/schedules/index.ts";
import { skillsFeature } from "../../features/skills/index.ts";
import { storedTablesFeature } from "../../features/stored-tables/index.ts";
import { teamFeature } from "../../features/team/index.ts";
import { templatesFeature } from "../../features/templates/index.ts";
import { triggersFeature } from "../../features/triggers/index.ts";
import { variablesFeature } from "../../features/variables/index.ts";
import { webhooksFeature } from "../../features/webhooks/index.ts";
import { type Feature, type Platform, type ProcedureMeta, router } from "../../platform/rpc/index.ts";

/** Hooks are called in this order, and the API reference follows it. */
// biome-ignore format: one feature a line
export const FEATURES = [
  appsFeature,
  runsFeature,
  reviewsFeature,
  callbacksFeature,
  keptRowsFeature,
  filesFeature,
  checksFeature,
  forksFeature,
  templatesFeature,
  linksFeature,
  schedulesFeature,
  triggersFeature,
  webhooksFeature,
  automationsFeature,
  alertsFeature,
  storedTablesFeature,
  variablesFeature,
  artifactLinksFeature,
  chatFeature,
  skillsFeature,
  connectsFeature,
  modelsFeature,
  accountsFeature,
  teamFeature,
  noticesFeature,
  mailFeature,
  operationsFeature,
  budgetsFeature,
  retentionFeature,
] as const;

type Routers<List> = List extends readonly [infer First, ...infer Rest]
  ? (First extends { routers: infer Own } ? Own : unknown) & Routers<Rest>
  : unknown;

type Opened<List> = List extends readonly [infer First, ...infer Rest]
  ? (First extends { services(...args: never[]): Promise<infer Own> } ? Own : unknown) & Opened<Rest>
  : unknown;

const features: readonly Feature[] = FEATURES;

const routers: Routers<typeof FEATURES> = Object.assign({}, ...features.map((feature) => feature.routers));

export const appRouter = router({ ...routers });

export type AppRouter = typeof appRouter;

/** The platform, with what the features add to it. Its type shows that no service is missing. */
export async function openServices(
  platform: Platform,
  defer: (close: () => unknown) => void,
): Promise<Platform & Opened<typeof FEATURES>> {
  const opened = [];
  for (const feature of features) opened.push(await feature.services?.(platform, defer));
  return Object.assign({}, platform, ...opened);
}

export interface ProcedureInfo {
  /** Like `apps.get`. */
  name: string;
  type: "query" | "mutation";
  meta: ProcedureMeta;
  inputs: z.ZodType[];
  output?: z.ZodType;
}

// tRPC types this table as a tree, but keeps it flat, by dotted name.
const definitionSchema = z.object({
  type: z.enum(["query", "mutation"]),
  meta: z.custom<ProcedureMeta>().default({}),
  inputs: z.array(z.instanceof(z.ZodType)),
  output: z.instanceof(z.ZodType).optional(),
});

export function listProcedures(): ProcedureInfo[] {
  return Object.entries(appRouter._def.procedures).map(([name, procedure]) => ({
    name,
    ...definitionSchema.parse(Reflect.get(procedure, "_def")),
  }));
}
