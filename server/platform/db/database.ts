import { type AliasedRawBuilder, type Kysely, type Selectable, sql } from "kysely";

// biome-ignore lint/suspicious/noEmptyInterface: each module adds the tables that it owns, in its `tables.ts`.
export interface Database {}

/** The pool, or a transaction. `bigint` columns and counts arrive as numbers. */
export type Db = Kysely<Database>;

export type View<Table extends keyof Database, Column extends keyof Database[Table]> = AliasedRawBuilder<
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
