import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { holdMember, usersView } from "../accounts/index.ts";
import { appsView, restartArchiveClock, STILL_CALLED, settleApps } from "../apps/index.ts";
import { tellHeir } from "./handovers.ts";

// Before members had heirs, a removal archived their private Apps, where nobody could restore them.

export const leaverSchema = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  apps: z.int(),
  called_apps: z.int().describe("How many of them another App calls. These are not deleted"),
});
type Leaver = z.output<typeof leaverSchema>;

/** The removed members who still own Apps. */
export function listLeavers(db: Db): Promise<Leaver[]> {
  return db
    .selectFrom(usersView)
    .innerJoin(appsView, "apps.owner_id", "users.id")
    .select((eb) => ["users.id", "users.name", eb.fn.coalesce("removed_email", "email").as("email")])
    .select(sql<number>`count(*)::int`.as("apps"))
    .select(sql<number>`count(*) filter (where apps.id in ${STILL_CALLED})::int`.as("called_apps"))
    .where("removed_at", "is not", null)
    .groupBy(["users.id", "users.name", "removed_email", "users.email"])
    .orderBy("users.name")
    .execute();
}

/** They stay archived, and the heir has the whole time to restore them. */
export function handOverLeftApps(db: Db, actor: Actor, id: string, heirId: string): Promise<{ apps: number }> {
  return db.transaction().execute(async (trx) => {
    const leaver = (await listLeavers(trx)).find((each) => each.id === id);
    if (!leaver) throw nothingLeft();
    const member: Actor = { ...leaver, role: "member" };
    const heir = await holdMember(trx, heirId);
    await restartArchiveClock(trx, id);
    const apps = await settleApps(trx, actor, member, heir);
    if (apps.length === 0) throw nothingLeft();
    await tellHeir({ db: trx, member, heir }, apps);
    return { apps: apps.length };
  });
}

function nothingLeft(): Refusal {
  return new Refusal("not_found", "No removed member of that id has Apps left. They may have been handed over.");
}
