import { createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { sql } from "kysely";
import type { Pool } from "pg";
import { to as copyTo } from "pg-copy-streams";
import { isRecord } from "../../../../shared/json.ts";
import { release, StartupError } from "../../../platform/config/index.ts";
import { appliedMigrations } from "../../../platform/db/index.ts";
import { END_OF_ROWS, FORMAT, type Header, JOBS, type Section } from "./backup-format.ts";
import { inSession, type Session } from "./in-session.ts";
import { copyTarget, ownTables } from "./own-tables.ts";

const UNFINISHED_JOBS = `(
  select identifier, payload, run_at, priority, key, greatest(max_attempts - attempts, 1)
  from graphile_worker._private_jobs jobs join graphile_worker._private_tasks tasks on tasks.id = task_id
  where attempts < max_attempts or locked_at is not null
  order by jobs.id
)`;

/** Writes the workspace as it is at one moment. `path` is replaced only by a whole backup. */
export async function writeBackup(pool: Pool, path: string, secret?: string): Promise<void> {
  if ((await stat(path).catch(() => undefined))?.isFile() === false) {
    throw new StartupError(`${path} is not a file. Name one, like stagecraft.backup.`);
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    await inSession(pool, async (session) => {
      const header = await describe(session, secret);
      const tables = await ownTables(session.db, header.migrations);
      // Writes go on, but a migration has to wait.
      await sql`lock ${sql.join(tables.map(({ table }) => sql.id(table)))} in access share mode`.execute(session.db);
      const file = createWriteStream(partial, { mode: 0o600, flush: true });
      await pipeline(contents(session, header, tables), createGzip({ level: 1 }), file);
    });
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    const isOfFile = isRecord(error) && /^E(NOENT|NOTDIR|ACCES|PERM|ROFS|NOSPC|DQUOT)$/.test(String(error.code));
    throw isOfFile ? new StartupError(`Cannot write ${path}. ${error}`) : error;
  }
}

async function describe({ db }: Session, secret: string | undefined): Promise<Header> {
  const migrations = await appliedMigrations(db);
  const { secret_fingerprint } = await db.selectFrom("workspace").selectAll().executeTakeFirstOrThrow();
  const made_at = new Date().toISOString();
  return { stagecraft_backup: FORMAT, release: release(), made_at, migrations, secret_fingerprint, secret };
}

async function* contents({ db, client }: Session, header: Header, tables: Section[]): AsyncGenerator<string | Buffer> {
  yield `${JSON.stringify(header)}\n`;
  for (const section of [...tables, JOBS]) {
    yield `${JSON.stringify(section)}\n`;
    yield* client.query(copyTo(`copy ${section === JOBS ? UNFINISHED_JOBS : copyTarget(db, section)} to stdout`));
    yield END_OF_ROWS;
  }
}
