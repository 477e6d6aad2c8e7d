import assert from "node:assert/strict";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../../server/platform/db/database.ts";

export interface DatabaseWork {
  /** Transactions that wrote, the queue's included. */
  commits: number;
  /** All that Postgres was asked to execute, with `begin` and `commit`. */
  statements: number;
  wal_kb: number;
}

/** For a new setting to reach every connection, and for what a run leaves to be done after its reply. */
const SETTLE_MS = 300;

const LOGGING = { log_statement: "all", log_line_prefix: "counted ", log_parameter_max_length: "0" };
const STATEMENT = /^counted LOG: {2}(statement|execute [^:]*): /;

/**
 * What `work` asks of Postgres, divided by `times`. It includes what the server does meanwhile on its own, such as
 * heartbeats. Postgres logs every statement for this, so time the work apart.
 */
export async function databaseWork(db: Db, times: number, work: () => Promise<unknown>): Promise<DatabaseWork> {
  const log = z.string().parse(process.env.TEST_POSTGRES_LOG);
  await reconfigure(db, (name, value) => `set ${name} = '${value}'`);
  try {
    const before = await written(db);
    const start = (await stat(log)).size;
    await work();
    await sleep(SETTLE_MS);
    const end = (await stat(log)).size;
    const after = await written(db);
    let statements = 0;
    for await (const line of createInterface(createReadStream(log, { start, end }))) {
      if (STATEMENT.test(line)) statements++;
    }
    const each = (total: number): number => Number((total / times).toFixed(1));
    return {
      // Asking for the number takes one.
      commits: each(after.commits - before.commits - 1),
      statements: each(statements),
      wal_kb: each((after.bytes - before.bytes) / 1000),
    };
  } finally {
    await reconfigure(db, (name) => `reset ${name}`);
  }
}

async function reconfigure(db: Db, clause: (name: string, value: string) => string): Promise<void> {
  for (const setting of Object.entries(LOGGING)) await sql.raw(`alter system ${clause(...setting)}`).execute(db);
  await sql`select pg_reload_conf()`.execute(db);
  await sleep(SETTLE_MS);
}

async function written(db: Db): Promise<{ commits: number; bytes: number }> {
  const { rows } = await sql<{ commits: number; bytes: number }>`
    select txid_current() as commits, (pg_current_wal_lsn() - '0/0')::bigint as bytes`.execute(db);
  return rows[0] ?? assert.fail();
}
