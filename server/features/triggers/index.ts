import { sql } from "kysely";
import type { Feature } from "../../platform/rpc/index.ts";
import { brokenTriggers } from "./broken-triggers.ts";
import { pruneEvents, retryKept } from "./events.ts";
import { handOverTriggers, triggersOfMember } from "./inherited-triggers.ts";
import { Intake } from "./intake.ts";
import { dueLooks } from "./looks.ts";
import { leaveSharedConnect, lookSoon } from "./move-trigger.ts";
import { triggerOverview } from "./overview.ts";
import { retryKeptSoon, variablesInTriggers } from "./trigger-variables.ts";
import { lostTriggerKeys, triggerAutomations } from "./triggers.ts";
import { triggersRouter } from "./triggers-router.ts";
import { registerHookRoutes } from "./webhook/hook-routes.ts";
import { plainRouter } from "./webhook/plain-router.ts";

export { triggerName } from "./overview.ts";
export { createTrigger, type TriggerEdit } from "./save-trigger.ts";
export { controlTrigger } from "./triggers.ts";
export { byName, readPostedForm } from "./webhook/posted-body.ts";
export { deliverWithin, findHook, hookAt } from "./webhook/receive-hook.ts";

declare module "../../platform/rpc/context.ts" {
  interface Services {
    intake: Intake;
  }
}

export const triggersFeature = {
  services: async () => ({ intake: new Intake() }),
  topic: "Triggers",
  routers: { triggers: triggersRouter, incoming: plainRouter },
  routes: registerHookRoutes,
  sweeps: (services) => [dueLooks(services), { everyMs: 2000, run: (stopping) => retryKept(services, stopping) }],
  linkGrantors: (db) => db.selectFrom("triggers").select(["address_id as id", "app_id"]),
  uploadsInUse: () => sql`
    select unnest(upload_ids) from triggers union all select unnest(upload_ids) from trigger_events
  `,
  prune: pruneEvents,
  variableUses: variablesInTriggers,
  onVariablesChanged: retryKeptSoon,
  automations: triggerAutomations,
  versionWarnings: brokenTriggers,
  async onRestored(trx): Promise<void> {
    await trx.updateTable("triggers").set({ restored_at: new Date() }).execute();
  },
  beforeGrantReplaced: leaveSharedConnect,
  onGranted: lookSoon,
  lostKeys: lostTriggerKeys,
  dependents: triggersOfMember,
  onMemberRemoved: handOverTriggers,
  overview: triggerOverview,
} satisfies Feature;
