import type { ColumnType, Generated } from "kysely";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** What an admin entered for a built-in provider, or all that there is to a service of their own. */
    connect_providers: {
      id: string;
      setup: ColumnType<unknown, string, string>;
      sealed_secret: string | null;
    };
    /** What may be shown of a connect. Its tokens are in `person_secrets`. */
    connects: {
      user_id: string;
      provider_id: string;
      account: string | null;
      /** Null for a pasted key, whose reach only the provider knows. */
      scopes: string[] | null;
      /** The provider no longer takes it. */
      lapsed: Generated<boolean>;
      created_at: Generated<Date>;
    };
    /** What a person's trigger reads with their own rights and hands to an App, which thus uses it as it would a connect. */
    standing_reads: { trigger_id: string; user_id: string; app_id: string; label: string };
    consents: {
      user_id: string;
      app_id: string;
      /** The key of everything that the person has allowed this App and the Apps below it. */
      grants: string[];
      /** The versions that they last saw, by App id. */
      versions: ColumnType<Record<string, number>, string, string>;
      accepted_at: Generated<Date>;
    };
  }
}
