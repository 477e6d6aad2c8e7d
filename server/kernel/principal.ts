import type { RunRow } from "./tables.ts";
import type { Principal } from "./tool.ts";

/** A visitor's run has the App's owner as its runner, but none of the owner's rights. */
export function principalOf(run: RunRow): Principal {
  const userId = run.is_public ? null : run.runner_id;
  return { userId, runId: run.id, appId: run.app_id, privateHosts: !run.is_public };
}
