import type { Grant } from "../../../../shared/connects/readiness.ts";
import type { Database, Db } from "../../../platform/db/index.ts";
import { grant } from "./grants.ts";

/** With no `label`, the trigger reads nothing that is the person's own. */
export async function setStandingRead(
  trx: Db,
  read: Omit<Database["standing_reads"], "label">,
  label: string | undefined,
): Promise<void> {
  await trx.deleteFrom("standing_reads").where("trigger_id", "=", read.trigger_id).execute();
  if (label)
    await trx
      .insertInto("standing_reads")
      .values({ ...read, label })
      .execute();
}

export async function standingReads(db: Db, user_id: string, app_id: string): Promise<Grant[]> {
  const rows = await db
    .selectFrom("standing_reads")
    .select("label")
    .distinct()
    .where((eb) => eb.and({ user_id, app_id }))
    .orderBy("label")
    .execute();
  return rows.map(({ label }) => ({ ...grant("read", `trigger ${label}`, label), sends: false }));
}

export async function moveStandingRead(trx: Db, triggerId: string, user_id: string): Promise<void> {
  await trx.updateTable("standing_reads").set({ user_id }).where("trigger_id", "=", triggerId).execute();
}
