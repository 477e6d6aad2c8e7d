import { Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import { parseJsonText } from "../../../shared/json.ts";
import type { Log } from "../config/log.ts";
import type { Database, Db } from "./database.ts";
import { preparing } from "./prepared-pool.ts";

export interface Connection {
  db: Db;
  pool: pg.Pool;
  close(): Promise<void>;
}

export function connect(url: string, log: Log): Connection {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.JSON, parseJsonText);
  types.setTypeParser(pg.types.builtins.JSONB, parseJsonText);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "stagecraft",
    max: 20,
    keepAlive: true,
    connectionTimeoutMillis: 30_000,
    // A frozen process must not keep its row locks.
    idle_in_transaction_session_timeout: 15_000,
    types,
  });
  // The pool listens only to idle clients, and an `error` that nobody hears ends the process.
  pool.on("connect", (client) => client.on("error", (error) => log.debug({ err: error }, "A connection was lost")));
  pool.on("error", () => {});
  const dialect = new PostgresDialect({ pool: preparing(pool) });
  return { db: new Kysely<Database>({ dialect }), pool, close: () => pool.end() };
}
