import { artifactsView, runsView } from "../../kernel/queries.ts";
import type { Db } from "../../platform/db/index.ts";
import type { TokenRule, TokenSubject } from "../../platform/rpc/index.ts";

export function aboutRun(key: string): TokenSubject {
  return { key, part: { noun: "run", belongsTo: isRunOf } };
}

export const READ_ARTIFACT: TokenRule = ["read", { key: "id", part: { noun: "artifact", belongsTo: isArtifactOf } }];

/** A child run belongs to the App whose run started it, as well as to its own. */
async function isRunOf(db: Db, appId: string, runId: string): Promise<boolean> {
  const run = await db
    .selectFrom(runsView)
    .select(["app_id", "root_run_id"])
    .where("id", "=", runId)
    .executeTakeFirst();
  if (run?.app_id === appId) return true;
  return run?.root_run_id != null && run.root_run_id !== runId && isRunOf(db, appId, run.root_run_id);
}

async function isArtifactOf(db: Db, appId: string, id: string): Promise<boolean> {
  const artifact = await db.selectFrom(artifactsView).select("run_id").where("id", "=", id).executeTakeFirst();
  return artifact !== undefined && isRunOf(db, appId, artifact.run_id);
}
