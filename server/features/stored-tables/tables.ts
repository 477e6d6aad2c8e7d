import type { ColumnType, Generated } from "kysely";
import type { Column } from "../../../shared/app/data-type.ts";

/** A row's cells in standard spelling, by slot. A cell that is absent is empty. */
export type Cells = Record<string, string | undefined>;

declare module "../../platform/db/database.ts" {
  interface Database {
    stored_tables: {
      id: string;
      seq: Generated<number>;
      owner_id: string;
      name: string;
      columns: ColumnType<Column[], string, string>;
      /** What each column's cells are stored under, so that renaming or moving a column touches no row. */
      slots: string[];
      key: string[];
      /** Raised by every change to the columns or the key. */
      revision: Generated<number>;
      visibility: Generated<"private" | "team">;
      team_writes: Generated<boolean>;
      visitors: Generated<"none" | "read" | "write">;
      created_at: Generated<Date>;
      archived_at: Date | null;
    };
    /** The tables that a removed member owned or edited. It gives no right, and says that their Apps are lent nothing. */
    stored_table_former_editors: { table_id: string; user_id: string };
    stored_table_editors: { table_id: string; user_id: string };
    /** A table has as many as it has had writers at once, so that none waits for another. Only their sums mean anything. */
    stored_table_tallies: {
      id: Generated<number>;
      table_id: string;
      row_count: number;
      writes: number;
      written_at: Generated<Date>;
    };
    stored_rows: {
      table_id: string;
      /** See `keys.ts` for this and `lookup`. */
      key: string;
      /** The order in which rows were added. It stays when a row's key is edited. */
      seq: Generated<number>;
      lookup: number;
      cells: ColumnType<Cells, string, string>;
    };
  }
}
