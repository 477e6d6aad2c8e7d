import { Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { parseJsonText } from "../../../shared/json.ts";
import type { Log } from "../config/index.ts";
import { isConnectionLoss } from "./connection-loss.ts";
import { isCopy, runCopy } from "./copy-bytes.ts";
import type { Database, Db } from "./database.ts";

export interface Connection {
  db: Db;
  pool: pg.Pool;
  close(): Promise<void>;
}

/** With the dedicated connections and a command such as `backup`, this fits PgBouncer's default pool of 20. */
const POOL_SIZE = 16;

const CONNECT_TIMEOUT_MS = 30_000;

/** A frozen process must not keep its row locks. */
const SESSION_SETTINGS = { idle_in_transaction_session_timeout: "15s" };

export function connect(url: string, log: Log): Connection {
  const pool = new pg.Pool({
    ...clientConfig(url, "stagecraft"),
    max: POOL_SIZE,
    // The pool listens only to idle clients, and an `error` that nobody hears ends the process.
    onConnect: (client) => configure(client.on("error", () => {})),
  });
  pool.on("connect", (client) => client.on("error", (error) => log.debug({ err: error }, "A connection was lost")));
  pool.on("error", () => {});
  const dialect = new PostgresDialect({ pool: preparing(pool) });
  return { db: new Kysely<Database>({ dialect }), pool, close: () => pool.end() };
}

interface DedicatedOptions {
  /** Its `application_name`. */
  name: string;
  /** Postgres's settings for the session, such as `{ synchronous_commit: "off" }`. */
  settings?: Record<string, string>;
  /** The longest wait to connect, and then for each statement. */
  timeoutMs?: number;
}

/** A connection outside the pool, for `LISTEN` or a lock that must last. Once broken, it emits `end` and fails every query. */
export async function connectDedicated(url: string, options: DedicatedOptions): Promise<pg.Client> {
  const { name, settings = {}, timeoutMs = CONNECT_TIMEOUT_MS } = options;
  const client = new pg.Client({
    ...clientConfig(url, name),
    connectionTimeoutMillis: timeoutMs,
    query_timeout: timeoutMs,
  });
  client.on("error", () => client.end());
  try {
    await client.connect();
    // Again, since a name in the address would otherwise win.
    await configure(client, { application_name: name, ...settings });
    return client;
  } catch (error) {
    await client.end();
    throw error;
  }
}

function clientConfig(url: string, name: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.JSON, parseJsonText);
  types.setTypeParser(pg.types.builtins.JSONB, parseJsonText);
  return {
    connectionString: url,
    application_name: name,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    types,
  };
}

/** By a statement, since PgBouncer refuses a connection that sends settings as startup parameters. */
async function configure(client: pg.ClientBase, settings: Record<string, string> = {}): Promise<void> {
  const all = JSON.stringify({ ...SESSION_SETTINGS, ...settings });
  await client.query("select set_config(key, value, false) from json_each_text($1)", [all]);
}

/** These bound what a connection keeps. A statement past them is planned each time that it is sent. */
const MAX_STATEMENTS = 500;
const MAX_LENGTH = 8000;

/** The best plan for a page of a list depends on the values of its filters. */
const PAGED = / limit \$/;

/** Gives statements names, so that each connection parses and plans them once. Kysely itself sends them unnamed. */
function preparing(pool: pg.Pool): PostgresPool {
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
    const send = (text: string, values: unknown[]): Promise<pg.QueryResult> =>
      isCopy(text) ? runCopy(client, text) : client.query({ name: nameOf(text, values), text, values });
    const query = (text: string, values: unknown[]): Promise<pg.QueryResult> =>
      send(text, values).catch((error: unknown) => {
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
