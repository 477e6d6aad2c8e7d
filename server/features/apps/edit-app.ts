import { brokenSchedules } from "../schedules/broken-schedules.ts";
import { type AppRow, requireApp } from "./access.ts";
import { type AppReply, getApp } from "./app-reply.ts";
import type { Caller } from "./caller.ts";
import { lockApp } from "./versions/lock-app.ts";

/** Runs an editor's change in a transaction that no other save can overtake, and answers with the App it leaves. */
export async function editApp(
  caller: Caller,
  appId: string,
  change: (locked: Caller, app: AppRow) => Promise<unknown>,
): Promise<AppReply> {
  const { id } = await requireApp(caller.db, caller.actor, appId, "edit");
  const app = await caller.db.transaction().execute(async (db) => {
    const locked = { ...caller, db };
    await lockApp(db, id);
    await change(locked, await requireApp(db, caller.actor, id, "edit"));
    return getApp(locked, id);
  });
  return { ...app, warnings: [...app.warnings, ...(await brokenSchedules(caller, id, app))] };
}
