import { z } from "zod";
import { type Kernel, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { closeAccount, findUser, holdMember, noSuchMember } from "../accounts/index.ts";
import { ownedApps, type Removal, settleApps } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { handOverReviews } from "../reviews/index.ts";
import { ownedTables, settleTables } from "../stored-tables/index.ts";

/** Counts alone, since an admin may not know what someone's private Apps are. */
export const holdingsSchema = z.object({
  shared_apps: z.int(),
  private_apps: z.int(),
  tables: z.int(),
  unfinished_runs: z.int(),
});
type Holdings = z.output<typeof holdingsSchema>;

export async function holdingsOf(db: Db, userId: string): Promise<Holdings> {
  if (!(await findUser(db, { id: userId }))) throw noSuchMember();
  const { shared, own } = await ownedApps(db, userId);
  const runs = await unfinishedRuns(db, userId);
  const tables = await ownedTables(db, userId);
  return { shared_apps: shared.length, private_apps: own.length, tables: tables.length, unfinished_runs: runs.length };
}

/** `heirId` is the member who takes over the Apps that others depend on, and the tables. */
export async function removeMember(
  caller: Services & { actor: Actor },
  id: string,
  heirId: string | undefined,
): Promise<Holdings> {
  const { db, actor, features, kernel } = caller;
  const holdings = await closeAccount(db, actor, id, async (trx, member) => {
    const held = await holdingsOf(trx, id);
    await settleApps(trx, actor, member, heirId);
    await settleTables(trx, actor, member, heirId);
    const removal: Removal = { ...caller, db: trx, member, heir: await holdMember(trx, heirId ?? actor.id) };
    for (const feature of features) await feature.onMemberRemoved?.(trx, removal);
    await releaseRuns(trx, kernel, id, removal.heir.id);
    await recordAudit(trx, { actor, action: "team.member_removed", detail: { email: member.email, ...held } });
    return held;
  });
  // Until the commit, a request could still start a run of theirs, or a stage open a gate for them.
  await releaseRuns(db, kernel, id, heirId ?? actor.id);
  return holdings;
}

/** Cancels someone's runs, and gives their heir the reviews of other people's. */
async function releaseRuns(db: Db, kernel: Kernel, userId: string, heirId: string): Promise<void> {
  for (const { id } of await unfinishedRuns(db, userId)) await kernel.cancel(db, id);
  await handOverReviews(db, userId, heirId);
}

/** Child runs aside, which end with their parents. */
function unfinishedRuns(db: Db, runnerId: string): Promise<{ id: string }[]> {
  return db
    .selectFrom(runsView)
    .select("id")
    .where("runner_id", "=", runnerId)
    .where("ended_at", "is", null)
    .where("parent_run_id", "is", null)
    .execute();
}
