import type { Db } from "../../platform/db/index.ts";

export async function markHasWebhooks(db: Db, id: string): Promise<void> {
  await db.updateTable("runs").set({ has_webhooks: true }).where("id", "=", id).execute();
}
