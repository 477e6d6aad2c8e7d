import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/users.ts";
import { requireApp } from "../apps/access.ts";
import { lockApp } from "../apps/versions/lock-app.ts";
import { recordAudit } from "../audit/record-audit.ts";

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
  await recordAudit(trx, { actor, action: "sharing.handed_over", app_id, detail: { to: heir.email } });
}
