import { Kysely, PostgresDialect, sql } from "kysely";
import type { Pool, PoolClient } from "pg";
import type { Database, Db } from "../../../platform/db/index.ts";

/** One transaction, both as queries and as the client that COPY needs. */
export interface Session {
  db: Db;
  client: PoolClient;
}

/** A transaction that sees one moment, may last long, and spells values the same on every server. */
export async function inSession<T>(pool: Pool, work: (session: Session) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  const borrowed = { query: client.query.bind(client), release: () => undefined };
  const dialect = new PostgresDialect({ pool: { connect: async () => borrowed, end: async () => undefined } });
  const db = new Kysely<Database>({ dialect });
  try {
    await sql`
      begin isolation level repeatable read;
      set local idle_in_transaction_session_timeout = 0;
      set local statement_timeout = 0;
      set local datestyle = iso;
      set local intervalstyle = postgres;
      set local extra_float_digits = 3;
    `.execute(db);
    const result = await work({ db, client });
    await sql`commit`.execute(db);
    return result;
  } finally {
    // Closing it rolls back, even in the middle of a COPY, where a statement could not.
    client.release(true);
  }
}
