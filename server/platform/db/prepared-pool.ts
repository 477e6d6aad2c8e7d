import type { PostgresPool, PostgresPoolClient } from "kysely";
import type pg from "pg";
import { isConnectionLoss } from "./connection-loss.ts";

/** These bound what a connection keeps. A statement past them is planned each time that it is sent. */
const MAX_STATEMENTS = 500;
const MAX_LENGTH = 2000;

/** The best plan for a page of a list depends on the values of its filters. */
const PAGED = / limit \$/;

/** Gives statements names, so that each connection parses and plans them once. Kysely itself sends them unnamed. */
export function preparing(pool: pg.Pool): PostgresPool {
  const names = new Map<string, string>();
  const wrappers = new WeakMap<pg.PoolClient, PostgresPoolClient>();

  function nameOf(text: string, values: unknown[]): string | undefined {
    const fits = values.length > 0 && text.length <= MAX_LENGTH && names.size < MAX_STATEMENTS;
    if (fits && !names.has(text) && !PAGED.test(text)) names.set(text, `statement_${names.size}`);
    return names.get(text);
  }

  function wrap(client: pg.PoolClient): PostgresPoolClient {
    // Postgres says that it is ending a connection before it closes the socket, which is all that the pool notices.
    let lost = false;
    const query = (text: string, values: unknown[]): Promise<pg.QueryResult> =>
      client.query({ name: nameOf(text, values), text, values }).catch((error: unknown) => {
        lost ||= isConnectionLoss(error);
        throw error;
      });
    // Kysely's type also has a form for cursors, which it uses only when it is given a cursor class.
    return { query, release: (discard: boolean) => client.release(discard || lost) } as unknown as PostgresPoolClient;
  }

  return {
    async connect(): Promise<PostgresPoolClient> {
      const client = await pool.connect();
      const wrapper = wrappers.get(client) ?? wrap(client);
      wrappers.set(client, wrapper);
      return wrapper;
    },
    end: () => pool.end(),
  };
}
