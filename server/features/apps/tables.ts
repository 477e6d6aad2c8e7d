import type { ColumnType, Generated, JSONColumnType } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Outline } from "../../../shared/app/outline.ts";
import type { Clash } from "../../../shared/change/clash.ts";
import type { Patch } from "../../../shared/change/patch.ts";

export type VersionSource = "new" | "template" | "fork" | "editor" | "api" | "rollback" | "pull" | "proposal" | "chat";

declare module "../../platform/db/database.ts" {
  interface Database {
    apps: {
      id: string;
      owner_id: string;
      /** This and `outline` are copied from the current version, so that a list reads no definitions. */
      name: string;
      outline: ColumnType<Outline, string, string>;
      current_version: number;
      /** Null while runs follow every save. */
      live_version: number | null;
      shared_with_team: Generated<boolean>;
      public_link: Generated<boolean>;
      run_role: Generated<"everyone" | "admins" | "members">;
      template_id: string | null;
      /** For a fork: the App that it came from, and the version of that App which it last took in. */
      upstream_id: string | null;
      upstream_version: number | null;
      /** Set while it is a template in the team's gallery. */
      published_at: Date | null;
      created_at: Generated<Date>;
      updated_at: Generated<Date>;
      archived_at: Date | null;
    };
    /** Each time that `live_version` was set. */
    live_changes: {
      app_id: string;
      seq: Generated<number>;
      version: number | null;
      /** The version that ran until then, and the App's current one then. */
      ran_version: number;
      latest_version: number;
      changed_by: string;
      created_at: Generated<Date>;
    };
    app_editors: {
      app_id: string;
      user_id: string;
    };
    /** Never changed. */
    app_versions: {
      app_id: string;
      version: number;
      definition: ColumnType<AppDefinition, string, never>;
      author_id: string;
      /** Of a saved draft: everyone who wrote in it. */
      coauthors: Generated<string[]>;
      restored_from: number | null;
      source: VersionSource;
      summary: string;
      created_at: Generated<Date>;
    };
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

/** A merge into the draft that left clashes, with what it takes to run it again and settle them differently. */
export interface OpenMerge {
  base_version: number;
  /** From that version to the draft as the merge found it. */
  mine: Patch;
  clashes: Clash[];
}
