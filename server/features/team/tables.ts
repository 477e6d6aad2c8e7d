import type { ColumnType, Generated } from "kysely";
import type { ShownDependent } from "../../../shared/team/dependent.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** What an heir took over, as it was then. */
    handovers: {
      member_id: string;
      heir_id: string;
      items: ColumnType<ShownDependent[], string, never>;
      created_at: Generated<Date>;
    };
  }
}
