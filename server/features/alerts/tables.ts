import type { Generated, Selectable } from "kysely";
import type { AlertKind, AlertSettings } from "../../../shared/team/alert.ts";
import type { Database } from "../../platform/db/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** An App with no row has the defaults. */
    alert_settings: Omit<AlertSettings, "kinds"> & {
      app_id: string;
      /** The kinds that are off, so that a kind which a later release adds is on. */
      muted: AlertKind[];
      /** Why the last message did not reach Slack. */
      slack_error: string | null;
    };
    /** One row for each thing that is or was wrong, however often. It holds no data of a run. */
    alerts: {
      /** Also that of its notices. */
      topic: string;
      kind: AlertKind;
      /** Both are null for an alert to the admins. */
      app_id: string | null;
      owner_id: string | null;
      automation_id: string | null;
      title: string;
      /** What Slack is told, and the page that it links to. */
      outline: string;
      outline_path: string;
      stamp: string | null;
      ends_with: "start" | "completion" | null;
      is_open: boolean;
      /** Since it was opened. */
      times: Generated<number>;
      raised_at: Date;
      /** It stays when the alert is opened again. */
      cleared_at: Date | null;
      /** Something has happened that Slack has not been told. */
      has_news: boolean;
      /** Whether Slack last heard that it is open. Null before the first message. */
      posted_open: boolean | null;
      posted_at: Date | null;
      /** Set while a message is on its way. One that stays set was cut off. */
      posting_since: Date | null;
      retry_at: Date | null;
    };
  }
}

export type AlertRow = Selectable<Database["alerts"]>;
