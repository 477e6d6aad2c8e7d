import type { Db } from "../../platform/db/index.ts";

/** Forgets every token and consent of one person. */
export async function dropConnects(db: Db, userId: string): Promise<void> {
  for (const table of ["person_secrets", "connects", "consents"] as const) {
    await db.deleteFrom(table).where("user_id", "=", userId).execute();
  }
}
