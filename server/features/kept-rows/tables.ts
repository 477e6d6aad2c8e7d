import type { Selectable } from "kysely";

/** The rows that one result rests on. A run has one for each of its own, and for each that it took over. */
interface RowClaimsTable {
  run_id: string;
  /** The stage of that run whose result it is: the one that kept the rows, or one that started its App. */
  holder_uid: string;
  /** With `holder_uid` and `item`, it names that result in every re-run that reuses it. */
  key_root: string;
  item: number;
  /** Marks its rows in `kept_rows`. */
  token: string;
  /** Whose memory they are in. */
  app_id: string;
  stage_uid: string;
  keys: string[];
  /** The rows are forgotten unless this run completes. Otherwise an earlier run has settled that. */
  is_owner: boolean;
}

declare module "../../platform/db/database.ts" {
  interface Database {
    /** What each `table_keep_new` stage remembers, by the hash of a row's cells. It outlasts the runs. */
    kept_rows: { app_id: string; stage_uid: string; key: string; token: string };
    row_claims: RowClaimsTable;
    /** What a test run has kept so far, so that its items and rounds share rows out as a real run's do. */
    tried_rows: { run_id: string; stage_uid: string; key: string };
  }
}

export type RowClaim = Selectable<RowClaimsTable>;
