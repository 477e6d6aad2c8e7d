import type { ColumnType, Generated } from "kysely";
import type { Grant } from "../../../shared/connects/readiness.ts";
import type { Audience } from "../../../shared/connects/shared-connect.ts";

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
      /** The lower ones that they have allowed too. An App can go back to one of those without asking again. */
      earlier_versions: ColumnType<Record<string, number[]>, string, string>;
      accepted_at: Generated<Date>;
    };
    /** Its id is that of the service account whose row in `connects` and whose tokens it has. */
    shared_connects: { id: string; name: string; provider_id: string; created_at: Generated<Date> };
    shared_grants: {
      /** Runs hold it. It changes when the App gets another connect, so no run goes on at another account. */
      id: string;
      app_id: string;
      provider_id: string;
      /** Null once revoked. The row stays, so that the App does not fall back on its runners' own connects unasked. */
      connect_id: string | null;
      revoked_name: string | null;
      for_runs: boolean;
      for_alerts: boolean;
      /** All that the admin saw the App and the Apps below it do. */
      reach: ColumnType<Grant[], string, string>;
      /** The permissions with which the App's own triggers may read. */
      watches: string[];
      /** Who the admin saw could run the App. Whoever it is opened to later is not covered. */
      runners: Audience["runners"];
      /** The versions that ran when it was granted, by App id. */
      versions: ColumnType<Record<string, number>, string, string>;
      /** What the editors were last told that it holds back. */
      told: string | null;
      granted_by: string;
      granted_at: Generated<Date>;
    };
    grant_requests: {
      app_id: string;
      provider_id: string;
      requested_by: string;
      note: string;
      for_runs: boolean;
      for_alerts: boolean;
      watches: string[];
      with_draft: boolean;
      requested_at: Generated<Date>;
    };
  }
}
