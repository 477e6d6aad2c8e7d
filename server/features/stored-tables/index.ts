import type { Feature } from "../../platform/rpc/index.ts";
import { pruneArchivedTables } from "./ownership.ts";
import { storedTablesRouter } from "./stored-tables-router.ts";
import { registerExportRoute } from "./table-files.ts";
import { storeSkill } from "./tools/store-skill.ts";

// What reads or writes rows checks no rights: get its table from `requireTable`.
export { requireTable, visibleTables } from "./access.ts";
export { findRows } from "./find-rows.ts";
export { hadTableRights, ownedTables, settleTables, type TableUses } from "./ownership.ts";
export { describeTables } from "./tools/described-tables.ts";
export { withStageTables } from "./tools/store-skill.ts";
export { upsertRows } from "./write-rows.ts";

export const storedTablesFeature = {
  topic: "Stored tables",
  routers: { storedTables: storedTablesRouter },
  routes: registerExportRoute,
  prune: pruneArchivedTables,
  skills:
    ({ db }) =>
    async () => [storeSkill(db)],
} satisfies Feature;
