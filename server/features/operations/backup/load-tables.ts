import { pipeline } from "node:stream/promises";
import { sql } from "kysely";
import { from as copyFrom } from "pg-copy-streams";
import type { Db } from "../../../platform/db/index.ts";
import { BACKUP_JOBS, createBackupJobs, queueBackupJobs } from "../../../platform/jobs/backup-jobs.ts";
import { type Section, sectionSchema } from "./backup-format.ts";
import type { BackupReader } from "./backup-reader.ts";
import type { Session } from "./in-session.ts";
import { copyTarget } from "./own-tables.ts";

/** Fills `tables` and the job queue from a reader that has passed the header. */
export async function loadTables({ db, client }: Session, reader: BackupReader, tables: Section[]): Promise<void> {
  const names = tables.map(({ table }) => table);
  // Some migrations insert rows.
  await sql`truncate ${sql.join(names.map((name) => sql.id(name)))}`.execute(db);
  await createBackupJobs(db);

  await withoutForeignKeys(db, names, async () => {
    const awaited = new Set([...names, BACKUP_JOBS.table]);
    while (awaited.size > 0) {
      const section = sectionSchema.safeParse(await reader.line()).data;
      if (!section || !awaited.delete(section.table)) throw reader.damaged();
      await pipeline(reader.rows(), client.query(copyFrom(`copy ${copyTarget(db, section)} from stdin`)));
    }
  });
  await advanceSequences(db, names);
  await queueBackupJobs(db);
}

/** Tables refer to each other in circles, so no order of loading would do. Adding a key back checks every row. */
async function withoutForeignKeys(db: Db, tables: string[], load: () => Promise<void>): Promise<void> {
  const { rows: keys } = await sql<{ drop: string; add: string }>`
    select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop,
      format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
    from pg_constraint where contype = 'f' and conrelid = any(${tables}::text[]::regclass[])
  `.execute(db);
  await sql.raw(keys.map(({ drop }) => drop).join(";")).execute(db);
  await load();
  await sql.raw(keys.map(({ add }) => add).join(";")).execute(db);
}

async function advanceSequences(db: Db, tables: string[]): Promise<void> {
  const { rows } = await sql<{ statement: string }>`
    select format('select setval(%L, max(%I)) from %s', sequence, attname, attrelid::regclass) as statement
    from pg_attribute, pg_get_serial_sequence(attrelid::regclass::text, attname) as sequence
    where attrelid = any(${tables}::text[]::regclass[]) and attnum > 0 and not attisdropped and sequence is not null
  `.execute(db);
  for (const { statement } of rows) await sql.raw(statement).execute(db);
}
