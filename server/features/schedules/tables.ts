import type { ColumnType, Generated, Selectable } from "kysely";
import type { SavedAnswer } from "../../../shared/schedules/saved-answers.ts";
import type { Database } from "../../platform/db/index.ts";

export const TICK_OUTCOMES = ["started", "caught_up", "by_hand", "retried", "skipped", "missed", "failed"] as const;

export const EMAIL_STATUSES = ["sending", "sent", "failed", "held"] as const;

declare module "../../platform/db/database.ts" {
  interface Database {
    schedules: {
      id: string;
      seq: Generated<number>;
      app_id: string;
      owner_id: string;
      name: string;
      cron: string | null;
      every_minutes: number | null;
      timezone: string;
      answers: ColumnType<SavedAnswer[], string, string>;
      /** The files among its answers, which retention spares. */
      upload_ids: string[];
      pinned_version: number | null;
      allow_overlap: boolean;
      email_to: string[];
      /** Null while it is paused. */
      next_run_at: Date | null;
      /** Raised by every edit and every tick. A tick counts only if it is the one that raises it. */
      revision: Generated<number>;
      /** Raised by edits alone. It is the API's `revision`. */
      edits: Generated<number>;
      created_at: Generated<Date>;
    };
    schedule_ticks: {
      seq: Generated<number>;
      schedule_id: string;
      /** Whose the schedule was at the time. Nobody else sees the tick. */
      owner_id: string;
      /** Of a run that was going when the schedule was handed over: whom it emailed then. Nobody can add to them. */
      recipients: string[] | null;
      due_at: Date;
      outcome: (typeof TICK_OUTCOMES)[number];
      message: string | null;
      run_id: string | null;
      created_at: Generated<Date>;
    };
    /** What became of a scheduled run's results, for each recipient. */
    result_emails: {
      run_id: string;
      recipient: string;
      status: (typeof EMAIL_STATUSES)[number];
      reason: string | null;
    };
  }
}

export type ScheduleRow = Selectable<Database["schedules"]>;
