import type { ColumnType, Generated, Selectable } from "kysely";

interface PublicLinksTable {
  app_id: string;
  /** Kept while the link is off. Null for one that an earlier release revoked. */
  token: string | null;
  runs_per_minute: Generated<number>;
  runs_per_day: Generated<number>;
  runs_per_visitor: Generated<number>;
  cost_per_day_usd: Generated<number>;
  /** How much of the day's cost one visitor may take. */
  visitor_cost_percent: Generated<number>;
}

interface SharesTable {
  /** The secret in the link. */
  id: string;
  run_id: string;
  /** Null for a link to the whole run. */
  artifact_id: string | null;
  /** The most that it ever allows. The App's visibility may allow less. */
  audience: "members" | "anyone";
  created_at: Generated<Date>;
  expires_at: Date | null;
}

declare module "../../platform/db/database.ts" {
  interface Database {
    public_links: PublicLinksTable;
    /** By App, so that replacing a link does not renew its budget. An empty `visitor` is all of them together. */
    link_meters: {
      app_id: string;
      meter: string;
      visitor: string;
      used: ColumnType<string, number, number>;
      resets_at: Date;
    };
    /** A visitor's key to one run. The run's own id would not do, since the App's editors see it. `visitor` lasts a day. */
    visits: { id: string; link_token: string; run_id: string; visitor: string | null };
    shares: SharesTable;
  }
}

export type ShareRow = Selectable<SharesTable>;
