import type { Db } from "../../platform/db/index.ts";
import { loadApp } from "../apps/index.ts";
import { connectsView, isSharedConnect, type LapsedConnect } from "../connects/index.ts";
import { alertAdmins, clearAlert, openAlerts, raiseAlert } from "./alerts.ts";

const PREFIX = "connect:";
const CONNECTS_PATH = "/settings/connects";

export async function alertLapse(trx: Db, { name, holderId, providerId, appIds }: LapsedConnect): Promise<void> {
  const topic = `${PREFIX}${holderId}:${providerId}`;
  const kind = "connect_expired";
  const isShared = isSharedConnect(holderId);
  const title = `${isShared ? `The shared connect “${name}”` : `Your ${name} connect`} has expired or was revoked`;
  const mend = { body: "Whatever needs it fails until it is connected again.", path: CONNECTS_PATH };
  const except = isShared ? await alertAdmins(trx, { kind, topic, title, ...mend }) : [];
  for (const app_id of appIds.toSorted()) {
    const app = await loadApp(trx, app_id);
    if (app.archived_at) continue;
    const words = isShared
      ? {
          body: `${app.name} uses it. The admins have been asked to connect it again.`,
          path: `/apps/${app_id}/settings#shared-connects`,
        }
      : mend;
    const owner_id = isShared ? app_id : holderId;
    // A person hears of it once, however many Apps use it.
    await raiseAlert(trx, { kind, topic: `${topic}:${app_id}`, app_id, owner_id, title, ...words, except });
    if (!isShared) except.push(holderId);
  }
}

/** Clears the alerts of connects that work again, or have been removed. */
export async function watchConnects(trx: Db): Promise<void> {
  const open = await openAlerts(trx, PREFIX);
  if (open.size === 0) return;
  const rows = await trx
    .selectFrom(connectsView)
    .select(["user_id", "provider_id"])
    .where("lapsed", "=", true)
    .execute();
  const lapsed = new Set(rows.map(({ user_id, provider_id }) => `${PREFIX}${user_id}:${provider_id}`));
  for (const [topic, { app_id }] of open)
    if (!lapsed.has(app_id ? topic.replace(`:${app_id}`, "") : topic)) await clearAlert(trx, topic, app_id);
}
