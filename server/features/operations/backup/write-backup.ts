import { createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { createGzip } from "node:zlib";
import { sql } from "kysely";
import { to as copyTo } from "pg-copy-streams";
import { isRecord } from "../../../../shared/json.ts";
import { release, StartupError } from "../../../platform/config/index.ts";
import { appliedMigrations, type Connection } from "../../../platform/db/index.ts";
import { BACKUP_JOBS, copyQueue } from "../../../platform/jobs/index.ts";
import { END_OF_ROWS, FORMAT, type Header, type Section } from "./backup-format.ts";
import { copyTarget, inSession, ownTables, type Session } from "./session.ts";

/** A busy queue can spoil a snapshot, which is known within moments. */
const SNAPSHOT_TRIES = 100;

/** Writes the workspace as it is at one moment. `path` is replaced only by a whole backup. */
export async function writeBackup(
  connection: Pick<Connection, "db" | "pool">,
  path: string,
  secret?: string,
): Promise<void> {
  if ((await stat(path).catch(() => undefined))?.isFile() === false) {
    throw new StartupError(`${path} is not a file. Name one, like stagecraft.backup.`);
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    await inSnapshot(connection, async (session) => {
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

/** Does `work` in a session that has its own moment's jobs in `BACKUP_JOBS`. */
async function inSnapshot(
  { db, pool }: Pick<Connection, "db" | "pool">,
  work: (session: Session) => Promise<void>,
): Promise<void> {
  for (let tries = 0; tries < SNAPSHOT_TRIES; tries++) {
    const isDone = await inSession(pool, async (session) => {
      if (!(await copyQueue(db, session.db))) return false;
      await work(session);
      return true;
    });
    if (isDone) return;
    await sleep(100);
  }
  throw new StartupError("The job queue was too busy to be copied, so no backup was made. Try again.");
}

async function describe({ db }: Session, secret: string | undefined): Promise<Header> {
  const migrations = await appliedMigrations(db);
  const { secret_fingerprint } = await db.selectFrom("workspace").selectAll().executeTakeFirstOrThrow();
  const made_at = new Date().toISOString();
  return { stagecraft_backup: FORMAT, release: release(), made_at, migrations, secret_fingerprint, secret };
}

async function* contents({ db, client }: Session, header: Header, tables: Section[]): AsyncGenerator<string | Buffer> {
  yield `${JSON.stringify(header)}\n`;
  for (const section of [...tables, BACKUP_JOBS]) {
    yield `${JSON.stringify(section)}\n`;
    yield* client.query(copyTo(`copy ${copyTarget(db, section)} to stdout`));
    yield END_OF_ROWS;
  }
}
