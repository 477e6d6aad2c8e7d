import type { Generated } from "kysely";

declare module "../../platform/db/database.ts" {
  interface Database {
    groups: {
      id: string;
      name: string;
      created_at: Generated<Date>;
      /** The row stays, with no members, so that the versions which name it can still say what it was. */
      deleted_at: Date | null;
    };
    group_members: { group_id: string; user_id: string };
  }
}
