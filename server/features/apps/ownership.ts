import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import { recordAudit } from "../audit/index.ts";
import { auditedApp, lockApp, requireApp } from "./access.ts";
import { setArchived } from "./archive.ts";

/** The former owner stays on as an editor. */
export function handOverApp(db: Db, actor: Actor, appId: string, heirId: string): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const { id, name, archived_at } = await requireApp(trx, actor, appId, "own");
    if (archived_at) throw new Refusal("not_found", `${name} is archived. Restore it before you hand it over.`);
    const heir = await holdMember(trx, heirId);
    if (heir.id === actor.id) return;
    await lockApp(trx, id);
    await requireApp(trx, actor, id, "own");
    await setOwner(trx, actor, id, heir);
    await trx.insertInto("app_editors").values({ app_id: id, user_id: actor.id }).execute();
  });
}

export async function setOwner(trx: Db, actor: Actor, app_id: string, heir: Actor): Promise<void> {
  await trx.updateTable("apps").set({ owner_id: heir.id }).where("id", "=", app_id).execute();
  await trx.deleteFrom("app_editors").where("app_id", "=", app_id).where("user_id", "=", heir.id).execute();
  await recordAudit(trx, { actor, action: "sharing.handed_over", app: auditedApp(app_id), detail: { to: heir.email } });
}

/** Passes on the Apps that a leaving member shares, archives the others, and ends their editing. */
export async function settleApps(trx: Db, actor: Actor, member: Actor, heirId: string | undefined): Promise<void> {
  const { shared, own } = await ownedApps(trx, member.id);
  if (shared.length > 0) {
    const message = `Choose another member to take over the Apps that ${member.name} shares.`;
    if (!heirId || heirId === member.id) throw new Refusal("invalid", message, [{ path: "heir_id", message }]);
    const heir = await holdMember(trx, heirId);
    for (const appId of shared) await setOwner(trx, actor, appId, heir);
  }
  for (const appId of own) await setArchived(trx, actor, appId, new Date());
  await trx.deleteFrom("app_editors").where("user_id", "=", member.id).execute();
}

/** A shared App counts even when archived, so that its heir can restore it. */
export async function ownedApps(db: Db, ownerId: string): Promise<{ shared: string[]; own: string[] }> {
  const apps = await db
    .selectFrom("apps")
    .select(["id", "archived_at"])
    .select((eb) =>
      eb("visibility", "<>", "private").or("id", "in", eb.selectFrom("app_editors").select("app_id")).as("is_shared"),
    )
    .where("owner_id", "=", ownerId)
    .execute();
  return {
    shared: apps.filter((app) => app.is_shared).map(({ id }) => id),
    own: apps.filter((app) => !app.is_shared && !app.archived_at).map(({ id }) => id),
  };
}
