import type { ColumnType, Generated } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Outline } from "../../../shared/app/outline.ts";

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
      visibility: Generated<"private" | "team" | "public">;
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
  }
}
