import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import type { Feature } from "../../platform/rpc/index.ts";
import { resolveAlerts, watching } from "./alerts.ts";
import { alertsRouter } from "./alerts-router.ts";
import { strainedBudgets, watchBudgets } from "./budget-alerts.ts";
import { alertLapse, watchConnects } from "./connect-alerts.ts";
import { alertDependents, alertLosses, appsNaming, passAlertsOn } from "./settings.ts";
import { postAlerts, reportCutOffPosts } from "./slack-posts.ts";

export {
  alertsView,
  clearAlert,
  dropAlert,
  forgetAlerts,
  openAlerts,
  raiseAlert,
  resolveAlert,
  watching,
} from "./alerts.ts";
export { alertSettingsView } from "./settings.ts";

export async function watchAlerts(db: Db): Promise<void> {
  const live = db.selectFrom("alerts").select("topic").where(sql<boolean>`is_open or posting_since is not null`);
  // A workspace with no trouble pays two statements.
  if (!(await live.limit(1).executeTakeFirst()) && (await strainedBudgets(db)).length === 0) return;
  await resolveAlerts(db);
  await reportCutOffPosts(db);
  await watching(db, "connects", watchConnects);
  await watching(db, "budgets", watchBudgets);
}

export const alertsFeature = {
  topic: "Automations",
  routers: { alerts: alertsRouter },
  sweeps: (services) => [
    { everyMs: 2000, run: (stopping) => postAlerts(services, stopping) },
    { everyMs: 5000, run: () => watchAlerts(services.db) },
  ],
  onConnectLapsed: alertLapse,
  appsNamingGroup: async (db, groupId) => (await appsNaming(db, groupId)).map(({ id }) => id),
  accessLosses: alertLosses,
  dependents: alertDependents,
  onMemberRemoved: passAlertsOn,
  async prune(db, logsSince): Promise<void> {
    await db.deleteFrom("alerts").where("is_open", "=", false).where("cleared_at", "<", logsSince).execute();
    // What was not delivered can be sent again only while it is in the log.
    await db.deleteFrom("alerts").where("kind", "=", "not_delivered").where("raised_at", "<", logsSince).execute();
  },
  // The original may have posted them.
  async onRestored(trx): Promise<void> {
    await trx.updateTable("alerts").set({ has_news: false, posting_since: null }).execute();
  },
} satisfies Feature;
