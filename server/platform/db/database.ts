import { type AliasedRawBuilder, type Kysely, type Selectable, sql } from "kysely";

// biome-ignore lint/suspicious/noEmptyInterface: each module adds the tables that it owns, in its `tables.ts`.
export interface Database {}

/** The pool, or a transaction. `bigint` columns and counts arrive as numbers. */
export type Db = Kysely<Database>;

type View<Table extends keyof Database, Column extends keyof Database[Table]> = AliasedRawBuilder<
  Selectable<Pick<Database[Table], Column>>,
  Table
>;

/**
 * The columns that a table's owner publishes for other modules to join, under the table's own name. It cannot be
 * written to, and Postgres plans it as it would the table.
 */
export function view<Table extends keyof Database, Column extends keyof Database[Table] & string>(
  table: Table,
  columns: readonly Column[],
): View<Table, Column> {
  const query = sql.raw<Selectable<Pick<Database[Table], Column>>>(`(select ${columns.join(", ")} from ${table})`);
  return query.as(table);
}

/** Joins `db` when that is already a transaction. */
export function inTransaction<T>(db: Db, body: (trx: Db) => Promise<T>): Promise<T> {
  return db.isTransaction ? body(db) : db.transaction().execute(body);
}

// A statement takes at most 65,535 parameters.
const BATCH_ROWS = 1000;

/** For inserting any number of rows, none included. */
export async function inBatches<Row, Out>(rows: Row[], insert: (batch: Row[]) => Promise<Out[]>): Promise<Out[]> {
  const results: Out[] = [];
  for (let start = 0; start < rows.length; start += BATCH_ROWS) {
    results.push(...(await insert(rows.slice(start, start + BATCH_ROWS))));
  }
  return results;
}
