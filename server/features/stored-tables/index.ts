import type { Feature } from "../../platform/rpc/index.ts";
import { pruneArchivedTables } from "./ownership.ts";
import { storedTablesRouter } from "./stored-tables-router.ts";
import { registerExportRoute } from "./table-files.ts";
import { storeSkill } from "./tools/store-skill.ts";

// The rest throw a `Refusal`, and check no rights: get the table from `requireTable`.
export { readableTables, requireTable, type StoredTable, type TableUser } from "./access.ts";
export { findRows } from "./find-rows.ts";
export { rowsFromRecords } from "./fit-rows.ts";
export { holdingTable } from "./locks.ts";
export { ownedTables, settleTables, type TableUses } from "./ownership.ts";
export { createTable } from "./stored-tables.ts";
export { describeTables } from "./tools/described-tables.ts";
export { withStageTables } from "./tools/store-skill.ts";
export { checkRows, deleteRows, upsertRows } from "./write-rows.ts";

export const storedTablesFeature = {
  topic: "Stored tables",
  routers: { storedTables: storedTablesRouter },
  routes: registerExportRoute,
  prune: pruneArchivedTables,
  skills:
    ({ db }) =>
    async () => [storeSkill(db)],
} satisfies Feature;
