import type { ColumnType, Generated, JSONColumnType } from "kysely";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Clash } from "../../../../shared/change/clash.ts";
import type { Patch } from "../../../../shared/change/patch.ts";

/** A merge into the draft that left clashes, with what it takes to run it again and settle them differently. */
export interface OpenMerge {
  base_version: number;
  /** From that version to the draft as the merge found it. */
  mine: Patch;
  clashes: Clash[];
}

declare module "../../../platform/db/database.ts" {
  interface Database {
    drafts: {
      app_id: string;
      base_version: number;
      revision: Generated<number>;
      definition: JSONColumnType<AppDefinition>;
      /** Who has written in it since it was last saved. A discard clears nobody, since it can be undone. */
      writers: Generated<string[]>;
      /** Those of them whose edits it still holds. */
      authors: Generated<string[]>;
      open_merges: ColumnType<OpenMerge[], string | undefined, string>;
    };
    draft_revisions: {
      app_id: string;
      revision: number;
      edit_id: string | null;
      patch: ColumnType<Patch | null, string | null, null>;
      /** Of an edit. Null for any other step. */
      author_id: string | null;
      created_at: Generated<Date>;
    };
    /** A draft as it was when someone discarded its changes. */
    draft_discards: {
      id: string;
      app_id: string;
      discarded_by: string;
      authors: string[];
      base_version: number;
      definition: JSONColumnType<AppDefinition>;
      open_merges: JSONColumnType<OpenMerge[]>;
      is_restored: Generated<boolean>;
      created_at: Generated<Date>;
    };
  }
}
