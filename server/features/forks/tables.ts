import type { ColumnType, Generated } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";

export const PROPOSAL_STATUSES = ["open", "accepted", "declined", "withdrawn", "replaced"] as const;
export type ProposalStatus = (typeof PROPOSAL_STATUSES)[number];

declare module "../../platform/db/database.ts" {
  interface Database {
    /** What is proposed never changes: an update is a new row, so an id always names what its reviewer saw. */
    proposals: {
      id: string;
      seq: Generated<number>;
      /** The upstream App. */
      app_id: string;
      fork_id: string | null;
      author_id: string;
      note: string;
      summary: string;
      /** The proposal is the change from `base` to `definition`. */
      base: ColumnType<AppDefinition, string, never>;
      definition: ColumnType<AppDefinition, string, never>;
      /** The last upstream version that the fork had pulled by then. */
      base_version: number;
      status: Generated<ProposalStatus>;
      created_at: Generated<Date>;
      closed_by: string | null;
      closed_at: Date | null;
      reply: Generated<string>;
      /** The first upstream version that holds it. */
      merged_version: number | null;
      /** That version adds all the fork's changes, and settled no clash, so it is no news to the fork. */
      is_verbatim: Generated<boolean>;
    };
  }
}
