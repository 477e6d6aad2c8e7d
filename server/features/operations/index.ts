import { type Feature, forgetOldRequests } from "../../platform/rpc/index.ts";
import { operationsRouter } from "./monitoring.ts";
import { workspaceRouter } from "./workspace-router.ts";

export { inspectBackup } from "./backup/backup-format.ts";
export { restoreBackup } from "./backup/restore-backup.ts";
export { requireAlone } from "./backup/session.ts";
export { writeBackup } from "./backup/write-backup.ts";
export { measureProcess, registerMonitoringRoutes } from "./monitoring.ts";
export { checkSecret, listLostKeys, reseal, storedFingerprint } from "./workspace-secret.ts";

export const operationsFeature = {
  otherTopics: { Skills: /capabilities/ },
  routers: { workspace: workspaceRouter, operations: operationsRouter },
  sweeps: ({ db }) => [{ everyMs: 600_000, run: () => forgetOldRequests(db) }],
} satisfies Feature;
