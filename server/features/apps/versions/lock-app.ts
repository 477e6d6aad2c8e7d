import type { Db } from "../../../platform/db/index.ts";

/** Orders the saves of one App and the edits of its draft, and gives its current version. */
export async function lockApp(trx: Db, appId: string): Promise<number> {
  // The weaker lock lets runs, whose rows refer to this one, start meanwhile.
  const app = await trx
    .selectFrom("apps")
    .select("current_version")
    .where("id", "=", appId)
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow();
  return app.current_version;
}
