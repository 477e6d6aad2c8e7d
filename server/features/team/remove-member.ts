import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { closeAccount } from "../accounts/membership.ts";
import { findUser, holdMember, noSuchMember } from "../accounts/users.ts";
import { setArchived } from "../apps/archive.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { deleteChats } from "../chat/delete-chats.ts";
import { dropConnects } from "../connects/own-connects.ts";
import { dropSchedules } from "../schedules/own-schedules.ts";
import { dropWebhooks } from "../webhooks/own-webhooks.ts";
import { setOwner } from "./hand-over.ts";
import { releaseRuns, unfinishedRuns } from "./release-runs.ts";

/** Counts alone, since an admin may not know what someone's private Apps are. */
export const holdingsSchema = z.object({ shared_apps: z.int(), private_apps: z.int(), unfinished_runs: z.int() });
type Holdings = z.output<typeof holdingsSchema>;

export async function holdingsOf(db: Db, userId: string): Promise<Holdings> {
  if (!(await findUser(db, { id: userId }))) throw noSuchMember();
  const { shared, own } = await ownedApps(db, userId);
  const runs = await unfinishedRuns(db, userId);
  return { shared_apps: shared.length, private_apps: own.length, unfinished_runs: runs.length };
}

/**
 * A feature that acts in someone's name ends that here, with one line in the transaction.
 * `heirId` is the member who takes over the Apps that others depend on.
 */
export async function removeMember(db: Db, actor: Actor, id: string, heirId: string | undefined): Promise<Holdings> {
  const holdings = await closeAccount(db, actor, id, async (trx, member) => {
    const held = await holdingsOf(trx, id);
    await settleApps(trx, actor, member, heirId);
    await dropSchedules(trx, id);
    await dropWebhooks(trx, id);
    await releaseRuns(trx, id);
    await dropConnects(trx, id);
    await deleteChats(trx, { user_id: id });
    await recordAudit(trx, { actor, action: "team.member_removed", detail: { email: member.email, ...held } });
    return held;
  });
  // Until the commit, a request could still start a run of theirs, or a stage open a gate for them.
  await releaseRuns(db, id);
  return holdings;
}

async function settleApps(trx: Db, actor: Actor, member: Actor, heirId: string | undefined): Promise<void> {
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
async function ownedApps(db: Db, ownerId: string): Promise<{ shared: string[]; own: string[] }> {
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
