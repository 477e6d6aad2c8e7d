export { newId, storableJson, storableText } from "./column-values.ts";
export { type Connection, connect, connectDedicated } from "./connect.ts";
export { isConnectionLoss, patiently, sweep } from "./connection-loss.ts";
export { copyBytes } from "./copy-bytes.ts";
export { type Database, type Db, inBatches, inTransaction, view } from "./database.ts";
export { useEmbeddedPostgres } from "./embedded/embedded-postgres.ts";
export { appliedMigrations, MIGRATION_LOCK, migrate } from "./migrate.ts";
export { keepingAlive, lockOrGiveWay, untilFree, whenFree } from "./waiting.ts";
